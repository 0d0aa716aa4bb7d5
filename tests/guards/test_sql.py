"""Guards in SQL whose removal no other test is sure to notice."""

from contextlib import closing, contextmanager

import psycopg
import pytest
import sqlalchemy as sa

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Admission
from onceward.models.db.database import Database
from onceward.models.engine import commits, runs, workers
from onceward.models.tables.engine import RUNS
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting


@pytest.fixture
def postgres_rig(postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        yield rig


@contextmanager
def locking(url, table):
    with psycopg.connect(url) as connection:
        connection.execute(f"SELECT FROM {table} FOR UPDATE")
        yield connection


def test_a_commit_raises_the_version_and_is_refused_if_another_has(rig):
    """The rival adds no event here, so the journal's key cannot stand in for the version."""
    run_id, shortcuts = rig.crash(acting(Act()), "after dispatch"), rig.node().runtime.shortcuts

    def admitting():
        draft = rig.backend.read(lambda tx: runs.load(tx, run_id))
        draft.add(ev.ModelRequested("1", 2, 1, "m"))
        draft.changes.admissions.append(Admission("1", 2, "m", "retry", 1, 1))
        return draft

    def written(draft):
        if rig.backend.database.postgresql:
            return shortcuts.write("boundary", draft) is not None
        try:
            rig.backend.commit("boundary", lambda tx: commits.write(tx, draft))
        except commits.Stale:
            return False
        return True

    stale = admitting()
    rig.write(RUNS.update().values(version=RUNS.c.version + 1))
    assert not written(stale)
    current = admitting()
    version = current.run.version
    assert written(current)
    assert rig.rows(sa.select(RUNS.c.version)) == [(version + 1,)]


def test_a_run_that_waits_for_its_session_to_end_has_not_locked_itself(postgres_rig, postgres_url):
    rig, act = postgres_rig, Act(gated=True)
    ending = rig.in_background(rig.node(acting(act)).execute, rig.submit("a"))
    act.started()
    with locking(postgres_url, "onceward_sessions") as connection:
        act.gate.set()
        until(lambda: rig.rows(sa.text("SELECT 1 FROM pg_locks WHERE NOT granted")))
        free = connection.execute("SELECT id FROM onceward_runs FOR UPDATE SKIP LOCKED").fetchall()
    assert (len(free), ending.result(60)) == (1, "completed")


def test_a_renewal_skips_a_locked_run_and_does_not_report_it_lost(postgres_rig, postgres_url):
    rig = postgres_rig
    rig.crash(acting(Act()), "after dispatch")
    rig.advance(LEASE)
    claims = dict(rig.rows(sa.select(RUNS.c.id, RUNS.c.claim)))

    def renew(tx):
        tx.execute(sa.text("SET LOCAL lock_timeout = 100"))
        return workers.renew(tx, claims, LEASE)

    with locking(postgres_url, "onceward_runs"):
        assert rig.backend.commit("heartbeat", renew) == []


def test_no_setting_is_left_on_a_poolers_connection(databases, postgres_url):
    url = databases.pooler().url_of(postgres_url)
    with psycopg.connect(url, autocommit=True) as neighbour, closing(Database(url)) as database:
        query = "SELECT pg_backend_pid(), current_setting('statement_timeout')"
        before = neighbour.execute(query).fetchone()
        (pid, _), _ = database.transact("test", lambda tx: tx.execute(sa.text(query)).one())
        assert pid == before[0], "the two must share a connection to the server"
        assert neighbour.execute(query).fetchone() == before
