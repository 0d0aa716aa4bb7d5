"""With OPENAI_API_KEY in `.env`: onceward dev examples/adopted/with_langchain.py"""

from bank import find_refund, pay_back
from langchain.agents import create_agent

from onceward import Fleet, Policy, adopt


def refund(order: str) -> str:
    """Refund an order in full."""
    return pay_back(order)


agent = create_agent("openai:gpt-4o", [refund], name="support", system_prompt="Help with orders.")

fleet = Fleet([adopt(agent, tools={"refund": Policy(reconciler=find_refund, timeout=5)})])
