"""The released version leaves workflows and timers alone, and can still list and erase them."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.released.test_mixed_fleet import released_worker
from tests.support.cluster import key
from tests.support.waiting import until

pytestmark = pytest.mark.long

HERE = "tests.released.new_app:fleet"


def test_a_released_worker_starts_no_turn_before_its_time(release, cluster):
    released_worker(release, cluster)
    due = datetime.now(UTC) + timedelta(seconds=8)
    later = cluster.submit("once", "later", session="chat", at=due)
    with release.client(cluster) as theirs:
        while datetime.now(UTC) < due:
            assert cluster.run("once", "now", session="chat").status == "completed"
        assert (theirs.get(later)["status"], cluster.world.count("later")) == ("waiting", 0)
        assert "later" not in str(theirs.transcript("chat"))
    cluster.worker(HERE)
    assert cluster.ended(later).text == "Did later"
    assert cluster.client.runs(session="chat")[0].id == later


def test_a_released_worker_leaves_a_workflows_runs_and_its_client_reads_them(release, cluster):
    released_worker(release, cluster)
    ours = cluster.worker(HERE)
    flows = cluster.client.workflows
    run_id, stopped = (flows.start("asking", key=key()).run_id for _ in range(2))
    for each in (run_id, stopped):
        until(lambda it=each: [wait.kind for wait in cluster.client.get(it).waits] == ["event"])
        flows.send(each, "unread", key=key())
    ours.stop()
    with release.client(cluster) as theirs:
        kinds = {run["kind"] for run in theirs.runs()}
        assert kinds == {"workflow", "workflow_turn"}
        assert [it["type"] for it in theirs.events(run_id)] == cluster.types(run_id)
        theirs.stop(stopped, key=key())
        flows.send(run_id, "go", key=key())
        cluster.worker(HERE)
        assert cluster.ended(run_id).output == "Did child"
        assert cluster.ended(stopped).status == "cancelled"
        assert (theirs.erase_owner()["runs"], cluster.world.count("child")) == (4, 2)


def test_a_released_worker_takes_no_run_past_its_gate_and_serves_any_priority(release, cluster):
    ours = cluster.worker("tests.released.new_app:gated")
    run_id = cluster.submit("once", "gated")
    until(lambda: [wait.kind for wait in cluster.client.get(run_id).waits] == ["gate"])
    ours.stop()
    released_worker(release, cluster)
    assert cluster.run("once", "plain", priority="low").status == "completed"
    with release.client(cluster) as theirs:
        assert theirs.get(run_id)["status"] == "waiting"
    cluster.worker("tests.released.new_app:gated")
    assert cluster.ended(run_id).text == "Did gated"
    assert len({it.epoch for it in cluster.data(run_id, "model/request")}) == 2


@pytest.mark.parametrize("paused_by", ["released", "ours"])
def test_a_released_worker_never_makes_a_call_that_a_person_changed(release, cluster, paused_by):
    first = released_worker(release, cluster) if paused_by == "released" else cluster.worker(HERE)
    run = cluster.run("asks", "unchanged")
    if paused_by == "ours":
        first.stop()
        released_worker(release, cluster)
    (name,) = [k for k, v in run.waits[0].data["arguments"].items() if v == "unchanged"]
    cluster.client.approve(run.id, run.waits[0].id, arguments={name: "changed"}, key=key())
    until(lambda: [wait.kind for wait in cluster.client.get(run.id).waits] == ["worker"])
    cluster.worker(HERE)
    assert cluster.ended(run.id).status == "completed"
    assert (cluster.world.count("unchanged"), bool(cluster.world.count("changed"))) == (0, True)
