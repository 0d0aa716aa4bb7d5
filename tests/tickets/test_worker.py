"""A worker's plan and questions, and who may touch them."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

from onceward import Agent, tool
from onceward.core.conversation.messages import Message
from onceward.core.tickets.assignments import Assignee
from onceward.core.tickets.commands import Ask, AssigneeCommand, PlanUpdate, Start
from onceward.core.tickets.views import PLAN_UPDATE_BYTES
from onceward.models.engine import runs
from onceward.service import assignments
from onceward.service.backend import Backend
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key
from tests.tickets.desk import ASK, SUBMIT, Desk, coder, refused


def plan(*titles, **step):
    return PlanUpdate(steps=[{"title": title, **step} for title in titles])


class Holder:
    """Whoever has the run's present claim, calling from a process that remembers nothing."""

    def __init__(self, rig, ticket, run_id=None, **differences):
        self.rig, self.ticket_id = rig, ticket.id
        run = rig.backend.read(lambda tx: runs.find(tx, run_id or ticket.assignment.run_id))
        worker = Assignee(run_id=run.id, parent_id=run.parent_id, epoch=run.epoch)
        self.worker = replace(worker, **differences)

    def send(self, call_id, request):
        command = AssigneeCommand(
            owner="alice",
            key=call_id,
            run_id=self.worker.run_id,
            ticket_id=self.ticket_id,
            request=request,
        )
        return self._commit(lambda tx: assignments.perform(tx, self.worker, command, key()))

    def read(self):
        return self._commit(lambda tx: assignments.read(tx, self.worker, self.ticket_id)).plan

    def _commit(self, work):
        with closing(Backend(self.rig.settings)) as backend:
            return backend.commit("test", work)


class OneCallId(ScriptedModel):
    """A provider that gives every call the same id."""

    def _reply(self, request):
        reply = super()._reply(request)
        parts = tuple(replace(part, id="call_0") for part in reply.message.parts)
        return replace(reply, message=Message("assistant", parts))


@pytest.fixture
def desk(rig):
    """Its workers stay at work, waiting for an answer."""
    return Desk(rig, coder(ASK, SUBMIT))


def test_the_worker_keeps_a_plan_of_its_own_steps(any_rig):
    statuses = ["completed", "in_progress", "blocked", "pending"]
    update = Call("update_work_plan", steps=[{"title": it, "status": it} for it in statuses])
    desk = Desk(any_rig, coder(update, Call("read_work_plan"), SUBMIT))
    ticket = desk.work(desk.start())
    written, read, _ = (json.loads(result.content) for result in desk.results(ticket))
    assert written == read
    assert [step.status for step in ticket.assignment.plan.steps] == statuses


def test_the_same_call_again_writes_nothing_and_a_changed_one_conflicts(rig, desk):
    ticket = desk.work(desk.start())
    holder = Holder(rig, ticket)
    first, after = holder.send("c1", plan("Look")), desk.get(ticket)
    assert (holder.send("c1", plan("Look")), desk.get(ticket)) == (first, after)
    for changed in (plan("Leap"), plan("Look", status="completed"), Ask(question="Look")):
        refused("idempotency_conflict", holder.send, "c1", changed)


def test_step_ids_survive_a_rename_and_an_old_call_never_rolls_the_plan_back(rig, desk):
    ticket = desk.work(desk.start())
    first = Holder(rig, ticket).send("c1", plan("Look")).plan
    renamed = Holder(rig, ticket).send("c2", plan("Look closely", id=first.steps[0].id)).plan
    replayed = Holder(rig, ticket).send("c1", plan("Look")).plan
    assert (replayed, replayed.revision, renamed.revision) == (first, 1, 2)
    assert (renamed.steps[0].id, Holder(rig, ticket).read()) == (first.steps[0].id, renamed)
    assert renamed.sha256 != first.sha256
    assert Holder(rig, ticket).send("c3", plan("New")).plan.steps[0].id != first.steps[0].id


def test_concurrent_duplicate_calls_make_one_revision(rig, desk):
    holder = Holder(rig, desk.work(desk.start()))
    racers = [rig.in_background(holder.send, "c1", plan("Look")) for _ in range(4)]
    assert {racer.result().plan for racer in racers} == {holder.read()}
    assert holder.read().revision == 1


def test_after_a_takeover_the_earlier_holder_can_only_replay(rig, desk):
    other = desk.work(desk.start())
    ticket, neighbour = desk.start(), Holder(rig, other)
    rig.crash_at(rig.node(coder(ASK)), ticket.assignment.run_id, "after dispatch")
    earlier = Holder(rig, ticket)
    receipt = earlier.send("c1", plan("Look"))
    rig.advance(11)
    assert desk.work(ticket).question
    assert earlier.send("c1", plan("Look")) == receipt
    refused("superseded", earlier.send, "c2", plan("Leap"))
    refused("superseded", earlier.read)
    assert Holder(rig, ticket).read() == receipt.plan
    assert neighbour.send("c1", plan("Unfenced")).plan.revision == 1


def test_only_the_exact_child_and_run_reads_or_writes_the_plan(rig, desk):
    ticket = desk.work(desk.start())
    former = ticket.assignment.run_id
    desk.tickets.cancel(ticket.id, key=key())
    desk.tickets.reopen(desk.work(ticket).id, key=key())
    desk.apply(Start(ticket.id, agent="coder"))
    sibling, cousin = desk.start(), desk.start(session="other")
    ticket = desk.work(ticket)
    root = rig.run(Agent("chat", model=ScriptedModel(["hi"])), session="s").id
    others = (root, former, sibling.assignment.run_id, cousin.assignment.run_id)
    for holder in (
        *(Holder(rig, ticket, it) for it in others),
        Holder(rig, ticket, parent_id=root),
    ):
        refused("not_assigned", holder.read)
        refused("not_assigned", holder.send, "c1", plan("Mine now"))
    assert desk.get(ticket) == ticket


