import re

import pytest
import sqlalchemy as sa

from onceward import Agent, OncewardError
from onceward.models.db.columns import now
from onceward.models.db.database import Database
from onceward.models.engine import fairness, workers
from onceward.models.engine.workers import Presence
from onceward.models.reads import fleet_counts
from onceward.models.tables.engine import RUNS
from onceward.service import broker_commands
from onceward.testing import ScriptedModel
from onceward.workers.monitoring.exporter import FleetMetrics
from onceward.workers.monitoring.metrics import WorkerMetrics
from tests.ops.shop import agent, charge, refund, send
from tests.ops.support import Samples
from tests.support.cluster import key


def scrape(rig):
    return Samples.of(FleetMetrics(rig.backend.database))


def backlog(rig):
    samples = scrape(rig)
    return samples("backlog_runs", agent="shop"), samples("backlog_age_seconds", agent="shop")


def about(seconds):
    """The clock is moved by thousands of seconds, so a slow machine changes nothing."""
    return pytest.approx(seconds, abs=200)


def test_the_backlog_is_the_runs_that_could_start_since_they_could(rig):
    first, _ = (rig.submit("shop", session="chat") for _ in range(2))
    rig.advance(5000)
    rig.submit("shop")
    assert backlog(rig) == (2, about(5000))
    assert scrape(rig)("open_runs", agent="shop", status="queued") == 3

    rig.resume(agent(), first)
    rig.advance(1000)
    assert backlog(rig) == (2, about(1000))


def test_an_answered_wait_and_a_lost_worker_are_backlog_too(rig):
    run = rig.run(agent(refund))
    rig.advance(5000)
    samples = scrape(rig)
    assert samples("waits", kind="approval") == 1
    assert samples("wait_age_seconds", kind="approval") == about(5000)
    assert backlog(rig) == (0, 0)

    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.advance(1000)
    assert backlog(rig) == (1, about(1000))
    assert scrape(rig)("waits", kind="approval") is None

    rig.crash_at(rig.node(agent(refund)), run.id, "before dispatch refund")
    rig.write(RUNS.update().values(lease_until=now(600)))
    assert backlog(rig) == (0, 0)
    rig.advance(2600)
    assert backlog(rig) == (1, about(2000))


def test_a_hold_is_as_old_as_the_hold_and_not_as_its_run(rig):
    shop = agent(send, send)
    run_id = rig.crash(shop, "after dispatch send")
    run = rig.resume(shop, run_id, after=5000)
    rig.advance(3000)
    assert scrape(rig)("hold_age_seconds", agent="shop") == about(3000)

    rig.client.resolve(run_id, run.held[0].id, "done", result="sent", key=key())
    assert scrape(rig)("held_runs", agent="shop") == 0
    assert backlog(rig) == (1, about(0))

    rig.crash_at(rig.node(shop), run_id, "after dispatch send")
    rig.resume(shop, run_id, after=5000)
    rig.advance(1000)
    samples = scrape(rig)
    assert samples("held_runs", agent="shop") == 1
    assert samples("hold_age_seconds", agent="shop") == about(1000)


def test_owed_chores_and_recent_refusals_are_counted(rig):
    rig.stop(rig.submit("shop"))
    with pytest.raises(OncewardError):
        broker_commands.take_in(rig.backend, "turn", {})
    assert scrape(rig)("recent_refusals", code="invalid_command") == 1
    rig.advance(1000)
    samples = scrape(rig)
    assert (samples("chores", kind="stop"), samples("chores", kind="spill")) == (1, 0)
    assert samples("chore_age_seconds", kind="stop") == about(1000)
    assert samples("recent_refusals", code="invalid_command") is None


def test_parked_runs_and_runs_that_lack_tools_are_counted_apart(rig):
    run = rig.run(agent(refund))
    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.resume(Agent("shop", model=ScriptedModel(["Done."])), run.id)
    rig.submit("shop")
    rig.backend.commit("test", lambda tx: fairness.park(tx, "alice"))
    samples = scrape(rig)
    assert samples("lacking_runs", agent="shop") == 1
    assert samples("parked_runs", agent="shop") == 1
    assert samples("backlog_runs", agent="shop") == 1


def test_only_live_serving_workers_count_as_capacity(rig):
    for name, state, seconds in [
        ("a", "serving", 600),
        ("b", "draining", 600),
        ("c", "serving", -1),
    ]:
        presence = Presence(name=name, agents=["shop", name], slots=8, busy=3, state=state)
        rig.backend.commit("test", lambda tx, p=presence, s=seconds: workers.announce(tx, p, s))
    samples = scrape(rig)
    assert (samples("slots"), samples("slots_busy")) == (8, 3)
    assert (samples("workers", state="serving"), samples("workers", state="draining")) == (1, 1)
    assert [samples("agent_workers", agent=name) for name in ("shop", "b", "c")] == [1, 0, 0]


def test_a_worker_counts_takeovers_replays_and_stop_latency(rig):
    shop, metrics = agent(charge), WorkerMetrics(["shop"])
    node = rig.node(shop)
    node.runtime.observe(metrics)
    crashed, stopped = rig.crash(shop, "after dispatch charge"), rig.submit(shop)
    rig.stop(stopped)
    rig.advance(1000)
    node.execute(crashed)
    rig.do_chores(node)

    samples = Samples.of(metrics)
    assert samples("takeovers_total", agent="shop") == 1
    assert samples("unknown_effects_total", agent="shop", cause="worker_lost") == 1
    assert samples("replays_total", agent="shop", kind="tool") == 1
    assert samples("replays_total", agent="shop", kind="model") == 0
    assert samples("attempt_seconds_count", kind="tool", name="charge") == 1
    for status in ("completed", "cancelled"):
        assert samples("runs_ended_total", agent="shop", status=status) == 1
    assert samples("stop_latency_seconds_count", agent="shop") == 1
    assert samples("stop_latency_seconds_sum", agent="shop") == about(1000)


def test_without_its_database_the_exporter_reports_no_counts(tmp_path):
    metrics = FleetMetrics(Database(f"sqlite:///{tmp_path}/absent.db"))
    assert [(it.name, it.value) for it in Samples.of(metrics).all] == [("onceward_database_up", 0)]
    assert "onceward migrate" in metrics.problems()[0]


def test_a_scrape_scans_neither_finished_runs_nor_journals(rig):
    rig.run(agent())
    rig.submit("shop")
    postgresql = rig.backend.database.postgresql
    [row] = rig.rows(sa.select(RUNS).where(RUNS.c.status == "completed"))
    copies = [row._asdict() | {"id": key(), "session_id": key()} for _ in range(3000)]
    rig.backend.commit("test", lambda tx: tx.execute(RUNS.insert(), copies))
    rig.write(sa.text("ANALYZE onceward_runs"))
    plan = []

    def explain(connection, cursor, statement, parameters, *_):
        prefix = "EXPLAIN " if postgresql else "EXPLAIN QUERY PLAN "
        plan.extend(line[-1] for line in cursor.execute(prefix + statement, parameters).fetchall())

    def take(tx):
        sa.event.listen(tx.connection, "before_cursor_execute", explain)
        return fleet_counts.take(tx)

    assert rig.backend.read(take).backlog["shop"].count == 1
    scan = r"Seq Scan on onceward_(runs|events)|SCAN (onceward_runs|onceward_events|before|other)"
    assert [line for line in plan if re.search(scan, line) and "runs_open" not in line] == []
    assert any("onceward_runs_open" in line for line in plan)
