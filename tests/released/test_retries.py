"""A released worker would give a retry's calls new keys, so it must leave the run alone."""

import pytest

from onceward.models.tables.engine import RUNS
from tests.released.test_mixed_fleet import APP, released_worker, rows
from tests.support.cluster import key
from tests.support.waiting import until

pytestmark = pytest.mark.long


def test_a_released_worker_leaves_a_retry_and_goes_on_with_a_fork(release, cluster):
    client = cluster.client
    released_worker(release, cluster)
    first = cluster.run("asks", "paid", session="s")
    client.stop(first.id, key=key())
    cluster.ended(first.id)
    retry = client.retry(first.id, key=key()).run_id
    until(lambda: rows(cluster, RUNS.select().where(RUNS.c.lacking.is_not(None))))
    assert (client.get(retry).status, client.events(retry)[-1].type) == ("queued", "run/retried")

    ours = cluster.worker(APP)
    client.approve(retry, client.wait(retry, 60).waits[0].id, key=key())
    assert (cluster.ended(retry).status, cluster.world.count("paid")) == ("completed", 1)
    ours.stop()

    client.fork("s", session="t", key=key())
    assert cluster.run("once", "next", session="t").status == "completed"
    with release.client(cluster) as theirs:
        assert [it["kind"] for it in theirs.runs(session="t")] == ["turn", "fork", "fork"]
        assert [it["role"] for it in theirs.transcript("t")].count("user") == 2
