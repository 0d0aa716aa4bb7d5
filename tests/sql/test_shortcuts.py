"""The one-statement commits on PostgreSQL: they match the general way, and they use indexes."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import sqlalchemy as sa

from onceward import Agent, tool
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db import batching
from onceward.models.db.batching import Batcher
from onceward.models.engine import shortcuts, sweeps
from onceward.models.tables.engine import ADMISSIONS, EVENTS, RUNS, SESSIONS
from onceward.testing import Call, ScriptedModel
from tests.support.rig import Rig
from tests.support.waiting import until


@tool
def nothing() -> str:
    return 'a "quoted"\nline, NUL \0, a \\n and 😀'


AGENT = Agent("a", model=ScriptedModel([Call(nothing), Call(nothing), "done"]), tools=[nothing])
UNALIKE = {"id", "run_id", "session_id", "session", "name", "claim", "worker", "active_seconds"}
UNALIKE |= {"effect_key"}


@pytest.fixture
def rig(postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        yield rig


def stored(rig, run_id):
    """Every row of a run, without what has to differ between runs."""
    session = sa.select(RUNS.c.session_id).where(RUNS.c.id == run_id).scalar_subquery()
    queries = [
        sa.select(RUNS).where(RUNS.c.id == run_id),
        sa.select(SESSIONS).where(SESSIONS.c.id == session),
        sa.select(EVENTS).where(EVENTS.c.run_id == run_id, EVENTS.c.seq > 1).order_by("seq"),
        sa.select(ADMISSIONS).where(ADMISSIONS.c.run_id == run_id).order_by("effect"),
    ]
    return [
        {k: hasattr(v, "tzinfo") or v for k, v in row._mapping.items() if k not in UNALIKE}
        for query in queries
        for row in rig.rows(query)
    ]


def test_a_standard_turn_is_six_statements_that_store_what_transactions_would(rig):
    quick, slow = rig.node(AGENT), rig.node(AGENT)
    quick.execute(rig.submit(AGENT))  # A process's first request also stores its tools' schemas.
    quick.runtime.backend.database.transact = None
    commits = []
    quick.runtime.backend.database.probe = commits.append
    slow.runtime.shortcuts.write = slow.runtime.shortcuts.read_new = lambda *_: None
    by_statements, by_transactions = rig.submit(AGENT), rig.submit(AGENT, if_busy="reject")
    assert quick.execute(by_statements) == slow.execute(by_transactions) == "completed"
    assert sum(point.startswith("after commit") for point in commits) == 6
    assert stored(rig, by_statements) == stored(rig, by_transactions)


def test_a_locked_run_delays_no_other_run_of_its_worker(rig, postgres_url):
    node, locked, free = rig.node(AGENT), rig.submit(AGENT), rig.submit(AGENT)
    with psycopg.connect(postgres_url) as other:
        other.execute("SELECT FROM onceward_runs WHERE id = %s FOR UPDATE", [locked])
        blocked = rig.in_background(node.execute, locked)
        until(lambda: other.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        assert node.execute(free) == "completed"
    assert blocked.result(60) == "completed"


def test_copies_of_a_message_in_one_batch_execute_each_run_once(rig):
    node, run_ids = rig.node(AGENT), [rig.submit(AGENT) for _ in range(10)]
    copies = [rig.in_background(node.execute, run_id) for run_id in run_ids for _ in range(4)]
    assert [copy.result(60) for copy in copies].count("completed") == 10
    assert all(rig.types(run_id).count("tool/admitted") == 2 for run_id in run_ids)


def scans(plan):
    found = [(plan["Node Type"], plan["Relation Name"])] if "Relation Name" in plan else []
    return found + [scan for child in plan.get("Plans", []) for scan in scans(child)]


def whole_table_scans(url, statement, *values):
    """In the plan that a connection keeps, made while the tables are still empty."""
    with psycopg.connect(url, cursor_factory=psycopg.ClientCursor) as connection:
        connection.execute("SET plan_cache_mode = force_generic_plan")
        connection.execute(f"PREPARE hot AS {statement}")
        arguments = "(%s)" if values else ""
        explained = connection.execute(f"EXPLAIN (FORMAT JSON) EXECUTE hot{arguments}", values)
        found = scans(explained.fetchone()[0][0]["Plan"])
    assert found
    return [table for kind, table in found if kind == "Seq Scan"]


def test_the_hot_statements_reach_every_row_by_index(postgres_url):
    for write in (shortcuts.WRITE, shortcuts.WRITE_MORE):
        assert whole_table_scans(postgres_url, write.replace("%(batch)s", "$1"), "[]") == []
    assert whole_table_scans(postgres_url, shortcuts.READ_NEW.replace("%(ids)s", "$1"), "") == []


def test_the_sweepers_survey_reads_no_finished_run(rig, postgres_url):
    rig.run(AGENT)
    names = ", ".join(c.name for c in RUNS.c if c.name not in ("id", "session_id"))
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        connection.execute(
            f"INSERT INTO onceward_runs (id, session_id, {names}) SELECT gen_random_uuid(), "
            f"gen_random_uuid(), {names} FROM onceward_runs, generate_series(1, 5000)"
        )
        connection.execute("ANALYZE onceward_runs")
    options = {"compile_kwargs": {"literal_binds": True}}
    survey = sweeps.Survey(["a"])._query.compile(
        sa.create_engine("postgresql+psycopg://"), **options
    )
    assert "onceward_runs" not in whole_table_scans(postgres_url, str(survey))


def test_callers_that_arrive_during_a_batch_share_the_next_and_its_error(monkeypatch):
    monkeypatch.setattr(batching, "PATIENCE_SECONDS", 60)
    batches, release = [], threading.Event()

    def serve(items):
        batches.append(list(items))
        release.wait()
        if "bad" in items:
            raise OSError
        return [item.upper() for item in items]

    batcher = Batcher(serve)
    with ThreadPoolExecutor(3) as threads:
        first = threads.submit(batcher, "a")
        until(lambda: batches)
        later = [threads.submit(batcher, item) for item in ("b", "bad")]
        until(lambda: len(batcher._queue) == 2)
        release.set()
    assert first.result() == "A"
    assert [type(future.exception()) for future in later] == [OSError, OSError]
    assert (len(batches), batcher("c")) == (2, "C")


def test_a_standard_turn_leaves_nothing_for_the_garbage_collector(rig):
    """Collecting cycles is a large share of a busy worker's CPU."""
    node = rig.node(AGENT)
    node.execute(rig.submit(AGENT))
    run_id = rig.submit(AGENT)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        assert node.execute(run_id) == "completed"
        gc.collect()
        kinds = {type(it).__name__ for it in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert kinds.isdisjoint({"Execution", "Draft", "ToolAttempt", "ModelAttempt", "Call"})


@pytest.mark.parametrize("hooked", [False, True])
def test_queued_turns_and_their_notifications_need_no_transaction(rig, hooked, monkeypatch):
    heard = []
    node = rig.node(AGENT, on_event=heard.append if hooked else None)
    node.execute(rig.submit(AGENT))  # The first turn stores the tools' definitions.
    rig.do_chores(node), heard.clear()
    run_ids, published = [rig.submit(AGENT, session="s") for _ in range(3)], []
    monkeypatch.setattr(node.runtime.backend.database, "transact", None)
    monkeypatch.setattr(node.runtime.backend.broker, "publish", published.extend)
    assert [node.execute(it) for it in run_ids] == ["completed"] * 3
    assert [it.run_id for it in published if isinstance(it, TurnWakeUp)] == run_ids[1:]
    assert rig.do_chores(node) == ["delivered"] * 3 * hooked and rig.do_chores(node) == []
    told = [(it.run_id, it.type, it.session, it.data.text) for it in heard]
    assert told == [(it, "turn/end", "s", "done") for it in run_ids] * hooked
