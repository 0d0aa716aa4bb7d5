"""Guards of admissions and attempts whose removal no other test is sure to notice."""

import asyncio
from threading import get_ident

import pytest

from onceward import NotDone, OutcomeUnknown, Unavailable, tool
from onceward.core import clock
from onceward.core.engine.outcomes import Returned
from onceward.core.engine.results import encode_result
from onceward.core.limits import GIVE_UP_AT_TAKEOVER
from onceward.service.decisions import record_late
from onceward.tasks.engine.application import shares
from onceward.tasks.engine.runtime import DEFAULT_SLOTS
from tests.application.test_live_attempts import paid_once
from tests.support.waiting import until
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of, at, results
from tests.turns.test_races import raising


@pytest.fixture
def rig(sqlite_rig):
    return sqlite_rig


@pytest.fixture
def freeze(rig, monkeypatch):
    """As if the process had stood still for longer than an admission lasts."""
    real, seconds = clock.now, rig.settings.dispatch_seconds + 1
    return lambda: monkeypatch.setattr(clock, "now", lambda: real() + seconds)


def test_a_model_is_not_asked_under_an_admission_that_ran_out(rig, freeze):
    agent = agent_of("done")
    node, run_id = rig.node(agent), rig.submit(agent)
    at(node, "before dispatch scripted", freeze)
    assert (node.execute(run_id), len(agent.model.requests)) == ("completed", 1)
    assert "model/effect-not-started" in rig.types(run_id)


def test_an_admission_that_is_sent_twice_runs_out_from_the_first_time(rig, freeze):
    act = Act()
    node, run_id = rig.node(acting(act)), rig.submit("a")
    node.runtime.pause_before_retry = freeze
    at(node, "before commit", raising(OutcomeUnknown("no reply")), nth=2)
    assert (node.execute(run_id), act.calls) == ("completed", [0])
    assert "tool/effect-not-started" in rig.types(run_id)


def test_not_done_is_not_trusted_from_a_look_up_that_began_before_quiet(rig):
    act = Act()
    act.tool.reconciler(lambda: rig.advance(QUIET) or NotDone())
    run_id = rig.crash(acting(act), "before dispatch act")
    run = rig.resume(acting(act), run_id, after=LEASE)
    assert ([it.reason for it in run.held], act.calls) == (["too_early"], [])


def test_not_done_is_not_trusted_just_because_the_tool_raised(rig):
    act = Act(ConnectionError())
    act.tool.reconciler(lambda: NotDone())
    run = rig.run(acting(act))
    assert ([it.reason for it in run.held], act.calls) == (["too_early"], [0])


def test_a_late_result_counts_only_under_the_epoch_that_admitted_its_attempt(rig):
    run_id = rig.crash(acting(Act()), "after dispatch act")
    for epoch in (0, 1):
        record_late(rig.backend, run_id, "1.0", 1, epoch, Returned(encode_result(f"of {epoch}")))
    assert [result.content for result in results(rig, run_id)] == ["of 1"]


def test_a_late_result_is_kept_through_an_outage(rig):
    act = Act(gated=True, timeout=0.05)
    node, run_id = rig.node(acting(act)), rig.submit("a")
    node.runtime.pause_before_retry = lambda: None
    assert node.execute(run_id) == "reconciling"
    tries = at(node, "before commit late result", raising(Unavailable("away")))
    act.gate.set()
    until(lambda: not node.runtime.stragglers)
    assert ([result.content for result in results(rig, run_id)], len(tries)) == (["acted"], 2)


def test_any_number_of_drains_costs_a_run_nothing(rig):
    act = Act()
    agent = acting(act)
    run_id = rig.submit(agent)
    for _ in range(GIVE_UP_AT_TAKEOVER + 1):
        node = rig.node(agent)
        node.drain()
        assert node.execute(run_id) == "queued"
    assert (rig.resume(agent, run_id).status, act.calls) == ("completed", [0])


def test_an_attempt_lives_while_a_task_that_it_started_does(rig):
    tasks, may_land, payments = [], [], []

    async def send():
        for _ in range(6000):
            if may_land:
                payments.append(1)
                return
            await asyncio.sleep(0.01)

    @tool(timeout=0.3)
    async def pay():
        tasks.append(asyncio.create_task(send()))
        raise ConnectionError

    paid_once(rig, pay, lambda: len(payments), lambda: tasks, lambda: may_land.append(True))


def test_look_ups_for_many_tools_together_leave_slots_for_turns(rig, monkeypatch):
    monkeypatch.setattr(shares, "PATIENCE_SECONDS", 0)
    look_ups = rig.node().runtime.look_ups
    places = [look_ups.take(f"tool {n}") for n in range(DEFAULT_SLOTS)]
    assert places[0] is not None
    assert places[-1] is None


def test_the_applications_code_is_not_called_on_the_turns_thread(rig):
    threads = []
    agent = agent_of("done", instructions=lambda _: threads.append(get_ident()) or "Be brief.")
    assert (rig.run(agent).status, len(threads)) == ("completed", 1)
    assert threads != [get_ident()]
