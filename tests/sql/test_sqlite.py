"""SQLite as the protocol needs it: durable, with one writer, and the heartbeat first in line."""

import sqlite3
import sys
import threading
from contextlib import closing

import pytest
import sqlalchemy as sa

from onceward.workers.heartbeat import Heartbeat
from tests.support.waiting import until


def pragma(rig, name):
    return rig.rows(sa.text(f"PRAGMA {name}"))[0][0]


def test_commits_are_logged_ahead_and_fully_synced_and_wait_for_other_processes(sqlite_rig):
    assert (pragma(sqlite_rig, "journal_mode"), pragma(sqlite_rig, "synchronous")) == ("wal", 2)
    assert pragma(sqlite_rig, "busy_timeout") >= 10_000


def test_a_transaction_has_the_write_lock_before_it_reads_anything(sqlite_rig):
    def write_from_elsewhere(_):
        with closing(sqlite3.connect(sqlite_rig.backend.database.path, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")

    with pytest.raises(sqlite3.OperationalError, match="locked"):
        sqlite_rig.backend.commit("test", write_from_elsewhere)


def test_the_heartbeat_overtakes_the_writers_that_are_queueing(sqlite_rig):
    rig, order, threads = sqlite_rig, [], []
    runtime = rig.node().runtime
    runtime.backend.database.probe = lambda point: "before" in point and order.append(point)

    def queue(work, *arguments):
        thread = threading.Thread(target=work, args=arguments)
        threads.append(thread)
        thread.start()
        until(lambda: sys._current_frames()[thread.ident].f_code.co_name == "_queue")

    def first(_):
        for _ in range(8):
            queue(runtime.backend.commit, "ordinary", lambda _: None)
        queue(Heartbeat(runtime, None).beat)

    runtime.backend.commit("first", first)
    for thread in threads:
        thread.join(60)
    assert order.index("before commit heartbeat") <= 2
