"""Workflows, sync and async, and turns that start at a set time."""

import asyncio
from datetime import UTC, datetime, timedelta

from onceward import Agent, workflow
from onceward.testing import Call, ScriptedModel
from tests.chaos.tools import REPORT, email, export, refund, ship, wire

WEIGHT = 6

_writer = Agent("writer", model=ScriptedModel([Call(email), "Written."]), tools=[email])


@workflow
def settling(flow, rounds: int):
    if rounds:
        flow.call(refund)
        flow.continue_as_new(rounds=rounds - 1)
    return flow.call(export) == REPORT


@workflow
async def fulfilling(flow, order: int):
    began = flow.now()
    doubled = await flow.step(int.__mul__, order, 2)
    async with asyncio.TaskGroup() as group:
        group.create_task(flow.call(ship))
        group.create_task(flow.call(wire))
        parcel = group.create_task(flow.event("shipped"))
    await flow.sleep(began + timedelta(seconds=1))
    children = await asyncio.gather(flow.child(_writer, "Write"), flow.child(settling, rounds=1))
    return [doubled, parcel.result(), *children]


AGENTS, WORKFLOWS = [_writer], [fulfilling, settling]


def play(turn):
    client, options = turn.client, {"key": turn.key, "metadata": {"turn": turn.key}}
    if turn.chance.random() < 0.25:
        at = datetime.now(UTC) + timedelta(seconds=1)
        run = turn.finish(client.submit("writer", "go", at=at, **options).run_id)
        assert (run.text, run.ended_at >= at) == ("Written.", True), run
        return
    run_id = client.workflows.start("fulfilling", {"order": turn.number}, **options).run_id
    client.workflows.send(run_id, "shipped", turn.key, key=f"{turn.key} shipped")
    run = turn.finish(run_id)
    assert run.output == [2 * turn.number, turn.key, "Written.", True], run
