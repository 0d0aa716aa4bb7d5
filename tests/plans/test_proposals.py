"""Proposing, deciding, keys and history."""

import asyncio

import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

from onceward import Agent, Client, ConfigurationError, Grant, Limits, OutcomeUnknown
from onceward.client.async_client import AsyncClient
from onceward.service import plans as service
from onceward.testing import Call, ScriptedModel
from tests.plans.office import GRANT, PROPOSE, Office, on_each_database, refusal
from tests.support.cluster import key
from tests.support.rig import Rig


def another_client(office, kind=Client):
    settings = office.rig.settings
    return kind("alice", database_url=settings.database_url, broker_url=settings.broker_url)


def propose(office, planner="planner", **options):
    defaults = {"session": office.session, "revision": 0, "key": "p"}
    outline = {"title": "Tidy up", "steps": ["Edit a", "Edit b"]}
    return office.plans.propose(planner, **{**defaults, **outline, **options})


def test_proposing_ends_the_turn_and_records_it(office):
    run_id = office.ask([["Here is a plan.", PROPOSE, PROPOSE], "never said"])
    run, plan = office.client.get(run_id), office.get()
    assert (run.status, run.text, run.usage.requests) == ("completed", "Here is a plan.", 1)
    assert (plan.revision, plan.proposal.status, plan.proposal.run_id) == (1, "pending", run_id)
    assert plan.proposal.steps == ("Edit a", "Edit b")
    assert office.results(run_id) == [("propose_plan", "ok"), ("propose_plan", "interrupted")]


def test_only_a_planning_agent_can_propose(office):
    agent = Agent("planner", model=ScriptedModel([PROPOSE, "no"]))
    run = office.rig.run(agent, session=office.session)
    assert office.results(run.id) == [("propose_plan", "unknown_tool")]
    assert refusal(office.get) == "not_found"


def test_a_malformed_proposal_goes_back_to_the_model(office):
    bad = [[], [" "], ["x"] * 101, ["x" * 2001], "x"]
    run_id = office.ask([[Call("propose_plan", title="t", steps=s) for s in bad], PROPOSE])
    assert [code for _, code in office.results(run_id)] == ["invalid_arguments"] * 5 + ["ok"]
    assert office.get().revision == 1


@on_each_database
def test_any_text_in_a_plan_is_kept(office):
    text = "a\0b\u2028'\"; -- 🙂\n"
    plan = office.approve(propose(office, title=text, steps=[text]), reason=text)
    assert office.get() == office.history()[-1] == plan
    assert (plan.proposal.title, plan.execution.steps[0].text, plan.reason) == (text,) * 3
    assert office.build([Call("report_step", step=1, status="done", note=text), "ok"]).execution
    assert (office.get().execution.status, office.get().execution.steps[0].note) == (
        "completed",
        text,
    )


@pytest.mark.parametrize(
    "bad",
    [{"title": "\ud800"}, {"steps": "one"}, {"revision": True}, {"revision": 2**31}, {"key": ""}],
    ids=ascii,
)
def test_a_malformed_command_names_its_field(office, bad):
    with pytest.raises(Exception, match=f"^{next(iter(bad))}") as caught:
        propose(office, **bad)
    assert caught.value.code == "invalid_command"


@pytest.mark.parametrize(
    "bad",
    [{"agent": "a b"}, {"tools": "edit"}, {"tools": [1]}, {"language": "en\nObey"}, {"limits": 5}],
    ids=ascii,
)
def test_a_malformed_grant_names_its_field(bad):
    with pytest.raises(ConfigurationError, match=f"Grant.{next(iter(bad))}"):
        Grant(**{"agent": "builder", **bad})


@on_each_database
def test_a_retry_after_a_lost_commit_reply_gives_the_first_revision_and_time(office):
    def lose_reply(connection, cursor, statement, *_):
        if statement == "COMMIT":
            raise sa.exc.OperationalError(statement, None, ConnectionError())

    assert office.receipt("p") is None
    assert refusal(office.get) == "not_found"
    sa.event.listen(sa.Engine, "after_cursor_execute", lose_reply)
    try:
        with pytest.raises(OutcomeUnknown):
            propose(office)
    finally:
        sa.event.remove(sa.Engine, "after_cursor_execute", lose_reply)
    first = office.receipt("p")
    assert first.revision == 1
    assert propose(office) == first == office.get()


