import signal
from contextlib import closing

import redis

from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.fetched_commands import FETCHED
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from tests.broker.harness import Worker, publish, send_command
from tests.support.waiting import until


def test_a_worker_outlives_redis_being_absent_killed_and_frozen(own_redis, tmp_path):
    url = own_redis.url
    own_redis.kill()
    with Worker(tmp_path, url) as worker:
        until(lambda: "is failing" in worker.output())
        assert worker.calls() == []
        own_redis.start()
        worker.expect("consuming", True)

        publish(url, TurnWakeUp("block-1", "a"), TurnWakeUp("block-1", "a"))
        send_command(url, {"do": "block-1"})
        worker.expect("turn", "block-1", times=2)
        worker.expect("command", "turn", {"do": "block-1"})
        own_redis.kill()
        worker.expect("consuming", False)
        own_redis.start()
        worker.expect("consuming", True, times=2)
        publish(url, TurnWakeUp("after-kill", "a"), ChoreWakeUp("stop", "after-kill"))
        worker.expect("stop", "after-kill", "")
        assert not worker.turns("after-kill"), "the slots were still taken"

        own_redis.process.freeze()
        worker.expect("consuming", False, times=2)
        own_redis.process.thaw()
        worker.expect("consuming", True, times=3)
        worker.unblock("block-1")
        send_command(url, {"after": "freeze"})
        worker.expect("turn", "after-kill")
        worker.expect("command", "turn", {"after": "freeze"})
        assert worker.calls().count(("ready",)) == 1

        own_redis.kill()
        worker.send_signal(signal.SIGTERM)
        assert worker.wait(60) == 0


def test_a_command_survives_a_worker_that_dies_before_reading_it(redis_url, tmp_path):
    with redis.Redis.from_url(redis_url) as server:
        with Worker(tmp_path / "1", redis_url) as doomed:
            doomed.expect("ready")
            db = redis_url.rpartition("/")[2]

            def frozen_while_fetching():
                doomed.thaw()
                until(lambda: fetching(server, db))
                doomed.freeze()
                send_command(redis_url, {"n": 1})
                return server.llen(FETCHED)

            until(frozen_while_fetching)
        with Worker(tmp_path / "2", redis_url, redeliver=1) as heir:
            heir.expect("command", "turn", {"n": 1})
            until(lambda: not server.exists(FETCHED))


def fetching(server, db):
    return any((it["cmd"], it["db"]) == ("blmove", db) for it in server.client_list())


def test_a_drain_waits_for_tasks_and_leaves_handed_back_runs_to_others(redis_url, tmp_path):
    with Worker(tmp_path, redis_url) as worker, closing(Broker(redis_url)) as broker:
        publish(redis_url, TurnWakeUp("hand-back", "a"), ChoreWakeUp("spill", "block"))
        worker.expect("turn", "hand-back")
        worker.expect("spill", "block", "")
        worker.send_signal(signal.SIGTERM)
        worker.expect("drain")
        send_command(redis_url, {"too": "late"})
        until(lambda: broker.depth("a", urgent=True) == 1)
        assert worker.running
        worker.unblock("block")
        assert worker.wait(60) == 0
        assert broker.depth("a", urgent=True) == 1
        assert not worker.turns("handed-back")
        assert "Traceback" not in worker.output()
    with redis.Redis.from_url(redis_url) as server:
        assert (server.llen("onceward.commands"), server.llen(FETCHED)) == (1, 0)


def test_a_folder_serves_as_broker_and_a_second_interrupt_exits_at_once(tmp_path):
    url = f"filesystem://{tmp_path}/broker"
    publish(url, TurnWakeUp("t-1", "a"), TurnWakeUp("block", "b", urgent=True))
    with Worker(tmp_path, url) as worker:
        worker.expect("turn", "t-1")
        worker.expect("turn", "block")
        publish(url, ChoreWakeUp("stop", "t-1"))
        worker.expect("stop", "t-1", "")
        worker.send_signal(signal.SIGINT)
        worker.expect("drain")
        worker.send_signal(signal.SIGINT)
        assert worker.wait(60) == 130
