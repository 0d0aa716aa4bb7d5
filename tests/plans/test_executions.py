"""Carrying an approved plan out."""

import pytest
import sqlalchemy as sa

from onceward import Limits
from onceward.adapters.providers import resolving
from onceward.core.plans.changes import Accept, Report, Settle
from onceward.core.plans.views import Grant, PlanAddress, UnconfirmedCall
from onceward.models import plans
from onceward.models.tables.engine import EVENTS
from onceward.models.tables.plans import PLANS
from onceward.testing import Call, ScriptedModel
from tests.plans.office import PROPOSE, on_each_database, refusal, report
from tests.support.cluster import key

HALF = [Call("edit", path="a"), report(1, note="a is tidy"), "That is all for now."]


def change(office, made):
    address = PlanAddress("alice", "planner", office.session)
    return office.rig.backend.commit("test", lambda tx: plans.apply(tx, address, made))


@on_each_database
def test_an_approved_plan_is_carried_out_with_the_proposing_turns_metadata(office):
    approved = office.approve(office.proposed(metadata={"tenant": 7}), by="ann")
    assert (approved.proposal.status, approved.by) == ("approved", "ann")
    assert office.build().execution.status == "completed"
    assert office.effects == ["edit a", "edit b"]
    assert office.contexts[0].metadata == {"tenant": 7}
    assert office.client.get(approved.run_id).text == "Built."


def test_the_execution_gets_only_the_granted_tools(office):
    def overreach(request):
        assert [tool.name for tool in request.tools] == ["edit", "report_step"]
        return [Call("deploy"), PROPOSE]

    run_id = office.approved().run_id
    office.build([overreach, "Refused."], planning=True)
    assert office.results(run_id) == [("deploy", "unknown_tool"), ("propose_plan", "unknown_tool")]
    assert office.effects == []


def test_the_execution_runs_on_the_granted_model_limits_and_language(office, monkeypatch):
    seen = []

    def reply(request):
        seen.append(request.instructions)
        return Call("edit", path="a")

    granted = ScriptedModel([reply] * 9, name="granted")
    monkeypatch.setitem(resolving._named, granted.name, granted)
    grant = Grant(
        agent="builder",
        tools=["edit"],
        model=granted.name,
        limits=Limits(steps=2),
        language="Deutsch",
    )
    office.approved(grant=grant)
    execution = office.build(["not me"], instructions="Build.", limits=Limits(steps=50)).execution
    assert seen == ["Build.\n\nReply in this language: Deutsch."] * 2
    assert (execution.status, execution.grant) == ("interrupted", grant)
    assert "step_limit" in execution.reason


def test_a_grant_may_name_the_agents_own_model_object(office):
    office.approved(grant=Grant(agent="builder", tools=["edit"], model="scripted:scripted"))
    assert office.build().execution.status == "completed"


@on_each_database
def test_a_takeover_keeps_the_grant_and_accepts_once(office):
    run_id = office.approved().run_id
    office.crash(run_id, "after commit accept plan")
    office.build([Call("deploy"), report(1), report(2, "skipped"), "ok"])
    assert office.results(run_id)[0] == ("deploy", "unknown_tool")
    assert [plan.action for plan in office.history()].count("accept") == 1
    assert office.get().execution.status == "completed"


def test_a_granted_tool_that_no_worker_has_is_named_and_the_plan_can_be_cancelled(office):
    run_id = office.approved(grant=Grant(agent="builder", tools=["eddit"])).run_id
    assert office.build().execution.status == "awaiting_admission"
    assert "eddit" in office.client.get(run_id).waits[0].data["reason"]
    office.steer("cancel", reason="Typo")
    office.rig.do_chores(office.node())
    execution = office.get().execution
    assert (execution.status, execution.reason, execution.stopping) == ("cancelled", "Typo", None)
    assert office.client.get(run_id).usage.requests == 0


def test_a_run_that_cannot_be_configured_interrupts_the_execution(office):
    office.approved()
    execution = office.build(instructions=lambda ctx: 1 / 0).execution
    assert execution.status == "interrupted"
    assert "ZeroDivisionError" in execution.reason


def test_accepting_needs_the_digest_of_the_approved_content(office):
    run_id = office.approved().run_id
    assert refusal(change, office, Accept(run_id=run_id, digest="0" * 64)) == "digest_mismatch"
    altered = sa.func.replace(EVENTS.c.data, "Edit b", "Drop b")
    office.rig.write(EVENTS.update().where(EVENTS.c.run_id == run_id).values(data=altered))
    assert office.build().execution.status == "interrupted"
    run = office.client.get(run_id)
    assert (run.error.code, run.usage.requests, office.effects) == ("digest_mismatch", 0, [])
    office.steer("resume")
    assert office.build().execution.status == "completed"


def test_finishing_every_step_leaves_the_execution_active_until_it_is_settled(office):
    seen = []

    def look(request):
        seen.append(office.get().execution)
        return "Done."

    office.approved()
    assert office.build([[report(1), report(2, "skipped")], look]).execution.status == "completed"
    assert (seen[0].status, [s.status for s in seen[0].steps]) == ("active", ["done", "skipped"])


