"""How an assignment is admitted, what its worker is given, and how it ends."""

import json

import sqlalchemy as sa

from onceward import Agent, Context, Limits, tool
from onceward.core.tickets.commands import Create, Ready, Start
from onceward.core.tickets.views import PACKET_BYTES, Contract, WorkPlan
from onceward.models.tables.engine import EVENTS, RUNS
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import alter
from tests.support.cluster import key
from tests.tickets.desk import ASK, SUBMIT, Desk, coder, contract, refused

PLAN = Call("update_work_plan", steps=[{"title": "Look"}])


@tool
def edit(ctx: Context) -> str:
    return f"{ctx.metadata['ticket']['workspace']} for {ctx.metadata['shop']}"


@tool
def publish() -> str:
    raise AssertionError("the contract does not list it")


def test_the_worker_starts_with_one_packet_and_none_of_the_sessions_history(any_rig):
    agent = coder(planning=True, supervises=[Agent("other", model="m")])
    desk = Desk(any_rig, agent)
    any_rig.run(Agent("chat", model=ScriptedModel(["secret"])), "private", session="s")
    ticket = desk.start(constraints=["No new packages."])
    assert (ticket.assignment.status, agent.model.requests) == ("pending", [])
    assert any_rig.types(ticket.assignment.run_id) == ["session/created", "turn/start"]
    desk.work(ticket)
    (request,) = agent.model.requests
    (packet,) = request.messages
    assert json.loads(packet.text)["contract"]["constraints"] == ["No new packages."]
    offered = {schema.name for schema in request.tools}
    assert offered == {"read_work_plan", "update_work_plan", "ask_question", "submit_work"}


def test_a_caller_can_supply_no_auto_run_plan_or_principal(any_rig):
    desk = Desk(any_rig)
    ticket_id = desk.apply(Create("w", contract()), Ready("w")).ids["w"]
    for field in ("auto_run", "plan", "dispatch_key", "principal"):
        start = {"op": "start", "ticket": ticket_id, "agent": "coder", field: True}
        assert field in refused("invalid_command", desk.apply, start).message
    assert any_rig.client.runs() == []


def test_a_new_assignment_does_not_inherit_the_last_ones_plan(any_rig):
    desk = Desk(any_rig, coder(PLAN, SUBMIT))
    ticket = desk.work(desk.start())
    assert ticket.assignment.plan.revision == 1
    desk.tickets.reject(ticket.id, submission=ticket.submission, reason="Again.", key=key())
    assert desk.apply(Start(ticket.id, agent="coder")).tickets[0].assignment.plan == WorkPlan()


def test_admission_needs_the_dispatch_key(rig):
    agent = coder()
    desk = Desk(rig, agent)
    ticket = desk.start()
    alter(rig, RUNS.c.spec, ticket.assignment.run_id, ticket.assignment.dispatch_key, "guessed")
    assert (desk.work(ticket).status, agent.model.requests) == ("blocked", [])
    assert rig.client.get(ticket.assignment.run_id).error.code == "dispatch_key_mismatch"


def test_admission_refuses_altered_constraints_or_tools_though_the_revisions_match(any_rig):
    agent = coder(tools=[edit, publish])
    desk = Desk(any_rig, agent)
    for column, old, new in ((EVENTS.c.data, "Never", "Always"), (RUNS.c.spec, "edit", "publish")):
        ticket = desk.start(constraints=["Never push."], tools=["edit"])
        alter(any_rig, column, ticket.assignment.run_id, old, new)
        assert (desk.work(ticket).status, agent.model.requests) == ("blocked", [])
        assert any_rig.client.get(ticket.assignment.run_id).error.code == "spec_hash_mismatch"


def test_a_packet_is_at_most_its_limit(any_rig):
    desk = Desk(any_rig)

    def start(objective):
        batch = Create("w", Contract("t", objective)), Ready("w"), Start("w", agent="coder")
        return any_rig.client.delegates.get(desk.apply(*batch).runs["w"]).launch.seed_size

    room = PACKET_BYTES - start("x") + 1
    assert start("x" * room) == PACKET_BYTES
    refused("packet_too_large", start, "x" * (room + 1))
    refused("input_too_large", desk.apply, Create("w", Contract("t", "x" * PACKET_BYTES)))
    assert len(desk.tickets.list("s")) == 2


