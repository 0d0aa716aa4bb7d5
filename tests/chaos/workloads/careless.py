"""Tools and hooks as people write them in a hurry: lazy, wrapped, blocking, late and flaky."""

import asyncio
import functools
import random
import time
from contextlib import asynccontextmanager, nullcontext
from typing import Annotated

from pydantic import AfterValidator

from onceward import Agent, Context, tool
from onceward.core.engine.runs import derived_id
from onceward.testing import Call, ScriptedModel
from tests.chaos.outside import TOOL_SECONDS, ask
from tests.chaos.tools import OnPurpose, act, found

WEIGHT = 20


def _sometimes(share):
    return random.random() < share


def _plainly(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def _slowly(value):
    time.sleep(0.05)
    return value


@tool(timeout=TOOL_SECONDS)
@_plainly
async def on_a_thread(ctx: Context) -> str:
    def send():
        time.sleep((TOOL_SECONDS + 0.3) * _sometimes(0.15))  # It outlives its coroutine.
        return act(ctx, "on_a_thread")

    return await asyncio.to_thread(send)


@tool(timeout=TOOL_SECONDS)
def lazily(ctx: Context, times: Annotated[int, AfterValidator(_slowly)]):
    return {"sent": (act(ctx, "lazily") for _ in range(times))}


@tool(timeout=TOOL_SECONDS)
def unawaited(ctx: Context):
    return asyncio.to_thread(act, ctx, "unawaited")


@tool(timeout=TOOL_SECONDS)
async def blocking(ctx: Context) -> str:
    time.sleep(1.5 * _sometimes(0.1))  # For longer than an admission lasts.
    return act(ctx, "blocking")


@tool(timeout=TOOL_SECONDS)
def deposit(ctx: Context) -> str:
    return act(ctx, "deposit")


async def _deposit_has_landed(ctx: Context):
    return await asyncio.to_thread(ask, "has_landed", derived_id(ctx.run_id, "1.0"))


@tool(timeout=TOOL_SECONDS, approval=_deposit_has_landed)
def withdraw(ctx: Context) -> str:
    """It follows a deposit in one reply, so it needs approval only once its turn has come."""
    return act(ctx, "withdraw")


async def _find(ctx: Context):
    await asyncio.sleep(2 * TOOL_SECONDS * _sometimes(0.1))
    return await asyncio.to_thread(found, ctx)


ACTING = [on_a_thread, lazily, unawaited, blocking, deposit, withdraw]
GATED = [withdraw]
for _each in ACTING:
    _each.reconciler(_find)


async def _instructions(_):
    return await asyncio.to_thread(_slowly, "Hurry.")


@asynccontextmanager
async def _around_tool(_):
    await asyncio.sleep(0)
    yield


async def _on_event(_):
    if _sometimes(0.03):
        raise OnPurpose
    await asyncio.sleep(3 * _sometimes(0.03))


def _around_careless_tools(ctx):
    return _around_tool(ctx) if "careless" in ctx.metadata else nullcontext()


HOOKS = {"around_tool": _around_careless_tools, "on_event": _on_event}


def _agent(name, *calls):
    model = ScriptedModel([list(calls), "All done."])
    return Agent(name, model=lambda _: model, instructions=_instructions, tools=ACTING)


AGENTS = [
    _agent("bank", Call(deposit), Call(withdraw)),
    _agent("threaded", Call(on_a_thread), Call(unawaited)),
    _agent("hasty", Call(lazily, times=1), Call(blocking)),
]


def play(turn):
    agent, metadata = turn.chance.choice(AGENTS), {"turn": turn.key, "careless": True}
    run = turn.finish(turn.client.submit(agent.name, "go", key=turn.key, metadata=metadata).run_id)
    assert (run.text, run.usage.tool_calls) == ("All done.", 2), run