@pytest.mark.parametrize("status", ["in_progress", "failed"])
def test_settling_with_an_unfinished_step_interrupts(office, status):
    office.approved()
    execution = office.build([[report(1), report(2, status)], "All done!"]).execution
    assert execution.status == "interrupted"
    assert execution.reason.endswith("neither done nor skipped: 2.")


def test_a_report_on_no_step_goes_back_to_the_model(office):
    run_id = office.approved().run_id
    office.build([[report(0), report(3), report(1, "great")], "Hm."])
    codes = [code for _, code in office.results(run_id)]
    assert codes == ["unknown_step", "unknown_step", "invalid_arguments"]
    assert "report" not in [plan.action for plan in office.history()]


@on_each_database
def test_resuming_keeps_the_execution_and_needs_a_new_run_grant_and_acceptance(office):
    first = office.approved().execution
    office.build(HALF)
    wider = Grant(agent="builder", tools=["deploy"])
    resumed = office.steer("resume", grant=wider)
    second = resumed.execution
    assert (second.id, second.status, second.reason) == (first.id, "awaiting_admission", None)
    assert second.run_id != first.run_id

    early = Report(run_id=second.run_id, step=2, status="done")
    assert refusal(change, office, early) == "wrong_execution_status"
    for late in (
        Report(run_id=first.run_id, step=2, status="done"),
        Accept(run_id=first.run_id, digest=resumed.proposal.digest),
        Settle(run_id=first.run_id),
    ):
        assert refusal(change, office, late) == "run_superseded"

    def go_on(request):
        assert "Step 1: done (a is tidy)\nStep 2: pending" in request.messages[-1].text
        return [Call("edit", path="b"), Call("deploy"), report(2)]

    assert office.build([go_on, "Built."]).execution.status == "completed"
    assert office.effects == ["edit a", "deploy"]


def test_an_interruption_waits_for_the_tool_in_flight_and_admits_nothing_more(office):
    asked = []
    office.during_edit = lambda: asked.append(office.steer("interrupt", reason="Lunch").execution)
    run_id = office.approved().run_id
    execution = office.build().execution
    assert (asked[0].status, asked[0].stopping) == ("active", "interrupt")
    assert (execution.status, execution.reason) == ("interrupted", "Lunch")
    assert (office.effects, office.results(run_id)) == (["edit a"], [("edit", "ok")])


def test_a_plain_stop_interrupts_with_its_reason(office):
    office.client.stop(office.approved().run_id, key=key(), reason="Not today")
    execution = office.build().execution
    assert (execution.status, execution.reason) == ("interrupted", "Not today")


@on_each_database
def test_an_execution_with_an_unknown_effect_is_neither_cancelled_nor_resumable(office):
    run_id = office.approved().run_id
    office.crash(run_id, "after dispatch edit")
    office.steer("interrupt")
    assert office.build().execution.status == "active"
    assert refusal(office.steer, "resume") == "wrong_execution_status"
    office.steer("cancel")
    assert refusal(office.steer, "interrupt") == "execution_stopping"
    office.rig.do_chores(office.node())
    execution, run = office.build().execution, office.client.get(run_id)
    assert (execution.status, execution.stopping, run.status) == ("active", "cancel", "reconciling")
    office.client.resolve(run_id, run.held[0].id, "done", result="edited", key=key())
    assert (office.build().execution.status, office.effects) == ("cancelled", ["edit a"])


def test_a_resumed_run_cannot_repeat_a_call_that_was_abandoned(office):
    run_id = office.approved().run_id
    office.crash(run_id, "after dispatch edit")
    office.steer("interrupt")
    office.build()
    office.client.resolve(run_id, office.client.get(run_id).held[0].id, "abandon", key=key())
    unconfirmed = (UnconfirmedCall("edit", {"path": "a"}),)
    assert office.build().execution.unconfirmed == unconfirmed
    resumed = office.steer("resume")
    assert office.build().execution.unconfirmed == unconfirmed
    assert office.results(resumed.run_id)[0] == ("edit", "repeats_abandoned_call")
    assert office.effects == ["edit a", "edit b"]


def test_an_interrupted_execution_is_cancelled_at_once_and_for_good(office):
    office.approved()
    office.build(HALF)
    assert office.steer("cancel").execution.status == "cancelled"
    for action in ("resume", "interrupt", "cancel"):
        assert refusal(office.steer, action) == "wrong_execution_status"


def test_a_new_proposal_supersedes_an_interrupted_execution(office):
    old = office.approved().execution
    office.build(HALF)
    plan = office.proposed()
    options = {"revision": plan.revision, "key": key(), "grant": old.grant}
    assert refusal(office.plans.resume, old.id, **options) == "proposal_superseded"


def test_steering_needs_the_current_revision(office):
    run_id = office.approved().run_id
    assert refusal(office.steer, "cancel", revision=1) == "stale_revision"
    assert office.client.get(run_id).stop_requested_at is None


def test_a_run_whose_plan_is_gone_ends_without_doing_anything(office):
    run_id = office.approved().run_id
    office.rig.write(PLANS.delete().where(PLANS.c.session == office.session))
    office.node().execute(run_id)
    assert (office.client.get(run_id).error.code, office.effects) == ("erased", [])
