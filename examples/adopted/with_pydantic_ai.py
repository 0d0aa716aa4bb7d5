"""With OPENAI_API_KEY in `.env`: onceward dev examples/adopted/with_pydantic_ai.py"""

from bank import find_refund, pay_back
from pydantic_ai import Agent

from onceward import Fleet, Policy, adopt

agent = Agent("openai:gpt-4o", name="support", instructions="Help with orders.")


@agent.tool_plain
def refund(order: str) -> str:
    """Refund an order in full."""
    return pay_back(order)


fleet = Fleet([adopt(agent, tools={"refund": Policy(reconciler=find_refund, timeout=5)})])
