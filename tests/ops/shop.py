"""An agent for nodes in the test's own process."""

from onceward import Agent, tool
from onceward.testing import Call, ScriptedModel


@tool
def send() -> str:
    return "sent"


@tool(recovery="idempotent")
def charge() -> str:
    return "charged"


@tool(approval=True)
def refund() -> str:
    return "refunded"


def agent(*calls):
    model = ScriptedModel([*map(Call, calls), "Done."])
    return Agent("shop", model=model, tools=[send, charge, refund])
