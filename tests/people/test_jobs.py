"""A tool that returns `Pending`, and whenever its completion comes."""

import asyncio
from dataclasses import dataclass

import pytest

from onceward import (
    AsyncClient,
    Concurrency,
    ConfigurationError,
    Conflict,
    Done,
    InvalidCommand,
    NotDone,
    NotFound,
    Pending,
    ToolError,
    tool,
    workflow,
)
from onceward.testing import Harness
from tests.data.parts import tables_with, wire
from tests.support.cluster import key
from tests.turns.parts import LEASE, QUIET, Act, acting


class Job:
    def __init__(self, rig, **options):
        self.rig, self.act = rig, Act(Pending(timeout=3600), **options)
        self.agent = acting(self.act)

    def begin(self):
        self.run_id = self.rig.run(self.agent).id
        return self

    def complete(self, *result, **options):
        effect_key = self.act.contexts[0].effect_key
        return self.rig.client.complete(effect_key, *result, **{"key": key(), **options}).outcome

    def resume(self, after=0):
        return self.rig.resume(self.agent, self.run_id, after=after)

    @property
    def results(self):
        return [(it.status, it.content) for it in self.rig.data(self.run_id, "tool/result")]


@pytest.mark.parametrize(
    ("given", "result"),
    [({"result": {"rows": 5}}, ("ok", '{"rows":5}')), ({"error": "No."}, ("error", "No."))],
)
def test_the_run_waits_with_no_hold_until_its_job_is_completed(any_rig, given, result):
    job = Job(any_rig).begin()
    run = job.resume(after=1000)
    assert (run.status, run.held, run.needs_person) == ("waiting", [], False)
    assert run.waits[0].data["effect_key"] == job.act.contexts[0].effect_key
    assert job.complete(**given) == "recorded"
    assert (job.resume().text, job.results, job.act.calls) == ("done", [result], [0])


def test_a_completion_that_comes_before_the_tool_has_returned_is_kept(any_rig):
    job = Job(any_rig, gated=True)
    job.run_id = any_rig.submit(job.agent)
    running = any_rig.in_background(job.resume)
    job.act.started()
    assert job.complete("early") == "recorded"
    job.act.gate.set()
    assert (running.result().text, job.results) == ("done", [("ok", "early")])


def test_a_second_completion_repeats_the_first_or_is_refused_and_kept(any_rig):
    job = Job(any_rig).begin()
    outcomes = [job.complete("one", key=name) for name in ("a", "a", "b")]
    assert outcomes == ["recorded", "recorded", "repeated"]
    with pytest.raises(Conflict) as raised:
        job.complete("another")
    assert (raised.value.code, job.results) == ("already_completed", [("ok", "one")])
    assert tables_with(any_rig, "another") == {"onceward_notes"}


@pytest.mark.parametrize("taken_over", [False, True])
def test_a_completion_after_a_crash_ends_the_doubt(any_rig, taken_over):
    job = Job(any_rig)
    job.run_id = any_rig.crash(job.agent, "after dispatch act")
    if taken_over:
        assert job.resume(after=LEASE).status == "reconciling"
    assert job.complete("found") == "recorded"
    assert (job.resume(after=LEASE).text, job.act.calls) == ("done", [0])


def test_past_its_timeout_the_outcome_is_unknown_and_a_completion_still_settles_it(any_rig):
    job = Job(any_rig).begin()
    assert job.resume(after=3601).held[0].reason == "no_reconciler"
    assert job.complete("slow") == "recorded"
    assert (job.resume().text, job.results) == ("done", [("ok", "slow")])


def test_a_reconciler_may_say_that_the_job_goes_on_or_that_it_never_began(sqlite_rig):
    job, findings = Job(sqlite_rig), [Pending(60), NotDone(), NotDone(), Done("found")]
    job.act.tool.reconciler(lambda: findings.pop(0))
    job.begin()
    assert job.resume(after=3601).waits[0].kind == "job"
    assert job.resume(after=61).held[0].reason == "too_early"
    assert (job.resume(after=QUIET).waits[0].kind, job.act.calls) == ("job", [0, 0])
    assert (job.resume(after=3601).text, job.results) == ("done", [("ok", "found")])


def test_a_stopped_run_still_records_its_jobs_result(any_rig):
    job = Job(any_rig).begin()
    any_rig.stop(job.run_id)
    any_rig.do_chores(any_rig.node(job.agent))
    assert [wait.kind for wait in job.resume().waits] == ["job"]
    assert job.complete("paid") == "recorded"
    assert (job.resume().status, job.results) == ("cancelled", [("ok", "paid")])


def test_a_completion_of_an_abandoned_call_is_kept_until_erasure(any_rig):
    job = Job(any_rig).begin()
    (held,) = job.resume(after=3601).held
    any_rig.client.resolve(job.run_id, held.id, "abandon", key=key())
    assert job.resume().ended
    assert job.complete("after all") == "late"
    assert tables_with(any_rig, "after all") == {"onceward_notes"}
    any_rig.client.erase_owner()
    assert tables_with(any_rig, "after all") == set()
    with pytest.raises(NotFound):
        job.complete("after all")


def test_another_owners_key_is_not_found_and_nonsense_is_refused(any_rig):
    job = Job(any_rig).begin()
    with pytest.raises(NotFound):
        any_rig.client.for_owner("bob").complete(job.act.contexts[0].effect_key, key=key())
    with pytest.raises(InvalidCommand, match="not both"):
        job.complete("yes", error="no")
    with pytest.raises(ConfigurationError, match="timeout of Pending"):
        Pending(timeout=0)


@pytest.mark.parametrize("way", ["message", "command", "async"])
def test_any_process_can_complete_it(any_rig, cli, way):
    job = Job(any_rig).begin()
    effect_key = job.act.contexts[0].effect_key

    async def complete():
        async with AsyncClient("alice") as client:
            await client.complete(effect_key, "ok", key="k")

    if way == "message":
        message = wire("complete", "alice", effect_key=effect_key, result="ok")
        any_rig.node().record("complete", message)
    elif way == "command":
        assert effect_key in cli("show", job.run_id).out
        assert cli("complete", effect_key.upper(), "ok", "--owner", "alice").status == 0
    else:
        asyncio.run(complete())
    assert job.results == [("ok", "ok")]


@pytest.mark.parametrize("early", [False, True])
def test_a_job_keeps_no_place_at_a_gate(sqlite_rig, early):
    job = Job(sqlite_rig, gated=early, gates=[Concurrency("erp", 1)])
    running = sqlite_rig.in_background(job.begin)
    if early:
        job.act.started()
        job.complete("early")
        job.act.gate.set()
    running.result()
    assert sqlite_rig.run(job.agent).waits[0].kind == "job"


@dataclass
class Export:
    rows: int


@pytest.mark.parametrize(
    ("hint", "given", "output"),
    [
        (Pending, {"result": {"rows": 5}}, "{'rows': 5}"),
        (Pending | Export, {"result": {"rows": 5}}, "Export(rows=5)"),
        (Pending, {"error": "Full."}, "job_failed"),
    ],
)
def test_a_workflow_is_given_the_jobs_result(hint, given, output):
    @tool
    def export() -> hint:
        return Pending()

    @workflow
    def report(flow):
        try:
            return repr(flow.call(export))
        except ToolError as error:
            return error.code

    with Harness(report) as harness:
        run = harness.run(report)
        harness.client.complete(run.waits[0].data["effect_key"], **given, key=key())
        assert harness.client.wait(run.id).output == output
