"""What a user's operations do to tickets."""

import pytest
import sqlalchemy as sa

from onceward import Agent, NotFound, tool
from onceward.core.tickets import batches
from onceward.core.tickets.commands import Accept, Cancel, Create, Ready, Revise, Start
from onceward.core.tickets.views import OPERATIONS_PER_BATCH, Contract
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key
from tests.tickets.desk import ASK, SUBMIT, Desk, coder, contract, refused


def test_a_batch_maps_its_refs_to_ids_and_is_replayed_by_its_key(rig):
    desk = Desk(rig)
    batch = [
        Create("g", contract("Ship"), kind="goal"),
        Create("b", contract("Second"), parent="g", depends_on=["a"]),
        Create("a", contract("First"), parent="g"),
        Ready("a"),
        Start("a", agent="coder"),
    ]
    made = desk.apply(*batch, key="k")
    goal, second, first = desk.tickets.list("s")
    assert made.ids == {"g": goal.id, "b": second.id, "a": first.id}
    assert (second.parent_id, second.depends_on) == (goal.id, (first.id,))
    assert desk.work(first).status == "submitted"
    assert desk.apply(*batch, key="k") == made
    assert [run.id for run in rig.client.runs()] == [made.runs["a"]]


def test_a_ticket_may_name_a_parent_that_its_batch_creates_later(any_rig):
    desk = Desk(any_rig)
    ids = desk.apply(Create("w", contract(), parent="g"), Create("g", contract(), kind="goal")).ids
    assert desk.get(ids["w"]).parent_id == ids["g"]
    refused("dependency_cycle", desk.apply, Create("a", contract(), parent="a"), Cancel("a"))


def test_a_key_tells_apart_operations_that_differ_only_in_kind(any_rig):
    desk = Desk(any_rig)
    ticket_id = desk.apply(Create("w", contract())).ids["w"]
    desk.apply(Ready(ticket_id), key="k")
    refused("idempotency_conflict", desk.apply, Cancel(ticket_id), key="k")


def test_a_batch_commits_whole_or_not_at_all(rig):
    desk, good = Desk(rig), [Create("w", contract()), Ready("w"), Start("w", agent="coder")]
    refused("invalid_transition", desk.apply, *good, Ready("w"), key="k")
    assert (desk.tickets.list("s"), rig.client.runs()) == ([], [])
    assert desk.apply(*good, key="k").tickets[0].status == "active"


def test_a_batch_commits_with_the_callers_transaction(rig):
    desk, engine = Desk(rig), sa.create_engine(rig.backend.database.url)
    with engine.connect() as connection:
        desk.apply(Create("lost", contract("Lost")), transaction=connection)
        connection.rollback()
        desk.apply(Create("kept", contract("Kept")), transaction=connection)
        connection.commit()
    engine.dispose()
    assert [ticket.contract.title for ticket in desk.tickets.list("s")] == ["Kept"]


def test_a_dependency_cycle_is_refused(any_rig):
    desk = Desk(any_rig)
    for batch in (
        [Create("a", contract(), depends_on=["a"])],
        [Create("a", contract(), depends_on=["b"]), Create("b", contract(), depends_on=["a"])],
        [Create("g", contract()), Create("a", contract(), parent="g", depends_on=["g"])],
    ):
        refused("dependency_cycle", desk.apply, *batch)
    ids = desk.apply(Create("a", contract()), Create("b", contract(), depends_on=["a"])).ids
    refused("dependency_cycle", desk.apply, Revise(ids["a"], depends_on=[ids["b"]]))


def test_racing_batches_start_a_ticket_once(rig):
    desk = Desk(rig)
    ticket_id = desk.apply(Create("w", contract()), Ready("w")).ids["w"]
    racers = [rig.in_background(desk.apply, Start(ticket_id, agent="coder")) for _ in range(4)]
    codes = [error.code for racer in racers if (error := racer.exception())]
    assert (codes, len(rig.client.runs())) == (["invalid_transition"] * 3, 1)


