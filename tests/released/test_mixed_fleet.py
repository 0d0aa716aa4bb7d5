"""The released workers and clients run beside this version's, on a database that it migrated."""

import signal
import time

import pytest
import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from onceward.core.engine import needs
from onceward.models.engine.notes import NOTES
from onceward.models.tables.engine import RUNS
from tests.fleet.test_takeover import SEVERAL_SURVEYS, busy, finish_once
from tests.released.test_stored_data import kept_in
from tests.support.cluster import key
from tests.support.waiting import until

pytestmark = pytest.mark.long

APP, STRICTER = "tests.released.app:fleet", "tests.released.app:stricter"


def released_worker(release, cluster, app=APP):
    worker = release.worker(cluster, app)
    assert cluster.world.entries("code")[-1].startswith(str(release.folder))
    return worker


def rows(cluster, query):
    return cluster.client._scope.backend.read(lambda tx: tx.execute(query).all())


def test_each_version_goes_on_with_the_sessions_and_runs_of_the_other(release, cluster):
    ours = cluster.client
    with release.client(cluster) as theirs:
        worker = released_worker(release, cluster)
        assert cluster.run("once", "1", session="chat").status == "completed"
        paused_by_them = cluster.run("asks", "theirs")
        worker.stop()

        worker = cluster.worker(APP)
        for text in "234":
            receipt = theirs.submit("once", text, session="chat", key=text)
            assert theirs.wait(receipt["run_id"], timeout=60)["status"] == "completed"
        assert ours.submit("once", "4", session="chat", key="4").run_id == receipt["run_id"]
        theirs.approve(paused_by_them.id, paused_by_them.waits[0].id, key=key())
        assert cluster.ended(paused_by_them.id).status == "completed"
        paused_by_us = cluster.run("asks", "ours")
        held = cluster.run("once", "held", metadata={"raises": True, "untraceable": True})
        assert (paused_by_us.status, held.status) == ("waiting", "reconciling")
        worker.stop()

        released_worker(release, cluster)
        ours.approve(paused_by_us.id, paused_by_us.waits[0].id, key=key())
        theirs.resolve(held.id, held.held[0].id, "done", key=key())
        last = cluster.submit("once", "5", session="chat")
        for run_id in (paused_by_us.id, held.id, last):
            assert cluster.ended(run_id).status == "completed"
        assert {cluster.world.count(it) for it in (*"12345", "theirs", "ours", "held")} == {1}
        # A released worker leaves the new columns as they were, which must not go unnoticed.
        assert ours.usage().requests == 2 * len(ours.runs()) == 16


def test_the_released_client_reads_streams_and_erases_what_this_version_wrote(release, cluster):
    ours = cluster.client
    cluster.worker(APP)
    with release.client(cluster) as theirs:
        for text in "123":
            run_id = cluster.submit("once", text, session="chat", metadata={"times": 100_000})
            streamed = theirs.stream(run_id, timeout=60)
            assert [it["type"] for it in streamed if it["type"] != "text/delta"] == cluster.types(
                run_id
            )
        noted = cluster.run("once", "raises", session="chat", metadata={"raises": True})
        assert noted.status == "completed"
        assert "history/window" in cluster.types(noted.id)
        assert rows(cluster, NOTES.select())
        assert rows(cluster, sa.select(RUNS.c.id).where(RUNS.c.usage_checksum.is_not(None)))

        calls = [("runs",), ("transcript", "chat")]
        calls += [(method, run.id) for run in ours.runs() for method in ("get", "events")]
        for method, *arguments in calls:
            seen = getattr(theirs, method)(*arguments)
            whole = to_jsonable_python(getattr(ours, method)(*arguments))
            assert seen and kept_in(seen, whole) == seen

        assert theirs.erase_session("chat")["runs"] == 4
        assert (ours.runs(), rows(cluster, NOTES.select())) == ([], [])


def test_each_version_takes_over_from_the_other_and_repeats_nothing(release, cluster):
    theirs = released_worker(release, cluster)
    run_ids = busy(cluster, "theirs", 5)
    ours = cluster.worker(APP)
    time.sleep(SEVERAL_SURVEYS)  # It holds no subscription, and is not taken for dead.
    assert not any(cluster.data(run_id, "run/takeover") for run_id in run_ids)
    theirs.kill()
    assert finish_once(cluster, "theirs", run_ids) == 5
    assert "has died" not in ours.output()

    run_ids = busy(cluster, "ours", 5)
    released_worker(release, cluster)
    ours.kill()
    assert finish_once(cluster, "ours", run_ids) == 5


def test_a_released_worker_leaves_a_run_that_it_would_misread(release, cluster):
    """It would send the call again although a person has denied that."""
    worker, run_id = cluster.worker(APP), cluster.submit("resends")
    assert worker.wait(60) == -signal.SIGKILL
    worker = cluster.worker(STRICTER)
    (approval,) = cluster.client.wait(run_id, timeout=60).waits
    worker.stop()

    released_worker(release, cluster, STRICTER)
    cluster.client.deny(run_id, approval.id, key=key())
    journal = cluster.types(run_id)
    lacking = sa.select(RUNS.c.lacking).where(RUNS.c.lacking.is_not(None))
    assert needs.LATE_APPROVAL in until(lambda: rows(cluster, lacking))[0].lacking
    assert cluster.types(run_id) == journal

    cluster.worker(STRICTER)
    assert cluster.ended(run_id).status == "completed"
    assert cluster.world.count("resend") == 1
