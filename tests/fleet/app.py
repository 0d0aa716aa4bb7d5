"""The fleet that these tests' workers load. A turn's text names its topic in the `World`."""

import time

from onceward import Agent, Context, Done, Fleet, NotDone, tool
from onceward.testing import Call, ScriptedModel
from tests.support.world import World


@tool
def work(ctx: Context, topic: str) -> str:
    """Do something once, as the turn's metadata says."""
    world, how = World(), ctx.metadata
    world.record(topic, ctx.run_id)
    if how.get("gated"):
        world.pass_gate(topic)
    time.sleep(how.get("seconds", 0))
    if how.get("raises"):
        raise RuntimeError(topic)
    world.record(f"{topic} returned")
    return topic * how.get("times", 1)


@work.reconciler
def find_work(ctx: Context, topic: str):
    if ctx.metadata.get("untraceable"):
        return None
    return Done("found") if ctx.run_id in World().entries(topic) else NotDone()


@tool(approval=True)
def guarded(ctx: Context, topic: str) -> None:
    World().record(topic, ctx.run_id)


def calling(name, *suffixes):
    def reply(request):
        return [Call(name, topic=request.messages[-1].text + suffix) for suffix in suffixes]

    return ScriptedModel([reply, lambda request: f"Did {request.messages[-3].text}"])


fleet = Fleet(
    [
        Agent("once", model=calling("work", ""), tools=[work]),
        Agent("twice", model=calling("work", "", " again"), tools=[work]),
        Agent("asks", model=calling("guarded", ""), tools=[guarded]),
    ],
    on_start=lambda: World().record("started"),
    on_event=lambda event: World().record(f"events of {event.run_id}", event.type),
)
