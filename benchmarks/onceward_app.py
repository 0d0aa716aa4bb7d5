"""The fleet that the benchmarks' workers load."""

import os
import time
from pathlib import Path

from benchmarks import effects
from onceward import Agent, Context, Done, Fleet, Limits, NotDone, tool
from onceward.testing import Call, ScriptedModel

SPILL_BYTES = 60 * 2**20
NAP_SECONDS = 0.5


@tool
def nothing() -> str:
    return "ok"


@tool
def nap(seconds: float) -> str:
    time.sleep(seconds)
    return "ok"


@tool
def charge(ctx: Context) -> str:
    return effects.charge(ctx.run_id)


@charge.reconciler
def find_charge(ctx: Context) -> Done | NotDone:
    charged = ctx.run_id in effects.charges(Path(os.environ[effects.LEDGER]))
    return Done("charged") if charged else NotDone()


@tool
def export() -> bytes:
    return os.urandom(SPILL_BYTES)


def agent(name: str, *calls: Call) -> Agent:
    return Agent(
        name,
        model=ScriptedModel([*calls, "done"]),
        tools=[nothing, nap, charge, export],
        limits=Limits(steps=1000),
    )


fleet = Fleet(
    [
        agent("standard", Call(nothing), Call(nothing)),
        agent("steps-20", *[Call(nothing)] * 19),
        agent("steps-200", *[Call(nothing)] * 199),
        agent("napping", *[Call(nap, seconds=NAP_SECONDS)] * 2),
        agent("in-flight", Call(nap, seconds=8)),
        agent("charging", Call(charge)),
        agent("exporting", Call(export)),
    ]
)
streaming = Fleet([Agent("streaming", model="openai-chat:gpt-4o")])