def test_work_starts_only_once_its_dependencies_are_accepted(any_rig):
    agent = coder()
    desk = Desk(any_rig, agent)
    first = desk.start()
    ticket_id = desk.apply(Create("w", contract(), depends_on=[first.id]), Ready("w")).ids["w"]
    first = desk.work(first)
    refused("dependency_not_accepted", desk.apply, Start(ticket_id, agent="coder"))
    desk.accept(first)
    desk.apply(Start(ticket_id, agent="coder"))
    assert desk.work(ticket_id).status == "submitted"
    assert '"result": "Fixed."' in agent.model.requests[-1].messages[0].text


def test_a_goal_is_accepted_once_the_work_below_it_is_closed(any_rig):
    desk = Desk(any_rig)
    ids = desk.apply(
        Create("g", contract(), kind="goal"), Ready("g"), Create("w", contract(), parent="g")
    ).ids
    refused("invalid_transition", desk.apply, Start(ids["g"], agent="coder"))
    refused("children_open", desk.apply, Accept(ids["g"]))
    assert desk.apply(Cancel(ids["w"]), Accept(ids["g"])).tickets[1].status == "accepted"
    refused("parent_closed", desk.tickets.reopen, ids["w"], key=key())


def test_cancelling_a_goal_cancels_its_work_and_stops_the_worker(rig):
    desk = Desk(rig, coder(ASK))
    goal = Create("g", contract(), kind="goal")
    made = desk.apply(
        goal, Create("w", contract(), parent="g"), Ready("w"), Start("w", agent="coder")
    )
    assert desk.work(made.ids["w"]).question
    desk.tickets.cancel(made.ids["g"], key=key())
    refused("assignment_running", desk.tickets.reopen, made.ids["w"], key=key())
    work = desk.work(made.ids["w"])
    assert (work.status, work.question, work.assignment.status) == ("cancelled", None, "ended")
    assert rig.client.get(made.runs["w"]).status == "cancelled"


def test_a_stale_submission_is_never_accepted(any_rig):
    agent = coder()
    desk = Desk(any_rig, agent)
    first = desk.work(desk.start())
    desk.tickets.reject(first.id, submission=first.submission.id, reason="Add a test.", key=key())
    refused("stale_submission", desk.accept, first)
    desk.apply(Start(first.id, agent="coder"))
    second = desk.work(first)
    assert '"feedback": "Add a test."' in agent.model.requests[-1].messages[0].text
    refused("stale_submission", desk.accept, first)
    refused("invalid_command", desk.tickets.accept, first.id, key=key())
    assert desk.accept(second).status == "accepted"
    desk.tickets.reopen(first.id, key=key())
    refused("stale_submission", desk.accept, second)


@tool
def deploy() -> str:
    raise ConnectionError


def test_work_with_an_unknown_effect_is_not_reopened_until_that_is_settled(any_rig):
    desk = Desk(any_rig, coder(Call("deploy"), tools=[deploy]))
    ticket = desk.work(desk.start(tools=["deploy"]))
    refused("unknown_effect", desk.tickets.accept, ticket.id, submission="any", key=key())
    desk.tickets.cancel(ticket.id, key=key())
    run = any_rig.client.get(desk.work(ticket).assignment.run_id)
    refused("unknown_effect", desk.tickets.reopen, ticket.id, key=key())
    any_rig.client.resolve(run.id, run.held[0].id, "done", key=key())
    assert desk.tickets.reopen(desk.work(ticket).id, key=key()).status == "ready"


def test_an_abandoned_effect_even_of_a_delegate_keeps_work_from_being_accepted(any_rig):
    inner = Agent("inner", model=ScriptedModel([Call("deploy"), "unsure"]), tools=[deploy])
    desk = Desk(any_rig, coder(Call("inner", task="deploy"), SUBMIT, tools=[inner.as_delegate()]))
    ticket = desk.work(desk.start(tools=["inner"]))
    (run,) = any_rig.client.runs(status="reconciling")
    any_rig.client.resolve(run.id, run.held[0].id, "abandon", key=key())
    ticket = desk.work(ticket)
    refused("unknown_effect", desk.accept, ticket)
    desk.tickets.reject(ticket.id, submission=ticket.submission.id, reason="Again.", key=key())
    refused("unknown_effect", desk.apply, Start(ticket.id, agent="coder"))