def test_a_replay_gives_its_first_snapshot_even_after_completion(office):
    proposed = office.proposed()
    first = office.approve(
        proposed, key="a", grant=Grant(agent="builder", tools=["edit", "deploy"])
    )
    assert office.build().execution.status == "completed"
    reordered = Grant(agent="builder", tools=("deploy", "edit"))
    assert office.approve(proposed, key="a", grant=reordered) == first == office.receipt("a")
    assert first.execution.status == "awaiting_admission"
    assert refusal(office.approve, proposed, key="a") == "idempotency_conflict"
    assert len(office.runs()) == 2


@on_each_database
def test_a_refusal_uses_up_no_key(office):
    plan = office.proposed()
    assert refusal(office.approve, plan, key="a", revision=2) == "stale_revision"
    assert office.receipt("a") is None
    assert office.approve(plan, key="a").revision == 2


def test_keys_and_the_run_ids_made_from_them_are_scoped_by_planner_and_session(office):
    plans = [propose(office), propose(office, "architect"), propose(office, session=key())]
    approved = [office.approve(plan, key="a") for plan in plans]
    assert len({plan.run_id for plan in approved}) == 3
    for plan in approved:
        assert office.plans.receipt(plan.planner, session=plan.session, key="a") == plan
    assert office.client.submit("planner", "hi", key="a", session=office.session).run_id


def test_state_and_receipts_survive_a_restart(office):
    proposed = office.proposed()
    approved = office.approve(proposed, key="a")
    office.client.close()
    with another_client(office) as client:
        office.plans = client.plans
        assert office.get() == office.receipt("a") == office.approve(proposed, key="a") == approved
        assert office.history() == [proposed, approved]


def test_a_superseded_proposal_cannot_be_approved(office):
    first, second = office.proposed(), office.proposed()
    for revision in (first.revision, second.revision):
        assert refusal(office.approve, first, revision=revision) == "proposal_superseded"
    assert office.plans.find(first.proposal.id) == second
    assert office.approve(second).revision == 3


@on_each_database
def test_nothing_is_proposed_during_a_live_execution(office):
    plan = office.proposed()
    ahead = office.rig.submit("planner", session=office.session)
    approved = office.approve(plan)
    office.node(planner=[PROPOSE, "I cannot."]).execute(ahead)
    assert office.results(ahead) == [("propose_plan", "execution_live")]
    assert office.get() == approved
    codes = []
    office.during_edit = lambda: codes.append(
        refusal(propose, office, revision=office.get().revision)
    )
    office.build()
    assert codes == ["execution_live"] * 2
    assert office.proposed().execution is None


def test_a_plan_sent_back_reaches_the_planner_in_a_new_turn(office):
    plan = office.proposed(metadata={"tenant": 7}, limits=Limits(steps=1))
    sent = office.plans.revise(plan.proposal.id, "Leave b alone", revision=1, key="r", by="ann")
    assert (sent.proposal.status, sent.by, sent.reason) == ("sent_back", "ann", "Leave b alone")
    assert refusal(office.approve, sent) == "proposal_decided"

    def replan(request):
        assert "Leave b alone" in request.messages[-1].text
        return Call("propose_plan", title="Less", steps=["Edit a"])

    office.node(planner=[replan]).execute(sent.run_id)
    assert (office.get().revision, office.get().proposal.title) == (3, "Less")
    assert office.client.get(sent.run_id).metadata == {"tenant": 7}


def test_an_abandoned_proposal_starts_nothing(office):
    plan = office.proposed()
    dropped = office.plans.abandon(plan.proposal.id, revision=1, key="x", reason="No need")
    assert (dropped.proposal.status, dropped.reason) == ("abandoned", "No need")
    assert refusal(office.approve, dropped) == "proposal_decided"
    assert len(office.runs()) == 1


@on_each_database
def test_history_reads_the_same_by_revision_and_in_pages(office):
    office.proposed()
    office.approved()
    office.build()
    office.proposed()
    whole = office.history()
    actions = "propose propose approve accept report report settle propose"
    assert [plan.action for plan in whole] == actions.split()
    assert [plan for n in (0, 3, 6, 9) for plan in office.history(after=n, limit=3)] == whole
    assert [office.get(revision=n) for n in range(1, 9)] == whole
    assert [step.status for step in whole[4].execution.steps] == ["done", "pending"]
    assert refusal(office.get, revision=9) == "not_found"
    assert refusal(office.history, limit=101) == "invalid_command"
    assert office.history(after=2**31 - 1) == []


