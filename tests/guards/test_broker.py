"""Guards of the consumer whose removal no other test is sure to notice."""

import re
import tomllib
from importlib.metadata import version
from types import SimpleNamespace

import celery
import pytest
import redis
from celery.exceptions import Reject
from packaging.requirements import Requirement

from onceward import Unavailable
from onceward.adapters.broker.fetched_commands import FETCHED
from onceward.adapters.broker.queues import COMMANDS
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.tasks.celery_tasks import Tasks
from onceward.tasks.task_messages import read_message
from tests.broker.harness import Worker, publish, send_command
from tests.broker.test_consumer import envelope
from tests.guards.entries import ROOT
from tests.support.waiting import until


def test_redis_keeps_a_command_while_it_is_handled_and_no_wake_up(redis_url, tmp_path):
    with Worker(tmp_path, redis_url) as worker, redis.Redis.from_url(redis_url) as server:
        publish(redis_url, TurnWakeUp("block", "a"))
        send_command(redis_url, {"do": "block"})
        worker.expect("turn", "block")
        worker.expect("command", "turn", {"do": "block"})
        kept = {key.decode(): server.llen(key) for key in server.scan_iter(_type="list")}
        assert kept == {FETCHED: 1}
        worker.unblock("block")
        until(lambda: not server.exists(FETCHED))


def test_a_command_that_meets_an_outage_is_requeued_after_a_pause():
    def record(action, command):
        raise Unavailable("away")

    pauses, message = [], read_message(envelope(b'[[], {"command": {}}, {}]').encode())
    with celery.Celery(set_as_current=False) as app:
        tasks = Tasks(app, SimpleNamespace(record=record), SimpleNamespace(wait=pauses.append))
        with pytest.raises(Reject) as rejected:
            tasks.run(COMMANDS, message)
    assert rejected.value.requeue
    assert sum(pauses) > 0


def test_a_worker_that_holds_messages_fetches_again_after_redis_restarts(own_redis, tmp_path):
    with Worker(tmp_path, own_redis.url) as worker:
        publish(own_redis.url, TurnWakeUp("block", "a"))
        worker.expect("turn", "block")
        own_redis.kill()
        own_redis.start()
        publish(own_redis.url, TurnWakeUp("after", "a"))
        worker.expect("turn", "after")


def test_only_one_package_reaches_into_kombus_transports():
    reaches = re.compile(r"kombu(\.| import .*)(transport|pidbox|connection)\b")
    folders = {
        path.resolve().parent
        for top in ("onceward", "models", "tasks", "workers")
        for path in (ROOT / top).rglob("*.py")
        if reaches.search(path.read_text())
    }
    assert folders == {(ROOT / "onceward/adapters/broker/channel").resolve()}


def test_the_next_minor_release_of_kombu_is_not_installed_untried():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (kombu,) = (it for it in map(Requirement, declared) if it.name == "kombu")
    major, minor = map(int, version("kombu").split(".")[:2])
    assert f"{major}.{minor + 1}" not in kombu.specifier
