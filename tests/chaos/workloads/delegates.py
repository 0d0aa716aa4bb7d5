"""Delegates: a parent with two children at once, one of which has a child of its own."""

from onceward import Agent
from onceward.testing import Call, ScriptedModel
from tests.chaos.tools import email, refund, ship
from tests.delegates.family import echo

WEIGHT = 2


def _child(name, act):
    return Agent(name, model=ScriptedModel([Call(act), f"{name} answered"]), tools=[act])


_shipper = _child("shipper", ship).as_delegate()
_middle = Agent(
    "middle",
    model=ScriptedModel([[Call(email), Call("shipper", task="ship")], echo]),
    tools=[email, _shipper],
)
AGENTS = [
    Agent(
        "delegator",
        model=ScriptedModel([[Call("refunder", task="refund"), Call("middle", task="go")], echo]),
        tools=[_child("refunder", refund).as_delegate(), _middle.as_delegate()],
        parallel_tools=True,
    )
]


def play(turn):
    client = turn.client
    run = turn.finish(
        client.submit("delegator", "go", key=turn.key, metadata={"turn": turn.key}).run_id
    )
    assert run.text.startswith("refunder answered\n"), run
    assert run.text.endswith("\nshipper answered"), run
    children = client.delegates.list(run.id)
    children += [below for child in children for below in client.delegates.list(child.id)]
    assert [child.verdict.outcome for child in children] == ["committed"] * 3, children
