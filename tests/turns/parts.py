"""Agents, tools and staging that the in-process tests share."""

import threading
from concurrent.futures import Future
from dataclasses import replace

import sqlalchemy as sa

from onceward import Agent, Context, tool
from onceward.models.schema import metadata
from onceward.testing import Call, ScriptedModel
from tests.support.waiting import until

LEASE = 11
"""Seconds after which a default lease has expired."""
QUIET = 200
"""Seconds after which an attempt with the default timeout can no longer land."""
KIB, MIB = 2**10, 2**20


class Recorded(ScriptedModel):
    """Keeps its requests, and may report usage as (input, output) tokens."""

    def __init__(self, replies, *, usage=None, **options):
        super().__init__(replies, **options)
        self.requests, self.usage = [], usage

    def start(self, request, listener):
        self.requests.append(request)
        future = super().start(request, listener)
        if self.usage is None:
            return future
        counted = Future()
        tokens = {"input_tokens": self.usage[0], "output_tokens": self.usage[1]}
        counted.set_result(replace(future.result(), **tokens))
        return counted


def agent_of(*replies, usage=None, **options):
    return Agent("a", model=Recorded(replies, usage=usage), **options)


class Act:
    """The tool `act(n)`, which notes each call. A `gated` one then waits to be released."""

    def __init__(self, result="acted", *, gated=False, **options):
        self.calls, self.contexts, self.gate = [], [], threading.Event()
        if not gated:
            self.gate.set()

        def act(ctx: Context, n: int = 0):
            self.contexts.append(ctx)
            self.calls.append(n)
            assert self.gate.wait(60)
            if isinstance(result, BaseException):
                raise result
            return result(n) if callable(result) else result

        self.tool = tool(**options)(act)

    def started(self, count=1):
        until(lambda: len(self.calls) >= count)


def acting(act, **options):
    return agent_of(Call("act"), "done", tools=[act.tool], **options)


def at(node, point, action, *, nth=1):
    """Do `action` once, when the node reaches a probe that starts with `point` for the nth time."""
    seen = []

    def probe(reached):
        if reached.startswith(point):
            seen.append(reached)
            if len(seen) == nth:
                action()

    node.runtime.backend.database.probe = probe
    return seen


def results(rig, run_id):
    return rig.data(run_id, "tool/result")


def finish(rig, agent, run_id):
    """Execute the run, skipping over each back-off."""
    run = rig.resume(agent, run_id)
    for _ in range(100):
        if run.status != "waiting" or run.needs_person:
            return run
        run = rig.resume(agent, run_id, after=1000)
    raise AssertionError("the run never stops backing off")


def stored(rig):
    """Everything in the database, as text."""
    return "\n".join(
        str(bytes(value) if isinstance(value, memoryview) else value)
        for table in metadata.tables.values()
        for row in rig.rows(sa.select(table))
        for value in row
    )


def count(rig, table):
    return rig.rows(sa.select(sa.func.count()).select_from(table))[0][0]
