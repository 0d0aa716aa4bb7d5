"""The built-in tools of an assignee. Its run says which ticket they act on."""

from hashlib import sha256
from typing import Any

from onceward.core.api.commands import Strict, build
from onceward.core.delegates.launches import orders_of
from onceward.core.engine import events as ev
from onceward.core.engine.results import encode_result
from onceward.core.engine.runs import RunRecord
from onceward.core.engine.waits import WaitFor
from onceward.core.questions.waits import QuestionWait
from onceward.core.tickets.assignments import Assignee
from onceward.core.tickets.commands import Ask, AssigneeCommand, AssigneeReceipt, PlanUpdate, Submit
from onceward.models.db.tx import Tx
from onceward.service import assignments
from onceward.tasks.engine.builtins import Builtin, Invocation, Result


def identify(run: RunRecord) -> tuple[Assignee, str]:
    """The run as an assignee, and the id of its ticket."""
    orders = orders_of(run)
    assert orders is not None and orders.ticket_id is not None
    return Assignee(run_id=run.id, parent_id=run.parent_id, epoch=run.epoch), orders.ticket_id


def _perform(tx: Tx, invocation: Invocation, request: PlanUpdate | Ask | Submit) -> AssigneeReceipt:
    assignee, ticket_id = identify(invocation.run)
    step = invocation.draft.progress.step  # Some providers number each reply's calls afresh.
    command = build(
        AssigneeCommand,
        owner=invocation.run.owner,
        key=sha256(f"{step} {invocation.call_id}".encode()).hexdigest(),
        run_id=assignee.run_id,
        ticket_id=ticket_id,
        request=request,
    )
    return assignments.perform(tx, assignee, command, invocation.wait_id)


class Nothing(Strict):
    pass


class ReadPlan(Builtin[Nothing]):
    name = "read_work_plan"
    description = "Read your own plan of steps for this ticket."
    arguments = Nothing

    def call(self, tx: Tx, invocation: Invocation, arguments: Nothing) -> Result:
        return Result(assignments.read(tx, *identify(invocation.run)).plan)


class UpdatePlan(Builtin[PlanUpdate]):
    name = "update_work_plan"
    description = "Replace your own plan of steps for this ticket. It gives each step's id."
    arguments = PlanUpdate

    def call(self, tx: Tx, invocation: Invocation, arguments: PlanUpdate) -> Result:
        return Result(_perform(tx, invocation, arguments).plan)


class AskQuestion(Builtin[Ask]):
    name = "ask_question"
    description = "Ask your supervisor, and wait. The answer informs you; it approves nothing."
    arguments = Ask

    def call(self, tx: Tx, invocation: Invocation, arguments: Ask) -> Result | WaitFor:
        assignee, ticket_id = identify(invocation.run)
        question_id = _perform(tx, invocation, arguments).question_id
        if question_id == invocation.wait_id:
            return QuestionWait(arguments.question, ticket_id)
        asked = assignments.read(tx, assignee, ticket_id).questions
        answer = next(question.answer for question in asked if question.id == question_id)
        return Result(
            "You have asked this, and it awaits its answer." if answer is None else answer
        )

    def resume(self, tx: Tx, invocation: Invocation, arguments: Ask, answer: ev.WaitEnd) -> Result:
        text = encode_result(answer.value).data.decode()
        assignments.note_answer(tx, *identify(invocation.run), answer.id, text, answer.by)
        return Result(text)


class SubmitWork(Builtin[Submit]):
    name = "submit_work"
    description = "Hand in the finished work for review, with evidence. This ends your turn."
    arguments = Submit

    def call(self, tx: Tx, invocation: Invocation, arguments: Submit) -> Result:
        submission_id = _perform(tx, invocation, arguments).submission_id
        return Result({"submission": submission_id}, ends_turn=True)


ASSIGNEE_TOOLS: tuple[Builtin[Any], ...] = (ReadPlan(), UpdatePlan(), AskQuestion(), SubmitWork())
