"""Careless code, for real workers. A turn's text names the tool that it calls."""

import multiprocessing
import time

from onceward import Agent, Context, Done, Fleet, tool
from onceward.testing import Call, ScriptedModel
from tests.support.world import World


def land_late(topic):
    time.sleep(20)
    World().record(topic)


@tool(approval=True)
def children() -> list:
    forking = multiprocessing.get_context("fork")
    healthy = forking.Process(target=int)
    slow = forking.Process(target=land_late, args=("terminated child",))
    healthy.start()
    slow.start()
    slow.terminate()
    with forking.Pool(1) as pool:
        pool.apply_async(land_late, ("pooled child",))
    for each in (healthy, slow):
        each.join()
    return [healthy.exitcode, slow.exitcode]


@tool
async def blocks() -> None:
    World().pass_gate("loop")


@tool(timeout=0.2)
def hangs() -> None:
    World().pass_gate("never")


@tool
def pays() -> None:
    raise ConnectionError


@pays.reconciler
def find_payment(ctx: Context):
    world = World()
    if world.count("the bank is slow"):
        world.record("looking")
        world.pass_gate("bank")
        return Done()
    return None


@tool(recovery="read_only")
def exports() -> str:
    return "x" * 100_000


def on_event(event):
    World().record(f"heard {event.run_id}")
    if getattr(event.data, "text", None) == "poison":
        World().pass_gate("never")


TOOLS = [children, blocks, hangs, pays, exports]
fleet = Fleet(
    [
        Agent("a", model=ScriptedModel([lambda it: Call(it.messages[0].text), "ok"]), tools=TOOLS),
        Agent("echo", model=ScriptedModel([lambda it: it.messages[0].text])),
    ],
    on_event=on_event,
)
