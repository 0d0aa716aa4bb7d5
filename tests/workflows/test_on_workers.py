"""The example, on real workers that are killed."""

import runpy
from uuid import uuid4

import pytest
from celery import Celery

from tests.support.cluster import ROOT, Cluster
from tests.support.waiting import until

EXAMPLE = "examples/fulfilment.py"


def test_the_example_plays_its_story(capsys, monkeypatch):
    monkeypatch.setenv("SHOP_FOLDER", "")
    runpy.run_path(str(ROOT / EXAMPLE), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == [
        "A worker died: True",
        "Order 7: delivered",
        "Order 8: never shipped, and refunded",
        "  charged 1250 for order 7",
        "  charged 1250 for order 8",
        "  emailed 'How was it?'",
        "  refunded 1250 for order 8",
    ]


@pytest.mark.first_on("postgresql")
def test_an_order_sent_by_celery_alone_survives_a_kill_at_each_stage(
    database_url, redis_url, tmp_path
):
    ledger, run_id = tmp_path / "ledger", str(uuid4())
    env = {"SHOP_FOLDER": str(tmp_path)}

    def send(action, **fields):
        command = {"schema_version": 1, "action": action, "owner": "alice", "key": action}
        kwargs = {"command": command | {"run_id": run_id} | fields}
        celery.send_task(f"onceward.{action}", queue="onceward.commands", kwargs=kwargs)

    def lines():
        return [it.split()[1] for it in ledger.read_text().splitlines()] if ledger.exists() else []

    def waits():
        return [wait.kind for wait in cluster.client.get(run_id).waits]

    with (
        Cluster(database_url, redis_url, tmp_path, lease=2, env=env) as cluster,
        Celery(broker=redis_url, set_as_current=False) as celery,
    ):
        send("workflow", workflow="fulfil", arguments={"order": "7", "follow_up_after": 2})
        send("event", name="shipped", value={"parcel": "P-1"})
        for stage in (lines, lambda: waits() == ["sleep"], lambda: "emailed" in lines()):
            worker = cluster.worker(EXAMPLE)
            until(stage)
            worker.kill()
        cluster.worker(EXAMPLE)
        assert cluster.ended(run_id).output == "delivered"
        assert lines() == ["charged", "emailed"]
        assert cluster.data(run_id, "run/takeover")
