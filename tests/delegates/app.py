"""The fleet of the tests that use real workers."""

import os

from onceward import Agent, Context, Fleet, tool
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import echo
from tests.support.world import World


@tool
def visit(ctx: Context, place: str) -> str:
    world = World()
    world.record(f"workers {ctx.metadata['trip']}", os.getpid())
    if ctx.metadata["trip"] == "wide":
        world.pass_gate("both workers")
    world.record(ctx.metadata["trip"], place)
    return f"seen {place}"


def fan_out(request):
    return [Call("scout", task=str(number)) for number in range(int(request.messages[-1].text))]


scout = Agent(
    "scout",
    model=ScriptedModel([lambda request: Call(visit, place=request.messages[0].text), echo]),
    tools=[visit],
)
lead = Agent(
    "lead", model=ScriptedModel([fan_out, echo]), tools=[scout.as_delegate()], parallel_tools=True
)
slow = Agent("slow", model=ScriptedModel(["never"], delay=110))
hasty = Agent(
    "hasty",
    model=ScriptedModel([Call("slow", task="go"), echo]),
    tools=[slow.as_delegate(deadline=1)],
)
coder = Agent(
    "coder",
    model=ScriptedModel(
        [
            Call("ask_question", question="Where?", plan={"steps": [{"title": "Go there"}]}),
            lambda request: Call(visit, place=echo(request)),
            Call("submit_work", summary="Been there.", evidence=["The ledger."]),
        ]
    ),
    tools=[visit],
)
fleet = Fleet([lead, hasty, coder])
