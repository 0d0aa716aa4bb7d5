from datetime import timedelta

import pytest
import sqlalchemy as sa

from onceward import Grant, Reopen
from onceward.models.cleanup import retention
from onceward.models.tables.engine import RUNS
from onceward.models.turns import cooldowns
from onceward.service.cleanup import retention as collecting
from onceward.service.cleanup.retention import Collector
from tests.data.parts import (
    DAY,
    TALKER,
    accept,
    contents,
    files_with,
    fill_owner,
    import_turns,
    office,
    propose,
    run_ids,
    start_ticket,
)
from tests.delegates.family import Family, helper, lead_of, settle
from tests.scripts.phone import Phone
from tests.support.cluster import key
from tests.tickets.desk import refused
from tests.turns.parts import LEASE, Act, acting, agent_of


def gc(rig, after=31 * DAY):
    """Let time pass and collect. A dry run must change nothing, and foretell the result."""
    rig.advance(after)
    before = contents(rig)
    foretold = Collector(rig.backend, timedelta(days=30), dry_run=True).collect()
    assert contents(rig) == before
    result = Collector(rig.backend, timedelta(days=30)).collect()
    assert (result.removed, result.kept_runs) == (foretold.removed, foretold.kept_runs)
    return result.removed


def test_once_all_is_old_only_tombstones_remain(store, rig):
    fill_owner(rig, office(rig), rig.client, "SECRET")
    rig.backend.commit("test", lambda tx: cooldowns.extend(tx, "model", 1))
    tables = set(contents(rig))
    assert gc(rig, after=29 * DAY).runs == 0
    assert set(contents(rig)) == tables
    removed = gc(rig, after=2 * DAY)
    assert (removed.runs, removed.plans, removed.tickets, removed.refusals) == (9, 2, 2, 2)
    assert set(contents(rig)) == {"onceward_commands", "onceward_schedules"}
    assert {command.owner for command in contents(rig)["onceward_commands"]} == {None}
    assert files_with(store, "SECRET") == []
    refused("erased", rig.client.submit, "lead", "SECRET", key="SECRET-1")


def test_a_session_is_cut_from_its_old_end_and_goes_on(rig):
    agent = agent_of("Hello.")
    rig.run(agent, "old", session="s")
    rig.advance(31 * DAY)
    receipt = rig.client.submit("a", "recent", session="s", key="k")
    rig.resume(agent, receipt.run_id)
    assert gc(rig, after=0).runs == 1
    assert rig.client.submit("a", "recent", session="s", key="k") == receipt
    assert rig.run(agent, "new", session="s").status == "completed"
    assert [it.text for it in agent.model.requests[-1].messages] == ["recent", "Hello.", "new"]


def test_a_run_that_ended_lately_keeps_the_older_ones_behind_it(rig):
    slow, stopped = rig.submit(TALKER, session="s"), rig.submit(TALKER, session="s")
    rig.stop(stopped)
    rig.do_chores(rig.node(TALKER))
    rig.resume(TALKER, slow, after=31 * DAY)
    assert gc(rig, after=0).runs == 0
    assert gc(rig).runs == 2


def test_a_held_run_and_the_history_that_it_reads_are_kept(rig):
    agent = acting(Act())
    rig.run(TALKER, session="s")
    held = rig.crash(agent, "after dispatch act", session="s")
    assert rig.resume(agent, held, after=LEASE).status == "reconciling"
    rig.submit(TALKER)
    needed = run_ids(rig)
    rig.run(TALKER)
    assert (gc(rig).runs, run_ids(rig)) == (1, needed)


def test_a_child_stays_as_long_as_its_parent(rig):
    family = Family(rig, lead_of(helper())).run_child()
    assert gc(rig).runs == 0
    assert "the answer" in family.finish().parent.text
    assert gc(rig, after=0).runs == 0
    assert gc(rig).runs == 2


def test_an_open_ticket_keeps_its_assignment_and_a_closed_one_is_kept_for_the_full_age(rig):
    ticket_id = start_ticket(rig.client, "s")
    settle(rig, office(rig))
    assert gc(rig).runs == 0
    accept(rig.client, ticket_id)
    assert gc(rig, after=0).tickets == 0
    assert gc(rig).tickets == 1


