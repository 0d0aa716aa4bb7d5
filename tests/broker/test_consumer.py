import json
import pickle
import uuid
from base64 import b64encode
from contextlib import closing, contextmanager

import celery
import pytest
import redis

from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.fetched_commands import FETCHED
from onceward.adapters.broker.queues import CHORES, COMMANDS
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from tests.broker.harness import Worker, send_command
from tests.support.waiting import until


@pytest.fixture(scope="module")
def url(module_redis_url):
    return module_redis_url


@pytest.fixture(scope="module")
def worker(url, tmp_path_factory):
    with Worker(tmp_path_factory.mktemp("worker"), url) as worker:
        worker.expect("ready")
        yield worker
        assert "SECRET" not in worker.output()


@pytest.fixture
def broker(url):
    with closing(Broker(url)) as broker:
        yield broker


@pytest.fixture
def server(url):
    with redis.Redis.from_url(url) as server:
        yield server


@contextmanager
def slots_full(worker, broker):
    orders = [f"block-{uuid.uuid4()}" for _ in range(2)]
    broker.publish([TurnWakeUp(order, "a") for order in orders])
    for order in orders:
        worker.expect("turn", order)
    yield orders
    worker.unblock(*orders)


def settle(worker, url, server):
    """Wait until every command sent so far was handled and acknowledged."""
    marker = {"marker": str(uuid.uuid4())}
    send_command(url, marker)
    worker.expect("command", "turn", marker)
    until(lambda: not server.exists(COMMANDS, FETCHED))


def test_wake_ups_reach_their_handlers(worker, broker):
    assert broker.publish([TurnWakeUp('r"1é', "b"), ChoreWakeUp("spill", "r2", "artifact")])
    worker.expect("turn", 'r"1é')
    worker.expect("spill", "r2", "artifact")


def test_stops_spills_and_commands_pass_a_full_pool_that_prefetches_nothing(worker, broker, url):
    with slots_full(worker, broker):
        broker.publish([TurnWakeUp("behind", "a")])
        broker.publish([ChoreWakeUp("stop", "passing"), ChoreWakeUp("spill", "passing")])
        send_command(url, {"passing": 1}, task="onceward.stop")
        worker.expect("stop", "passing", "")
        worker.expect("spill", "passing", "")
        worker.expect("command", "stop", {"passing": 1})
        assert broker.depth("a") == 1
    worker.expect("turn", "behind")


def test_a_stop_passes_chores_that_hang(worker, broker):
    broker.publish([ChoreWakeUp("notify", "block-hook")] * 12)
    worker.expect("notify", "block-hook", "", times=4)
    broker.publish([ChoreWakeUp("stop", "past-hooks")])
    worker.expect("stop", "past-hooks", "")
    worker.unblock("block-hook")


def test_urgent_turns_go_first_and_agents_take_turns(worker, broker):
    with slots_full(worker, broker) as orders:
        broker.publish([TurnWakeUp(f"o-{agent}{n}", agent) for agent in "ab" for n in range(2)])
        broker.publish([TurnWakeUp("o-urgent", "b", urgent=True)])
        worker.unblock(orders[0])
        worker.expect("turn", "o-b1")
        assert worker.turns("o-") == ["o-urgent", "o-a0", "o-b0", "o-a1", "o-b1"]


def test_a_freed_slot_is_refilled_without_waiting_for_a_poll(worker, broker):
    # One poll interval for each of these would take far longer than any test may.
    with slots_full(worker, broker) as orders:
        broker.publish([TurnWakeUp(f"many-{n}", "a") for n in range(1000)])
        worker.unblock(orders[0])
        worker.expect("turn", "many-999")
    assert worker.turns("many-") == [f"many-{n}" for n in range(1000)]


def test_a_message_on_the_command_queue_never_executes_a_turn(worker, url):
    send_command(url, None, kwargs={"run_id": "smuggled"})
    worker.expect("command", "turn", None)
    assert not worker.turns("smuggled")


@pytest.mark.parametrize("options", [{"priority": 5}, {"compression": "gzip"}, {"expires": 600}])
def test_a_senders_celery_options_do_not_lose_its_command(worker, url, options):
    send_command(url, options, **options)
    worker.expect("command", "turn", options)


def test_a_command_may_be_the_first_argument(worker, url):
    send_command(url, None, args=[{"first": 1}], kwargs={})
    worker.expect("command", "turn", {"first": 1})


def test_commands_wait_out_a_database_outage_in_order(worker, url, server):
    first, second = {"do": "outage"}, {"after": "outage"}
    send_command(url, first)
    send_command(url, second)
    worker.expect("command", "turn", first, times=2)
    assert ("command", "turn", second) not in worker.calls()
    worker.unblock("outage")
    settle(worker, url, server)
    assert worker.calls().count(("command", "turn", second)) == 1


@pytest.mark.parametrize(
    ("order", "logged"), [("refuse", "conflict"), ("crash", "ValueError"), ("exit", "SystemExit")]
)
def test_a_failed_command_is_acknowledged_and_logged_by_kind(worker, url, server, order, logged):
    send_command(url, {"do": order})
    settle(worker, url, server)
    assert worker.calls().count(("command", "turn", {"do": order})) == 1
    assert logged in worker.output()
    assert "SECRET" not in worker.output()


def envelope(body, content_type="application/json", **headers):
    return json.dumps(
        {
            "body": b64encode(body).decode(),
            "content-type": content_type,
            "headers": {"task": "onceward.turn", "id": "1", **headers},
            "properties": {"body_encoding": "base64"},
        }
    )


def test_bad_messages_are_dropped_once_and_their_bodies_are_not_logged(worker, broker, url, server):
    good = b'[[], {"command": "SECRET"}, {}]'
    bad = [
        *(b"", b"SECRET\xff", b'"SECRET"', b"{}", b"[" * 100_000, b'{"headers": "SECRET"}'),
        envelope(b"SECRET"),
        envelope(b'[[], "SECRET", {}]'),
        envelope(pickle.dumps([[], {"command": "SECRET"}, {}]), "application/x-python-serialize"),
        envelope(good, task="celery.chain"),
        envelope(good, task=["SECRET"], id={"SECRET": 1}),
        envelope(good, eta="2999-01-01T00:00:00+00:00"),
        envelope(good, expires="2001-01-01T00:00:00+00:00"),
        envelope(good, compression="SECRET"),
    ]
    failures = worker.output().count("] failed: ")
    for queue in (COMMANDS, CHORES, "onceward.turns.a"):
        server.lpush(queue, *bad)
    until(lambda: worker.output().count("] failed: ") >= failures + 3 * len(bad))
    settle(worker, url, server)
    broker.publish([TurnWakeUp("after-bad", "a")])
    worker.expect("turn", "after-bad")
    assert worker.output().count("] failed: ") == failures + 3 * len(bad)
    assert "SECRET" not in worker.output() + repr(worker.calls())
    for code in ("json_required", "unknown_task", "countdown_unsupported", "message_expired"):
        assert code in worker.output()


def test_the_applications_celery_app_stays_current_in_task_threads(worker, broker):
    broker.publish([TurnWakeUp("which-app", "a")])
    worker.expect("app", "application", False)


def test_a_task_thread_may_wait_for_the_applications_own_celery_task(worker, broker, redis_url):
    broker.publish([TurnWakeUp(f"join {redis_url}", "a")])
    worker.expect("turn", f"join {redis_url}")
    with celery.Celery(backend=redis_url, set_as_current=False) as application:
        application.backend.mark_as_done("sum", 5)
    worker.expect("joined", 5)
