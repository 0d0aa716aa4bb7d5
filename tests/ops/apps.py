"""Fleets for worker processes. A turn's text names its topic in the `World`."""

import logging
import os
import threading

from onceward import Agent, Context, Fleet, tool
from onceward.testing import Call, ScriptedModel
from tests.support.provider import MODELS
from tests.support.world import World

log = logging.getLogger(__name__)


@tool
def work(ctx: Context, step: int) -> str:
    """With no reconciler, so an interrupted call would hold its run."""
    World().record(ctx.run_id, [step, os.getpid()])
    return "done"


@tool
def gated(ctx: Context) -> str:
    World().record(ctx.run_id, ["gated", os.getpid()])
    World().pass_gate(ctx.run_id)
    return "done"


@tool(timeout=0.2)
def hang() -> str:
    threading.Event().wait()


@tool(approval=True)
def novel(ctx: Context) -> str:
    World().record(ctx.run_id, ["novel", os.getpid()])
    return "done"


@tool
def chatty(secret: str) -> str:
    log.info("The tool ran.")
    logging.getLogger("some_http_client").debug("Sending %s", secret)
    logging.getLogger("mcp.client").warning("Cannot parse %s", secret)
    return f"The result is {secret}"


@tool
async def broken(secret: str) -> str:
    log.debug("The async tool ran.")
    raise RuntimeError(secret)


def scripted(name, *calls, tools=(), delay=0):
    model = ScriptedModel([*calls, "Finished."], delay=delay)
    return Agent(name, model=model, tools=[work, gated, hang, *tools])


STEPS = 5
fleet = Fleet(
    [
        scripted("busy", *(Call(work, step=step) for step in range(STEPS)), delay=0.08),
        scripted("slow", Call(gated), Call(work, step=1)),
        scripted("hanging", Call(hang)),
        scripted("quick", Call(work, step=0)),
    ]
)
old = Fleet([scripted("support", Call(work, step=0))])
new = Fleet([scripted("support", Call(novel), tools=[novel])])
real = Fleet([Agent("real", model=MODELS["anthropic"], tools=[chatty, broken])])
