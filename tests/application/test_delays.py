"""Time that is no fault of a hook's is not held against it."""

import os
import signal
import threading

import pytest

from onceward import Agent, Fleet, tool
from onceward.models.db.columns import now
from onceward.models.tables.engine import CHORES
from onceward.tasks.engine import notifications
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import Cluster
from tests.support.world import World


def freeze_once():
    World().record("asked")
    if World().count("asked") == 1:
        os.kill(os.getpid(), signal.SIGSTOP)
        threading.Event().wait(10)
    return False


@tool(approval=freeze_once, timeout=2)
def pay() -> str:
    return "paid"


fleet = Fleet([Agent("bank", model=ScriptedModel([Call(pay), "done"]), tools=[pay])])
quiet = Agent("quiet", model=ScriptedModel(["done"]))


def test_a_predicate_whose_worker_was_frozen_is_asked_again(sqlite_url, redis_url, tmp_path):
    with Cluster(sqlite_url, redis_url, tmp_path) as cluster:
        worker, run_id = cluster.worker(f"{__name__}:fleet"), cluster.submit("bank")
        cluster.world.wait_for("asked")
        threading.Event().wait(3)  # The length of the freeze is the input.
        worker.thaw()
        assert (cluster.ended(run_id).text, cluster.world.count("asked")) == ("done", 2)


def due_in(rig):
    ((wake_at, current),) = rig.rows(CHORES.select().with_only_columns(CHORES.c.wake_at, now()))
    return (wake_at - current).total_seconds()


def test_a_notifications_back_off_grows_with_its_tries_and_not_its_age(rig):
    node = rig.node(quiet, on_event=lambda event: 1 / 0)
    node.execute(rig.submit(quiet))
    rig.advance(3600)
    delays = []
    for _ in range(9):
        with pytest.raises(ZeroDivisionError):
            rig.do_chores(node)
        delays.append(round(due_in(rig) / 5) * 5)
    assert delays == [5, 20, 45, 80, 125, 180, 245, 300, 300]


def test_a_notification_that_finds_no_room_is_not_put_further_back_each_time(any_rig, monkeypatch):
    node = any_rig.node(quiet, on_event=lambda event: None)
    node.execute(any_rig.submit(quiet))
    with monkeypatch.context() as patch:
        patch.setattr(node.runtime.notifier._share, "take", lambda name: None)
        for _ in range(5):
            assert any_rig.do_chores(node) == [notifications.NO_ROOM]
    assert due_in(any_rig) <= 5
    assert any_rig.do_chores(node) == ["delivered"]