def test_a_ticket_whose_assignment_is_gone_cannot_be_reopened(any_rig):
    rig = any_rig
    ticket_id = start_ticket(rig.client, "s")
    settle(rig, office(rig))
    rig.advance(31 * DAY)
    accept(rig.client, ticket_id)
    assert gc(rig, after=0).runs == 1
    refused("unknown_effect", rig.client.tickets.apply, [Reopen(ticket_id)], session="s", key=key())


def test_a_plan_that_can_go_on_keeps_its_session(rig):
    plans = rig.client.plans
    rig.run(TALKER, session="s")
    plan = propose(rig.client, "s")
    assert gc(rig).runs == 0
    plans.approve(plan.proposal.id, revision=plan.revision, key=key(), grant=Grant(agent="talker"))
    settle(rig, office(rig))
    plan = plans.get("talker", session="s")
    assert (plan.execution.status, gc(rig).runs) == ("interrupted", 0)
    plans.cancel(plan.execution.id, revision=plan.revision, key=key())
    assert (gc(rig).plans, run_ids(rig)) == (1, set())


def test_a_script_is_kept_while_it_could_resume_and_then_goes_whole(any_rig):
    rig, phone = any_rig, Phone(any_rig)
    lost = phone.lost_at("checkpoint", 1)
    ambiguous = phone.lost_at("receipt", 2)
    assert (lost.resumable, ambiguous.obstacle.code) == (True, "ambiguous")
    assert gc(rig).runs == 0
    assert phone.resume(lost.script_id).status == "completed"
    assert gc(rig, after=0).runs == 0
    assert (gc(rig).runs, run_ids(rig)) == (2, {ambiguous.run_id})


def test_a_run_is_kept_until_on_event_has_heard_of_its_end(any_rig):
    rig, heard = any_rig, []
    node = rig.node(TALKER, on_event=heard.append)
    node.execute(rig.submit(TALKER))
    assert gc(rig).runs == 0
    rig.do_chores(node)
    assert (len(heard), gc(rig, after=0).runs) == (1, 1)


@pytest.mark.parametrize("same_instant", [False, True])
def test_batches_are_bounded_and_get_past_what_is_kept(rig, monkeypatch, same_instant):
    for module in (retention, collecting):
        monkeypatch.setattr(module, "BATCH", 4)
    for _ in range(5):
        rig.submit(TALKER)
    for number, turns in enumerate([9, 1, 2, 4, 1]):
        import_turns(rig.client, f"s{number}", turns)
    if same_instant:
        rig.write(RUNS.update().values(created_at=rig.rows(sa.select(RUNS.c.created_at))[0][0]))
    rig.advance(DAY)
    assert Collector(rig.backend, timedelta(hours=1), dry_run=True).collect().removed.runs == 17
    batches = []
    result = Collector(rig.backend, timedelta(hours=1)).collect(batches.append)
    assert (sum(batches), result.kept_runs, len(run_ids(rig))) == (17, 5, 5)
    assert max(batches) <= 4


def test_no_statement_scans_a_table_that_grows_with_runs(store, sqlite_rig):
    rig, plans = sqlite_rig, set()
    fill_owner(rig, office(rig), rig.client, "x")
    rig.advance(31 * DAY)
    fill_owner(rig, office(rig), rig.client, "y")

    def explain(connection, cursor, statement, parameters, context, many):
        if statement.startswith(("SELECT", "UPDATE", "DELETE")):
            rows = cursor.connection.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
            plans.update(row[3] for row in rows)

    sa.event.listen(sa.Engine, "before_cursor_execute", explain)
    try:
        assert Collector(rig.backend, timedelta(days=30)).collect().removed.runs
        assert rig.client.erase_session("y chat").runs
        assert rig.client.erase_owner().runs
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", explain)
    scanned = {plan.split()[1] for plan in plans if plan.startswith("SCAN onceward_")}
    assert any(plan.startswith("SEARCH onceward_runs") for plan in plans)
    assert scanned <= {
        f"onceward_{name}"
        for name in ("areas", "cooldowns", "early_stops", "gates", "plans", "tickets")
    }
