"""Turns and workflows as a workflow's children, and the erasure of a whole family."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from uuid import uuid4

import pytest
import sqlalchemy as sa
from pydantic import BaseModel

from onceward import Agent, Limits, ToolError, tool, workflow
from onceward.models.schema import metadata
from onceward.service.cleanup.retention import Collector
from onceward.testing import Call, Harness, ScriptedModel
from tests.support.cluster import key
from tests.workflows.support import Books, execute, send, start


class Verdict(BaseModel):
    fair: bool


judge = Agent("judge", model=ScriptedModel(['{"fair": true}']), output_type=Verdict)


@workflow
def square(flow, n: int) -> int:
    flow.sleep(n)
    return 1 // n * 0 + n * n


@workflow
def sleeper(flow, rounds: int = 0):
    if rounds:
        flow.continue_as_new(rounds=rounds - 1)
    return flow.event("wake")


def test_many_children_run_at_once_and_a_failed_one_is_caught(play):
    @workflow
    async def fan_out(flow):
        calls = [flow.child(square, n=n) for n in range(20)]
        failed, *squares = await asyncio.gather(*calls, return_exceptions=True)
        assert isinstance(failed, ToolError)
        verdict = await flow.child(judge, "Is it fair?")
        by_name = await flow.child("square", {"n": 3})
        return failed.code, "ZeroDivisionError" in failed.message, squares, verdict.fair, by_name

    run = play(fan_out, beside=[square, judge])
    assert run.output == ["child_failed", True, [n * n for n in range(1, 20)], True, 9]
    assert run.usage.descendants.requests == 1


def test_a_child_that_needs_a_person_shows_in_its_parent(play):
    refund = Books().tool("refund", approval=True)
    clerk = Agent("clerk", model=ScriptedModel([Call(refund), "Refunded."]), tools=[refund])

    @workflow
    def parent(flow):
        return flow.child(clerk, "Refund")

    run = play(parent, beside=[clerk])
    child = play.client.get(run.blocked_by[0])
    play.client.approve(child.id, child.waits[0].id, key=key())
    assert play.client.wait(run.id).output == "Refunded."


@pytest.mark.parametrize("how", ["answered", "child stopped", "parent stopped"])
def test_a_child_that_has_carried_on_is_still_its_parents(play, how):
    @workflow
    def parent(flow):
        try:
            return flow.child(sleeper, rounds=2)
        except ToolError as error:
            return error.code

    run = play(parent, beside=[sleeper])
    child_id = run.waits[0].data["child_id"]
    if how == "answered":
        send(play.client, child_id, "wake", "up")
    else:
        play.client.stop(child_id if how == "child stopped" else run.id, key=key())
    expected = {"answered": "up", "child stopped": "child_cancelled", "parent stopped": None}
    assert play.client.wait(run.id).output == expected[how]
    assert [it.ended for it in play.client.runs()] == [True] * 4


@pytest.mark.parametrize("ending", ["return", "raise", "limit"])
def test_no_child_outlives_its_parent(play, ending):
    @workflow(limits=Limits(steps=0))
    async def parent(flow):
        child = asyncio.create_task(flow.child(sleeper))
        await flow.sleep(5)
        if ending == "limit":
            await flow.step(len, "")
        assert ending == "return"
        return child.done()

    run = play(parent, beside=[sleeper])
    assert run.status == ("completed" if ending == "return" else "failed")
    assert [it.status for it in play.client.runs(agent="sleeper")] == ["cancelled"]


def test_endless_recursion_is_refused(play):
    @workflow
    def again(flow):
        flow.child("again", {})

    assert "child_depth_limit" in play(again).error.message


def rows_left(backend):
    tables = [it for it in metadata.sorted_tables if it.name != "onceward_commands"]
    count = sa.select(sa.func.count())
    return backend.read(
        lambda tx: [t.name for t in tables if tx.execute(count.select_from(t)).scalar()]
    )


@pytest.mark.parametrize("way", ["session", "owner", "retention"])
def test_a_family_and_its_unread_events_are_removed_whole(database_url, way):
    @workflow
    def parent(flow):
        flow.child(judge, "Well?")
        flow.child(sleeper, rounds=1)

    with Harness([parent, sleeper, judge], database_url=database_url) as harness:
        client, run = harness.client, harness.run(parent)
        send(client, run.id, "unread")
        send(client, run.waits[0].data["child_id"], "wake")
        assert client.wait(run.id).status == "completed"
        if way != "session":
            early = {"schema_version": 1, "action": "event", "owner": "tester", "key": "k"}
            harness._handlers.record("event", early | {"run_id": str(uuid4()), "name": "x"})
        harness.advance(timedelta(days=2))
        if way == "retention":
            removed = (
                Collector(harness._backend, timedelta(days=1), dry_run=False).collect().removed
            )
        else:
            removed = (
                client.erase_session(run.session) if way == "session" else client.erase_owner()
            )
        assert removed.runs == 4
        assert set(rows_left(harness._backend)) <= {"onceward_tool_sets"}


def test_retention_removes_the_past_of_a_workflow_that_never_ends(any_rig):
    rig, first = any_rig, start(any_rig, sleeper, {"rounds": 1})
    second = execute(rig, first, sleeper).output["continued_as"]
    execute(rig, second, sleeper, after=2 * 86400)
    Collector(rig.backend, timedelta(days=1), dry_run=False).collect()
    assert [run.id for run in rig.client.runs()] == [second]
    send(rig.client, first, "wake", "up")
    assert execute(rig, second, sleeper).output == "up"


@pytest.mark.parametrize("child_is", ["stopped", "a turn past its limit"])
def test_a_childs_abandoned_call_fails_its_parent_however_the_child_ends(play, child_is):
    made = []

    @tool
    def pay():
        made.append(1)
        raise ConnectionError

    model = ScriptedModel([Call(pay), "Not sure."])
    turn = Agent("kid", model=model, tools=[pay], limits=Limits(steps=1))
    kid = workflow(name="kid")(lambda flow: flow.call(pay)) if child_is == "stopped" else turn

    @workflow
    def parent(flow):
        for _ in range(2):
            with suppress(ToolError):
                flow.child(kid, "pay" if kid is turn else None)

    run = play(parent, beside=[kid])
    (child,) = play.client.runs(agent="kid")
    if child_is == "stopped":
        play.client.stop(child.id, key=key())
        play.harness.settle()
    play.client.resolve(child.id, play.client.get(child.id).held[0].id, "abandon", key=key())
    play.harness.settle()
    assert (made, play.client.get(run.id).error.code) == ([1], "outcome_unknown")


def test_a_childs_result_that_was_lost_cannot_be_caught_and_made_again(play):
    made = []
    pay = tool(name="pay")(lambda: made.append(1) or object())
    kid = workflow(name="kid")(lambda flow: flow.call(pay))

    @workflow
    def parent(flow):
        for _ in range(2):
            with suppress(ToolError):
                flow.child(kid)

    assert (play(parent, beside=[kid]).error.code, made) == ("value_not_storable", [1])