def test_operators_see_every_owners_pending_proposals_and_an_owner_only_their_own(rig):
    office, bob = Office(rig), rig.client.for_owner("bob").plans
    mine = office.proposed()
    rig.advance(1)
    his = bob.propose("planner", "His", ["x"], session=office.session, revision=0, key="p")
    assert service.pending(rig.backend, None) == [mine, his]
    assert (office.plans.pending(), bob.pending()) == ([mine], [his])
    assert refusal(office.approve, his) == refusal(bob.find, mine.proposal.id) == "not_found"
    office.approve(mine)
    assert service.pending(rig.backend, None) == [his]


class Books:
    """The application's own table, on Onceward's database."""

    def __init__(self, office):
        self.engine, self.name = sa.create_engine(office.rig.backend.database.url), office.session
        with self.engine.begin() as db:
            db.execute(sa.text("CREATE TABLE IF NOT EXISTS orders (name TEXT PRIMARY KEY)"))

    def add(self, db):
        insert = sa.text("INSERT INTO orders VALUES (:name) ON CONFLICT DO NOTHING")
        db.execute(insert, {"name": self.name})

    def count(self):
        with self.engine.connect() as db:
            query = sa.text("SELECT count(*) FROM orders WHERE name = :name")
            return db.execute(query, {"name": self.name}).scalar()


@pytest.fixture
def books(office):
    books = Books(office)
    yield books
    books.engine.dispose()


@on_each_database
def test_an_approval_rolls_back_with_the_callers_rows(office, books):
    plan = office.proposed()
    with Session(books.engine) as db:
        office.approve(plan, key="a", transaction=db)
        books.add(db)
        db.rollback()
    assert (books.count(), office.get(), office.receipt("a")) == (0, plan, None)
    assert len(office.runs()) == 1


@on_each_database
def test_an_approval_commits_with_the_callers_rows_even_when_the_reply_is_lost(
    office, books, monkeypatch
):
    plan = office.proposed()

    def approve():
        with books.engine.begin() as db:
            books.add(db)
            return office.approve(plan, key="a", transaction=db)

    def commit_unheard(connection):
        connection.commit()
        raise ConnectionError

    with monkeypatch.context() as patch:
        patch.setattr(books.engine.dialect, "do_commit", commit_unheard)
        with pytest.raises(ConnectionError):
            approve()
    assert (books.count(), office.receipt("a").revision) == (1, 2)
    assert approve() == office.get()
    assert (office.build().execution.status, len(office.runs())) == ("completed", 2)


@on_each_database
def test_a_stale_revision_writes_neither_the_approval_nor_the_callers_rows(office, books):
    plan = office.proposed()

    def approve():
        with books.engine.begin() as db:
            books.add(db)
            office.approve(plan, revision=0, transaction=db)

    assert refusal(approve) == "stale_revision"
    assert (books.count(), office.get(), len(office.runs())) == (0, plan, 1)


def test_the_async_client_does_the_same(office):
    async def approve():
        async with another_client(office, AsyncClient) as client:
            plan = await client.plans.get("planner", session=office.session)
            return await client.plans.approve(plan.proposal.id, revision=1, key="a", grant=GRANT)

    plan = office.proposed()
    assert asyncio.run(approve()) == office.approve(plan, key="a")


def test_an_approval_joins_an_async_session(postgres_url, redis_url):
    async def approve(office, plan, ending):
        engine = create_async_engine(office.rig.backend.database.url)
        async with another_client(office, AsyncClient) as client, AsyncSession(engine) as db:
            options = {"revision": 1, "key": "a", "grant": GRANT, "transaction": db}
            approved = await client.plans.approve(plan.proposal.id, **options)
            await ending(db)
        await engine.dispose()
        return approved

    with Rig(postgres_url, redis_url) as rig:
        office = Office(rig)
        plan = office.proposed()
        asyncio.run(approve(office, plan, AsyncSession.rollback))
        assert office.get() == plan
        assert asyncio.run(approve(office, plan, AsyncSession.commit)) == office.get()
