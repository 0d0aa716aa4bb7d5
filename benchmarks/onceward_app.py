"""The fleet that the benchmarks' workers load."""

import os
import time
from pathlib import Path

from benchmarks import effects
from benchmarks.effects import ALLOWED
from onceward import Agent, Context, Done, Fleet, Flow, Limits, NotDone, Rate, tool, workflow
from onceward.testing import Call, ScriptedModel

SPILL_BYTES = 60 * 2**20
NAP_SECONDS = 0.5
BRIEF_SECONDS = 0.4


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
def doubt() -> str:
    raise ConnectionError


@tool
def export() -> bytes:
    return os.urandom(SPILL_BYTES)


def no_op() -> str:
    return "ok"


@workflow(name="five-steps")
def five_steps(flow: Flow) -> str:
    for _ in range(5):
        flow.step(no_op)
    return "done"


@workflow
def sleeping(flow: Flow, seconds: float) -> str:
    flow.sleep(seconds)
    flow.step(no_op)
    return "done"


@workflow
def long(flow: Flow, steps: int) -> str:
    for number in range(1, steps + 1):
        flow.step(no_op)
        if number % 10 == 0:
            flow.event("go")
    return "done"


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
        Agent("doubtful", model=ScriptedModel([Call(doubt), "done"]), tools=[doubt]),
    ],
    workflows=[five_steps, sleeping, long],
)
tenants = Fleet(
    [
        agent("standard", Call(nothing), Call(nothing)),
        agent("brief", Call(nap, seconds=BRIEF_SECONDS)),
        Agent("closed", model=ScriptedModel(["done"]), gates=[Rate("closed", 1, per=86400)]),
    ]
)
limited = Fleet(
    [
        Agent("unpaced", model="openai-chat:gpt-4o"),
        Agent("paced", model="openai-chat:gpt-4o", gates=[Rate("provider", ALLOWED, per=1)]),
    ]
)
streaming = Fleet([Agent("streaming", model="openai-chat:gpt-4o")])
