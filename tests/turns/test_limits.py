"""Limits, usage, and providers that turn a request away."""

import threading
import time

import pytest

from onceward import Agent, Limits
from onceward.core import clock
from onceward.core.conversation.inference import ModelBusy
from onceward.models.tables.engine import RUNS
from onceward.testing import Call, ScriptedModel
from onceward.workers.sweeper import Sweeper
from tests.support.cluster import key
from tests.turns.parts import Act, agent_of, finish, results


def turned_away(*waits):
    """A reply that is refused once for each `Retry-After`, and then given."""
    left = list(waits)

    def reply(_):
        if left:
            raise ModelBusy("429: slow down", retry_after=left.pop(0))
        return "hi"

    return reply


@pytest.mark.parametrize(
    ("limits", "code", "requests", "calls"),
    [
        (Limits(steps=2), "step_limit", 2, 4),
        (Limits(tool_calls=3), "tool_call_limit", 2, 3),
        (Limits(tokens=25), "token_limit", 2, 2),
        (Limits(steps=0), "step_limit", 0, 0),
    ],
)
def test_a_limit_fails_the_run_by_name_and_every_call_has_its_result(
    any_rig, limits, code, requests, calls
):
    rig, act = any_rig, Act()
    agent = agent_of(*[[Call("act")] * 2] * 3, "done", tools=[act.tool], usage=(10, 5))
    run = rig.run(agent, limits=limits, session="s")
    assert (run.status, run.error.code, "Limits(" in run.error.message) == ("failed", code, True)
    assert (len(agent.model.requests), len(act.calls)) == (requests, calls)
    assert len(results(rig, run.id)) == len(rig.data(run.id, "tool/call"))
    assert rig.run(agent, session="s").status == "completed"


def test_a_turn_that_uses_exactly_its_limits_completes(any_rig):
    agent = agent_of(Call("act"), "done", tools=[Act().tool], limits=Limits(steps=2, tool_calls=1))
    assert any_rig.run(agent).status == "completed"


def test_a_turns_own_limits_replace_only_the_fields_that_they_set(any_rig):
    limits = Limits(steps=1, tool_calls=1)
    agent = agent_of(Call("act"), Call("act"), "done", tools=[Act().tool], limits=limits)
    assert any_rig.run(agent, limits=Limits(steps=9)).error.code == "tool_call_limit"


def test_by_default_a_run_has_100_steps_and_500_tool_calls(any_rig):
    act = Act()
    run = any_rig.run(agent_of(*[Call("missing")] * 101))
    assert (run.error.code, run.usage.requests) == ("step_limit", 100)
    run = any_rig.run(agent_of([Call("act")] * 501, tools=[act.tool], parallel_tools=True))
    assert (run.error.code, len(act.calls)) == ("tool_call_limit", 500)


def test_time_in_tools_counts_towards_the_limit_and_their_results_are_kept(rig):
    act = Act(lambda _: time.sleep(0.25) or "slow")
    run = rig.run(agent_of(Call("act"), "done", tools=[act.tool]), limits=Limits(seconds=0.1))
    assert (run.error.code, results(rig, run.id)[0].content) == ("time_limit", "slow")


def test_a_model_that_streams_past_the_time_limit_is_cut_off(any_rig):
    agent = Agent("a", model=ScriptedModel(["never"], delay=100), limits=Limits(seconds=0.05))
    assert finish(any_rig, agent, any_rig.submit(agent)).error.code == "time_limit"


def test_time_spent_waiting_for_a_person_is_free(any_rig):
    agent = agent_of(Call("act"), "done", tools=[Act(approval=True).tool])
    run = any_rig.run(agent)
    any_rig.advance(86_400)
    any_rig.client.approve(run.id, run.waits[0].id, key=key())
    assert any_rig.resume(agent, run.id).status == "completed"


def test_a_model_request_that_is_lost_five_times_fails_the_run_by_name(rig):
    agent = agent_of(lambda _: 1 / 0)
    run = finish(rig, agent, rig.submit(agent))
    assert (run.error.code, len(agent.model.requests)) == ("attempts_exhausted", 5)
    assert (run.usage.requests, run.usage.lost_requests) == (5, 5)


def test_usage_sums_what_was_reported_and_is_none_where_nothing_was(rig):
    def usage(reported):
        used = rig.run(agent_of(Call("act"), "done", tools=[Act().tool], usage=reported)).usage
        return used.requests, used.tool_calls, used.input_tokens, used.output_tokens

    assert [usage(each) for each in ((10, 5), (0, 0), None)] == [
        (2, 1, 20, 10),
        (2, 1, 0, 0),
        (2, 1, None, None),
    ]


def test_a_refusal_waits_as_long_as_it_says_and_spends_no_step_or_attempt(rig):
    agent = agent_of(turned_away(*[50] * 7), limits=Limits(steps=1))
    run = rig.run(agent)
    assert (run.status, run.waits[0].kind, run.needs_person) == ("waiting", "backoff", False)
    rig.resume(agent, run.id, after=20)
    assert len(agent.model.requests) == 1
    run = finish(rig, agent, run.id)
    assert (run.text, run.usage.requests, run.usage.lost_requests) == ("hi", 1, 0)


@pytest.mark.parametrize("waits", [[3600], [400] * 3, [890, *[None] * 9]])
def test_the_total_wait_for_a_provider_is_bounded(any_rig, waits):
    agent = agent_of(turned_away(*waits))
    error = finish(any_rig, agent, any_rig.submit(agent)).error
    assert (error.code, "slow down" in error.message) == ("provider_unavailable", True)


def test_a_cool_down_reaches_other_workers_and_spares_other_models(rig):
    assert rig.run(agent_of(turned_away(100))).status == "waiting"
    same, other = agent_of("hi"), agent_of("hi")
    other.model.name = "scripted:other"
    outcomes = []
    for agent in (same, other):
        node = rig.node(agent)
        Sweeper(node.runtime, ["a"]).sweep()
        outcomes.append((node.execute(rig.submit(agent)), len(agent.model.requests)))
    assert outcomes == [("waiting", 0), ("completed", 1)]


@pytest.mark.parametrize(("parallel", "charged"), [(False, 200), (True, 100)])
def test_each_attempt_is_charged_its_time_and_overlaps_count_once(
    sqlite_rig, monkeypatch, parallel, charged
):
    """Each call takes 100 s on the worker's clock."""
    skipped, real = [0], clock.now
    together = threading.Barrier(2 if parallel else 1, lambda: skipped.append(100))
    monkeypatch.setattr(clock, "now", lambda: real() + sum(skipped))
    act = Act(lambda _: together.wait(60), timeout=1000)
    calls = [Call("act"), Call("act")]
    run = sqlite_rig.run(agent_of(calls, "done", tools=[act.tool], parallel_tools=parallel))
    assert run.status == "completed"
    assert charged <= sqlite_rig.rows(RUNS.select())[0].active_seconds < charged + 50