def test_the_history_says_who_did_what(any_rig):
    desk = Desk(any_rig)
    ticket = desk.work(desk.start())
    desk.tickets.accept(ticket.id, submission=ticket.submission.id, key="k", by="ada", reason="Ok")
    history = desk.tickets.history(ticket.id)
    assert [f"{it.principal} {it.action}" for it in history] == [
        "user create",
        "user ready",
        "user start",
        "runtime admit",
        "runtime run",
        "worker submit",
        "runtime end",
        "user accept",
    ]
    assert (history[-1].revision, history[-1].by, history[-1].reason) == (8, "ada", "Ok")


def test_a_revision_needs_the_ticket_as_it_was_read_and_at_rest(any_rig):
    desk = Desk(any_rig)
    ticket_id = desk.apply(Create("w", contract())).ids["w"]
    desk.apply(Revise(ticket_id, contract("Better"), revision=1))
    refused("stale_revision", desk.apply, Revise(ticket_id, contract("Worse"), revision=1))
    refused("invalid_transition", desk.apply, Revise(desk.start().id, contract("Late")))
    assert desk.get(ticket_id).contract.title == "Better"


def test_any_text_is_kept_in_a_contract(rig):
    desk, odd = Desk(rig), "a\0b\u2028\U0001f9fe"
    ticket = desk.work(desk.start(title=odd, constraints=[odd]))
    assert (ticket.status, ticket.contract.constraints) == ("submitted", (odd,))


def test_a_malformed_batch_is_refused_by_name(any_rig, monkeypatch):
    desk, create = Desk(any_rig), Create("w", contract())
    for batch, code, problem in (
        ([], "invalid_command", "at least 1"),
        ([create] * (OPERATIONS_PER_BATCH + 1), "invalid_command", "at most 100"),
        ([create, create], "invalid_command", "the ref 'w'"),
        ([Create("w", Contract(" ", "x"))], "invalid_command", "title: is empty"),
        ([Create("w", Contract("x", "\ud800"))], "invalid_command", "objective"),
        ([Create("w", contract(tools="edit"))], "invalid_command", "tools"),
        ([Create("w", contract(), kind="epic")], "invalid_command", "kind"),
        ([Create("w", contract(), depends_on=[key()])], "not_found", "no ticket"),
        ([Ready("typo")], "not_found", "'typo'"),
        (["ready"], "invalid_command", "operations.0"),
    ):
        assert problem in refused(code, desk.apply, *batch).message
    monkeypatch.setattr(batches, "TICKETS_PER_SESSION", 1)
    refused("too_many_tickets", desk.apply, create, Create("v", contract()))


def test_tickets_are_apart_by_owner_and_by_session(rig):
    desk, theirs = Desk(rig), rig.client.for_owner("bob").tickets
    ticket = desk.start()
    for act in (
        lambda: theirs.get(ticket.id),
        lambda: theirs.history(ticket.id),
        lambda: theirs.accept(ticket.id, key="k"),
        lambda: theirs.reject(ticket.id, submission="x", reason="x", key="k"),
        lambda: theirs.cancel(ticket.id, key="k"),
        lambda: theirs.reopen(ticket.id, key="k"),
        lambda: theirs.answer(ticket.id, "w1", "x", key="k"),
        lambda: theirs.apply([Cancel(ticket.id)], session="s", key="k"),
        lambda: desk.apply(Cancel(ticket.id), session="other"),
    ):
        with pytest.raises(NotFound):
            act()
    assert (theirs.list("s"), desk.tickets.list("s", status="active")) == ([], [ticket])
