"""With OPENAI_API_KEY in `.env`: onceward dev examples/adopted/with_openai_agents.py"""

from agents import Agent, function_tool
from bank import find_refund, pay_back

from onceward import Fleet, Policy, adopt


@function_tool
def refund(order: str) -> str:
    """Refund an order in full."""
    return pay_back(order)


agent = Agent("support", model="gpt-4o", instructions="Help with orders.", tools=[refund])

fleet = Fleet([adopt(agent, tools={"refund": Policy(reconciler=find_refund, timeout=5)})])
