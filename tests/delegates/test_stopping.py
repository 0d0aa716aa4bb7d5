"""Stops, deadlines, and children that need a person."""

import sqlalchemy as sa

from onceward import Agent, tool
from onceward.models.db.columns import now
from onceward.models.tables.engine import CHORES, RUNS, WAITS
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import Family, Metered, echo, helper, lead_of
from tests.support.cluster import key
from tests.support.waiting import until


def charging(charges, **options):
    """A child whose charge lands and then raises, unless it awaits approval."""

    @tool(**options)
    def charge() -> str:
        charges.append(1)
        if not options:
            raise ConnectionError
        return "charged"

    return helper([Call("charge"), echo], tools=[charge])


def through_a_middle(child):
    model = ScriptedModel([Call("helper", task="pass it on"), echo])
    return lead_of(Agent("middle", model=model, tools=[child.as_delegate()]))


def test_a_stopped_child_is_cancelled_and_its_parent_goes_on(rig):
    family = Family(rig, lead_of(helper()))
    rig.stop(family.child_id)
    child = family.finish().child
    assert (child.status, child.verdict.outcome) == ("cancelled", "cancelled")
    assert (child.package.stop_reason, child.package.routes) == ("interrupted", ())
    assert (family.told.code, family.parent.status) == ("child_cancelled", "completed")


def test_stopping_a_parent_stops_its_descendants(rig):
    charges = []
    family = Family(rig, through_a_middle(charging(charges, approval=True))).finish()
    rig.stop(family.parent_id)
    family.finish()
    assert [run.status for run in rig.client.runs()] == ["cancelled"] * 3
    assert (family.child.verdict.error.code, charges) == ("child_cancelled", [])


def test_a_stopped_parent_keeps_the_answer_that_had_come(any_rig):
    family = Family(any_rig, lead_of(helper())).run_child()
    any_rig.stop(family.parent_id)
    assert (family.finish().parent.status, family.told.content) == ("cancelled", "the answer")


def test_a_stopped_parent_is_not_cancelled_while_its_child_has_an_unknown_effect(any_rig):
    family = Family(any_rig, lead_of(charging([]))).finish()
    any_rig.stop(family.parent_id)
    assert (family.finish().parent.status, family.parent.blocked_by) == (
        "waiting",
        [family.child_id],
    )
    held = any_rig.client.get(family.child_id).held[0]
    any_rig.client.resolve(family.child_id, held.id, "done", key=key())
    assert family.finish().parent.status == "cancelled"


def test_a_child_whose_parent_is_gone_still_hands_back_its_answer(rig):
    family = Family(rig, lead_of(helper()))
    rig.write(WAITS.delete())
    rig.write(RUNS.delete().where(RUNS.c.id == family.parent_id))
    assert family.finish().result().text == "the answer"


def test_the_deadline_holds_for_a_child_that_no_worker_picks_up(rig):
    family = Family(rig, lead_of(helper(), deadline=600))
    rig.advance(300)
    rig.do_chores(family.node)
    assert rig.client.get(family.child_id).stop_requested_at is None
    rig.advance(300)
    rig.do_chores(family.node)
    child = family.finish().child
    assert (child.verdict.outcome, child.package.usage.requests) == ("failed", 0)
    assert (family.told.code, family.parent.status) == ("child_deadline_exceeded", "completed")


def test_the_deadline_holds_for_a_child_that_is_parked(any_rig):
    charges = []
    family = Family(any_rig, lead_of(charging(charges, approval=True))).finish()
    any_rig.advance(900)
    assert (family.finish().told.code, charges) == ("child_deadline_exceeded", [])


def test_a_child_claimed_after_its_deadline_asks_no_model(any_rig):
    model = Metered(["late"])
    family = Family(any_rig, lead_of(Agent("helper", model=model), deadline=0.001))
    deadline = family.child.launch.directive.deadline
    until(lambda: any_rig.rows(sa.select(now()))[0][0] > deadline)
    assert (family.run_child().finish().told.code, model.requests) == (
        "child_deadline_exceeded",
        [],
    )


def test_the_deadline_hides_no_unknown_effect(any_rig):
    charges = []
    family = Family(any_rig, lead_of(charging(charges))).finish()
    any_rig.advance(900)
    assert (family.finish().child.status, family.parent.status) == ("reconciling", "waiting")
    held = any_rig.client.get(family.child_id).held[0]
    any_rig.client.resolve(family.child_id, held.id, "done", key=key())
    assert (family.finish().told.code, charges) == ("child_deadline_exceeded", [1])
    assert "Whatever its tools did is not undone" in family.told.content


def test_a_child_that_ends_leaves_no_deadline_behind(any_rig):
    Family(any_rig, lead_of(helper())).finish()
    assert any_rig.rows(sa.select(CHORES)) == []


def test_whoever_waits_for_the_parent_learns_that_a_descendant_needs_them(rig):
    family = Family(rig, through_a_middle(charging([], approval=True)))
    assert not family.parent.needs_person
    family.finish()
    (asking,) = rig.client.wait(family.parent_id, timeout=30).blocked_by
    rig.client.approve(asking, rig.client.get(asking).waits[0].id, key=key())
    assert not family.parent.needs_person
    assert family.finish().parent.text == "charged"
