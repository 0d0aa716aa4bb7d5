"""A supervisor agent's part, through its built-in tools."""

import json

from onceward import Agent
from onceward.core.tickets.commands import Create
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import echo, settle
from tests.delegates.test_launching import dump
from tests.support.cluster import key
from tests.tickets.desk import (
    ASK,
    SUBMIT,
    TERMS,
    WAIT,
    Desk,
    coder,
    contract,
    respond,
    starting,
    update,
)


def boss_of(worker, *replies):
    return Agent("boss", model=ScriptedModel([*replies, "done"]), supervises=[worker])


def supervise(rig, boss, session="s"):
    run_id = rig.submit(boss, session=session)
    settle(rig, rig.node(boss))
    return run_id


def codes(rig, run_id):
    return [result.code for result in rig.data(run_id, "tool/result")]


def test_a_supervisor_starts_answers_and_accepts_work(rig):
    plan = Call("update_work_plan", steps=[{"title": "My own step"}])
    boss = boss_of(coder(plan, ASK, SUBMIT), starting(), WAIT, respond, WAIT, respond)
    run = rig.client.get(supervise(rig, boss))
    (ticket,) = rig.client.tickets.list("s")
    assert (run.text, ticket.status, ticket.closed_by) == ("done", "accepted", "supervisor")
    assert (ticket.assignment.questions[0].answer, run.usage.descendants.requests) == ("main", 3)
    assert "My own step" not in str(rig.client.events(run.id))


def test_a_supervisor_can_read_the_artifacts_of_a_submission(any_rig):
    def submit(request):
        stored = echo(request).split()[6].rstrip(":")
        return Call("submit_work", summary="Dumped.", evidence=["The dump."], artifacts=[stored])

    def review(request):
        assert "read_artifact" in [schema.name for schema in request.tools]
        (stored,) = json.loads(echo(request))[0]["submission"]["artifacts"]
        return Call("read_artifact", artifact_id=stored)

    worker = coder(Call("dump"), submit, tools=[dump])
    boss = boss_of(worker, starting(terms=TERMS | {"tools": ["dump"]}), WAIT, review, echo)
    assert any_rig.client.get(supervise(any_rig, boss)).text.startswith("[Bytes 0 to 999 of 1000]")


def test_where_the_contract_says_so_only_the_user_accepts(any_rig):
    def as_the_user(request):
        operation = respond(request).arguments["operations"][0]
        return [update(operation), update(operation | {"principal": "user"})]

    terms = TERMS | {"user_must_accept": True}
    run_id = supervise(any_rig, boss_of(coder(), starting(terms=terms), WAIT, as_the_user))
    assert codes(any_rig, run_id)[2:] == ["user_required", "invalid_arguments"]
    (ticket,) = any_rig.client.tickets.list("s", status="submitted")
    assert Desk(any_rig).accept(ticket).status == "accepted"


def test_a_supervisor_cannot_undo_what_the_user_decided(any_rig):
    desk = Desk(any_rig)
    theirs, closed = desk.apply(Create("a", contract()), Create("b", contract())).ids.values()
    desk.tickets.cancel(closed, key=key())
    strict = {"op": "create", "ref": "w", "contract": TERMS | {"user_must_accept": True}}
    attempts = [
        update(strict, {"op": "revise", "ticket": "w", "contract": TERMS}),
        update({"op": "revise", "ticket": theirs, "contract": TERMS}),
        update({"op": "reopen", "ticket": closed}),
    ]
    assert codes(any_rig, supervise(any_rig, boss_of(coder(), attempts))) == ["user_required"] * 3


def test_a_supervisor_keeps_to_its_session_its_agents_and_their_limits(any_rig):
    elsewhere = Desk(any_rig).apply(Create("w", contract()), session="other").ids["w"]
    attempts = [
        Call("read_tickets", tickets=[elsewhere]),
        update({"op": "cancel", "ticket": elsewhere}),
        starting(agent="admin"),
        starting(terms=TERMS | {"tools": ["shell"]}),
        starting(limits={"steps": 10_000}),
    ]
    run_id = supervise(any_rig, boss_of(coder(), attempts))
    assert codes(any_rig, run_id) == ["not_found"] * 2 + ["invalid_command"] * 3
    assert (any_rig.client.tickets.list("s"), len(any_rig.client.runs())) == ([], 1)


def test_work_outlives_the_turn_that_started_it(any_rig):
    run_id = supervise(any_rig, boss_of(coder(), starting()))
    (ticket,) = any_rig.client.tickets.list("s")
    assert (ticket.status, ticket.assignment.parent_id) == ("submitted", run_id)


def test_stopping_a_waiting_supervisor_stops_its_workers(any_rig):
    boss = boss_of(coder(), starting(), WAIT)
    run = any_rig.run(boss, session="s")
    assert run.waits[0].kind == "tickets"
    any_rig.stop(run.id)
    settle(any_rig, any_rig.node(boss))
    assert [run.status for run in any_rig.client.runs()] == ["cancelled"] * 2
    assert any_rig.client.tickets.list("s")[0].status == "blocked"


def test_a_supervisor_that_names_tickets_waits_for_those_alone(rig):
    desk = Desk(rig)
    named, other = desk.start(), desk.start()
    boss = boss_of(coder(), Call("wait_for_tickets", tickets=[named.id]))
    run_id = rig.run(boss, session="s").id
    for ticket, status in ((other, "waiting"), (named, "completed")):
        desk.node.execute(ticket.assignment.run_id)
        assert rig.resume(boss, run_id).status == status