def test_a_worker_woken_before_its_assignment_commits_gets_it_next_time(rig):
    desk, engine = Desk(rig), sa.create_engine(rig.backend.database.url)
    batch = Create("w", contract()), Ready("w"), Start("w", agent="coder")
    with engine.begin() as connection:
        made = desk.apply(*batch, transaction=connection)
        assert desk.node.execute(made.runs["w"]) == "skipped"
    engine.dispose()
    assert desk.node.execute(made.runs["w"]) == "completed"


def test_the_worker_can_call_only_its_contracts_tools(any_rig):
    desk = Desk(any_rig, coder([Call("publish"), Call("edit")], SUBMIT, tools=[edit, publish]))
    start = Start("w", agent="coder", workspace="repo-7")
    made = desk.apply(
        Create("w", contract(tools=["edit"])), Ready("w"), start, metadata={"shop": "Oslo"}
    )
    denied, edited, _ = desk.results(desk.work(made.ids["w"]))
    assert (denied.code, edited.content) == ("unknown_tool", "repo-7 for Oslo")


def test_an_agents_own_read_artifact_needs_a_place_in_the_contract(any_rig):
    @tool(recovery="read_only")
    def read_artifact(artifact_id: str) -> str:
        return "the application's secret"

    desk = Desk(
        any_rig, coder(Call("read_artifact", artifact_id=key()), SUBMIT, tools=[read_artifact])
    )
    assert desk.results(desk.work(desk.start()))[0].code == "not_found"
    granted = desk.work(desk.start(tools=["read_artifact"]))
    assert desk.results(granted)[0].content == "the application's secret"


def test_a_contracts_tool_that_the_agent_lacks_is_shown_on_the_run(any_rig):
    desk = Desk(any_rig)
    assignment = desk.work(desk.start(tools=["edti"])).assignment
    assert assignment.status == "pending"
    assert "edti" in any_rig.client.get(assignment.run_id).waits[0].data["reason"]


def test_a_worker_that_answers_in_words_is_reminded_once(any_rig):
    reminded = Desk(any_rig, coder("Done.", SUBMIT))
    assert reminded.work(reminded.start()).status == "submitted"
    deaf = Desk(any_rig, coder("Done.", "Really."))
    ticket = deaf.work(deaf.start())
    assert (ticket.status, ticket.reason.split(":")[0]) == ("blocked", "no_submission")


def test_a_submission_needs_evidence_and_only_the_runs_own_artifacts(any_rig):
    bare = Call("submit_work", summary="Trust me.", evidence=[])
    foreign = Call("submit_work", summary="See.", evidence=["It"], artifacts=[key()])
    desk = Desk(any_rig, coder(bare, foreign, SUBMIT))
    ticket = desk.work(desk.start())
    assert [it.code for it in desk.results(ticket)] == [
        "invalid_arguments",
        "invalid_command",
        None,
    ]
    assert ticket.submission.evidence == ("The tests pass.",)


def test_a_limit_a_deadline_or_a_stop_blocks_the_ticket_with_its_code(rig):
    desk = Desk(rig, coder(PLAN, ASK))
    terms = {"a": {"limits": Limits(steps=1)}, "b": {"deadline": 600}, "c": {}}
    made = desk.apply(
        *(Create(ref, contract()) for ref in terms),
        *map(Ready, terms),
        *(Start(ref, agent="coder", **terms[ref]) for ref in terms),
    )
    desk.work(made.ids["a"])
    rig.stop(made.runs["c"])
    rig.advance(600)
    desk.work(made.ids["a"])
    codes = [it.reason.split(":")[0] for it in desk.tickets.list("s", status="blocked")]
    assert codes == ["step_limit", "child_deadline_exceeded", "child_cancelled"]
