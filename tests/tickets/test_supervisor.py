"""A supervisor agent's part, through its built-in tools."""

from onceward import Agent
from onceward.core.ticket_commands import Create
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import settle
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


def test_where_the_contract_says_so_only_the_user_accepts(rig):
    def as_the_user(request):
        operation = respond(request).arguments["operations"][0]
        return [update(operation), update(operation | {"principal": "user"})]

    terms = TERMS | {"user_must_accept": True}
    run_id = supervise(rig, boss_of(coder(), starting(terms=terms), WAIT, as_the_user))
    assert codes(rig, run_id)[2:] == ["user_required", "invalid_arguments"]
    (ticket,) = rig.client.tickets.list("s", status="submitted")
    assert Desk(rig).accept(ticket).status == "accepted"


def test_a_supervisor_cannot_undo_what_the_user_decided(rig):
    desk = Desk(rig)
    theirs, closed = desk.apply(Create("a", contract()), Create("b", contract())).ids.values()
    desk.tickets.cancel(closed, key=key())
    strict = {"op": "create", "ref": "w", "contract": TERMS | {"user_must_accept": True}}
    attempts = [
        update(strict, {"op": "revise", "ticket": "w", "contract": TERMS}),
        update({"op": "revise", "ticket": theirs, "contract": TERMS}),
        update({"op": "reopen", "ticket": closed}),
    ]
    assert codes(rig, supervise(rig, boss_of(coder(), attempts))) == ["user_required"] * 3


def test_a_supervisor_keeps_to_its_session_its_agents_and_their_limits(rig):
    elsewhere = Desk(rig).apply(Create("w", contract()), session="other").ids["w"]
    attempts = [
        Call("read_tickets", tickets=[elsewhere]),
        update({"op": "cancel", "ticket": elsewhere}),
        starting(agent="admin"),
        starting(terms=TERMS | {"tools": ["shell"]}),
        starting(limits={"steps": 10_000}),
    ]
    run_id = supervise(rig, boss_of(coder(), attempts))
    assert codes(rig, run_id) == ["not_found"] * 2 + ["invalid_command"] * 3
    assert (rig.client.tickets.list("s"), len(rig.client.runs())) == ([], 1)


def test_work_outlives_the_turn_that_started_it(rig):
    run_id = supervise(rig, boss_of(coder(), starting()))
    (ticket,) = rig.client.tickets.list("s")
    assert (ticket.status, ticket.assignment.parent_id) == ("submitted", run_id)


def test_stopping_a_waiting_supervisor_stops_its_workers(rig):
    boss = boss_of(coder(), starting(), WAIT)
    run = rig.run(boss, session="s")
    assert run.waits[0].kind == "tickets"
    rig.stop(run.id)
    settle(rig, rig.node(boss))
    assert [run.status for run in rig.client.runs()] == ["cancelled"] * 2
    assert rig.client.tickets.list("s")[0].status == "blocked"


def test_a_supervisor_that_names_tickets_waits_for_those_alone(rig):
    desk = Desk(rig)
    named, other = desk.start(), desk.start()
    boss = boss_of(coder(), Call("wait_for_tickets", tickets=[named.id]))
    run_id = rig.run(boss, session="s").id
    for ticket, status in ((other, "waiting"), (named, "completed")):
        desk.node.execute(ticket.assignment.run_id)
        assert rig.resume(boss, run_id).status == status