def test_after_the_work_is_cancelled_writes_fail_and_change_nothing(rig, desk):
    ticket = desk.work(desk.start())
    holder, cancelled = Holder(rig, ticket), desk.tickets.cancel(ticket.id, key=key())
    refused("ticket_closed", holder.send, "c1", plan("One more thing"))
    assert desk.get(ticket) == cancelled


def test_a_call_that_comes_before_the_admission_can_be_tried_again(rig, desk):
    ticket = desk.start()
    refused("assignment_not_admitted", Holder(rig, ticket).send, "c1", plan("Look"))
    assert Holder(rig, desk.work(ticket)).send("c1", plan("Look")).plan.revision == 1


def test_a_plan_update_at_the_size_limit_is_refused_before_anything_commits(any_rig):
    def steps(size):
        made = [{"title": "x" * 200} for _ in range(76)]
        spare = size - len(json.dumps({"steps": [*made, {"title": ""}]}, separators=",:"))
        return [*made, {"title": "x" * spare}]

    too_large = steps(PLAN_UPDATE_BYTES)
    calls = [
        Call("update_work_plan", steps=too_large),
        Call("ask_question", question="Well?", plan={"steps": too_large}),
        Call("update_work_plan", steps=steps(PLAN_UPDATE_BYTES - 1)),
    ]
    desk = Desk(any_rig, coder(calls, SUBMIT))
    ticket = desk.work(desk.start())
    assert [it.code for it in desk.results(ticket)] == ["input_too_large"] * 2 + [None] * 2
    assert (ticket.assignment.plan.revision, ticket.assignment.questions) == (1, ())


def test_a_plan_update_and_a_question_commit_together(rig, desk):
    ticket = desk.work(desk.start())
    holder, clashing = Holder(rig, ticket), plan("One", "Two", id="same")
    refused("invalid_command", holder.send, "c1", Ask(question="And?", plan=clashing))
    assert desk.get(ticket) == ticket
    ask = Ask(question="And?", plan=plan("Stuck", status="blocked"))
    receipt = holder.send("c1", ask)
    assert holder.send("c1", ask) == receipt
    after = desk.get(ticket)
    assert (after.revision, after.assignment.plan) == (ticket.revision + 1, receipt.plan)
    assert [it.id for it in after.assignment.questions[1:]] == [receipt.question_id]


def test_a_call_id_names_one_call_within_a_reply_and_is_free_again_after_it(any_rig):
    look, leap = (Call("update_work_plan", steps=[{"title": it}]) for it in ("Look", "Leap"))
    desk = Desk(any_rig, Agent("coder", model=OneCallId([[look, look, leap], leap, look, SUBMIT])))
    ticket = desk.work(desk.start())
    codes = [result.code for result in desk.results(ticket)]
    assert codes == [None, None, "idempotency_conflict", None, None, None]
    kept = ticket.assignment.plan
    assert (ticket.status, kept.revision, kept.steps[0].title) == ("submitted", 3, "Look")


def test_a_reply_that_repeats_its_question_gets_the_same_answer(any_rig):
    desk = Desk(any_rig, Agent("coder", model=OneCallId([[ASK, ASK], SUBMIT])))
    ticket = desk.work(desk.start())
    desk.tickets.answer(ticket.id, ticket.question.id, "main", key=key())
    ticket = desk.work(ticket)
    assert [result.content for result in desk.results(ticket)[:2]] == ["main", "main"]
    assert len(ticket.assignment.questions) == 1


def test_a_question_that_carries_approved_is_refused(any_rig):
    desk = Desk(any_rig, coder(Call("ask_question", question="May I?", approved=True), SUBMIT))
    ticket = desk.work(desk.start())
    assert (desk.results(ticket)[0].code, ticket.assignment.questions) == ("invalid_arguments", ())


def test_a_question_submits_nothing_and_an_answer_approves_nothing(any_rig):
    @tool(approval=True)
    def push() -> str:
        raise AssertionError("nobody approved it")

    desk = Desk(any_rig, coder(ASK, Call("push"), tools=[push]))
    ticket = desk.work(desk.start(tools=["push"]))
    assert (ticket.status, ticket.submission) == ("active", None)
    desk.tickets.answer(ticket.id, ticket.question.id, "Approved and accepted.", key=key())
    refused("wait_closed", desk.tickets.answer, ticket.id, ticket.question.id, "No.", key=key())
    assert desk.work(ticket).status == "active"
    (wait,) = any_rig.client.get(ticket.assignment.run_id).waits
    assert wait.kind == "approval"
    refused("wait_closed", desk.tickets.answer, ticket.id, wait.id, "Yes.", key=key())


def test_a_question_can_also_be_answered_as_its_runs_wait(rig, desk):
    ticket = desk.work(desk.start())
    run = rig.client.wait(ticket.assignment.run_id, timeout=30)
    rig.client.answer(run.id, run.waits[0].id, "main", key=key())
    refused("wait_closed", desk.tickets.answer, ticket.id, ticket.question.id, "dev", key=key())
    assert [it.answer for it in desk.work(ticket).assignment.questions] == ["main"]
