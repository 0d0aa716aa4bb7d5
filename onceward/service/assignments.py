"""What the runtime and an assignee do to an assignment. Each check reads SQL, under its locks."""

from dataclasses import replace

from onceward.core.delegates.launches import orders_of
from onceward.core.engine.draft import Draft
from onceward.core.engine.runs import derived_id
from onceward.core.errors import Conflict, InvalidCommand
from onceward.core.tickets import assignments as rules
from onceward.core.tickets.assignments import Assignee
from onceward.core.tickets.commands import Ask, AssigneeCommand, AssigneeReceipt, PlanUpdate, Submit
from onceward.core.tickets.views import Assignment, Principal, Question, Submission, Ticket
from onceward.models import tickets
from onceward.models.db.tx import Tx
from onceward.models.engine import artifacts, runs
from onceward.service import delegate_runs
from onceward.service.access import no_such
from onceward.service.idempotency import Applied, record_in
from onceward.service.tickets import save


class Handle:
    """A ticket, locked for the current holder of a run."""

    def __init__(self, tx: Tx, assignee: Assignee, ticket_id: str, principal: Principal) -> None:
        run, found = runs.find(tx, assignee.run_id, lock=True), tickets.find(tx, ticket_id)
        if run is None or found is None or found.owner != run.owner:
            raise no_such("ticket", ticket_id)
        if run.epoch != assignee.epoch:
            raise Conflict("Another worker has taken this run over.", code="superseded")
        self.run = run
        self._tx = tx
        self._board = tickets.lock_board(tx, run.owner, found.ticket.session, principal)
        self.ticket = self._board.get(ticket_id)

    def write(self, ticket: Ticket, action: str, by: str | None = None) -> None:
        self._board.put(ticket, action)
        save(self._tx, self.run.owner, self._board, by)


def admit(tx: Tx, assignee: Assignee, ticket_id: str, dispatch_key: str, spec_hash: str) -> None:
    handle = Handle(tx, assignee, ticket_id, "runtime")
    handle.write(rules.admit(handle.ticket, assignee, dispatch_key, spec_hash), "admit")


def mark_running(tx: Tx, assignee: Assignee, ticket_id: str) -> None:
    handle = Handle(tx, assignee, ticket_id, "runtime")
    found = rules.admitted_assignment(handle.ticket, assignee)
    if found.status == "admitted":
        handle.write(replace(handle.ticket, assignment=replace(found, status="running")), "run")


def read(tx: Tx, assignee: Assignee, ticket_id: str) -> Assignment:
    return rules.admitted_assignment(Handle(tx, assignee, ticket_id, "worker").ticket, assignee)


def perform(
    tx: Tx, assignee: Assignee, command: AssigneeCommand, question_id: str
) -> AssigneeReceipt:
    """A replay gives the first receipt and writes nothing, even to a holder since superseded."""

    def work(tx: Tx) -> Applied[AssigneeReceipt]:
        handle, request = Handle(tx, assignee, command.ticket_id, "worker"), command.request
        found = rules.admitted_assignment(handle.ticket, assignee)
        match request:
            case PlanUpdate():
                action, found = "plan", replace(found, plan=rules.replan(found.plan, request))
            case Ask():
                plan = rules.replan(found.plan, request.plan) if request.plan else found.plan
                questions = (*found.questions, Question(id=question_id, text=request.question))
                action, found = "ask", replace(found, plan=plan, questions=questions)
            case Submit():
                action, found = "submit", replace(found, submission=_submission(tx, found, request))
        handle.write(replace(handle.ticket, assignment=found), action)
        receipt = AssigneeReceipt(
            plan=found.plan,
            question_id=question_id if action == "ask" else None,
            submission_id=found.submission.id if found.submission else None,
        )
        return Applied(receipt, handle.run.session_id, handle.run.id)

    return record_in(tx, command, command.digest, AssigneeReceipt, work)


def note_answer(
    tx: Tx, assignee: Assignee, ticket_id: str, question_id: str, text: str, by: str | None
) -> None:
    """An answer given to the run's wait, rather than to the ticket, is not on the ticket yet."""
    handle = Handle(tx, assignee, ticket_id, "user")
    found = rules.admitted_assignment(handle.ticket, assignee)
    if any(q.id == question_id and q.answer is None for q in found.questions):
        handle.write(rules.with_answer(handle.ticket, question_id, text), "answer", by)


def conclude(tx: Tx, draft: Draft) -> None:
    """No parent waits for an assignment, so its ticket judges its package as it ends."""
    run, orders = draft.run, orders_of(draft.run)
    assert orders is not None and orders.ticket_id is not None
    delegate_runs.hand_back(tx, draft)
    found = tickets.find(tx, orders.ticket_id)
    if found is None:  # Its supervisor's session was erased.
        return
    board = tickets.lock_board(tx, run.owner, found.ticket.session, "runtime")
    ticket = board.get(orders.ticket_id)
    if ticket.assignment and ticket.assignment.run_id == run.id:
        verdict, _ = delegate_runs.record_verdict(tx, run.id)
        ended = rules.conclude(ticket, verdict)
        board.put(ended, "end", ended.reason if ended.status == "blocked" else None)
        save(tx, run.owner, board)


def _submission(tx: Tx, assignment: Assignment, request: Submit) -> Submission:
    own = {artifact.id for artifact in artifacts.of_runs(tx, [assignment.run_id])}
    if foreign := [id for id in request.artifacts if id not in own]:
        raise InvalidCommand(f"artifacts: {foreign[0]} is not an artifact of this run.")
    return Submission(
        id=derived_id(assignment.run_id, "submission"),
        summary=request.summary,
        evidence=tuple(request.evidence),
        artifacts=tuple(request.artifacts),
    )
