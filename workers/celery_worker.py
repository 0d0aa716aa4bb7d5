"""Celery's worker, fetching through lanes. It keeps the connection, pool, heartbeat and control.

Messages skip Celery's `Request` and tracer. Those log the body of a bad message, obey its
callbacks and countdowns, and cost more than the rest of a wake-up.
"""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from celery import bootsteps
from celery.exceptions import Reject
from celery.worker import WorkController, consumer, state
from kombu.exceptions import OperationalError

from onceward.adapters import channel, fetched_commands
from onceward.adapters.broker_url import RedisAddress
from onceward.adapters.celery_app import CeleryApp
from onceward.adapters.queues import CHORES, COMMANDS, ORDINARY, URGENT, Letter, turn_queue
from onceward.adapters.redis_link import RedisLink
from onceward.adapters.spool import Spool
from onceward.tasks.celery_tasks import TaskFailed, Tasks
from onceward.tasks.task_messages import read_message
from onceward.workers.lanes import Lane
from onceward.workers.task_events import TaskEvents

log = logging.getLogger("onceward.worker")

_STOP_SLOTS = _CHORE_SLOTS = 4
# One, so that a worker records commands in the order in which they were sent.
_COMMAND_SLOTS = 1
_EVENTS_SECONDS = 0.5
_CHECK_SECONDS = 2.0
_STALE_SECONDS = 7.0
_RECONNECT_SECONDS = 0.5


class CeleryWorker:
    """`run` blocks until `stop`. The callbacks come from the thread that runs it."""

    def __init__(
        self,
        app: CeleryApp,
        tasks: Tasks,
        *,
        agents: Sequence[str],
        concurrency: int,
        hostname: str,
    ) -> None:
        self._app, self._tasks, self._hostname = app, tasks, hostname
        address = app.address
        self._broker = RedisLink(address) if isinstance(address, RedisAddress) else Spool(address)
        self._events = TaskEvents(app, hostname)
        turns = [turn_queue(agent) for agent in dict.fromkeys(agents)]
        self.lanes = [
            Lane(turns, [URGENT, ORDINARY], slots=concurrency, start=self._submit),
            Lane([CHORES], [URGENT], slots=_STOP_SLOTS, start=self._submit),
            Lane([CHORES], [ORDINARY], slots=_CHORE_SLOTS, start=self._submit),
            Lane([COMMANDS], [URGENT], slots=_COMMAND_SLOTS, start=self._submit),
        ]
        queues = [*turns, CHORES, COMMANDS]
        app.conf.task_queues = {name: {"exchange": name, "routing_key": name} for name in queues}
        self._consumer: Any = None
        self._timers: list[Any] = []
        self._checked_at: float | None = None

    def run(self, on_ready: Callable[[], None], on_closing: Callable[[], None]) -> None:
        worker = self

        class Fetching(bootsteps.StartStopStep):  # type: ignore[misc]
            requires = (consumer.Tasks, consumer.Events)

            def start(self, parent: Any) -> None:
                worker._on_connected(parent)

            def stop(self, parent: Any) -> None:
                worker._on_disconnecting()

        # Not `app.Worker`, which takes over logging, signals and the current app.
        class Controller(WorkController):  # type: ignore[misc]
            def on_close(self) -> None:
                on_closing()
                super().on_close()

        state.should_stop = None
        self._app.steps["consumer"].add(Fetching)
        try:
            Controller(
                app=self._app,
                hostname=self._hostname,
                pool_cls="threads",
                concurrency=sum(lane.slots for lane in self.lanes),
                consumer_cls=_Reconnecting,
                ready_callback=lambda _: on_ready(),
                without_gossip=True,
                without_mingle=True,
            ).start()
        finally:
            self._checked_at = None
            if isinstance(self._broker, RedisLink):
                self._broker.close()

    def stop(self) -> None:
        state.should_stop = 0
        self._wake_loop()

    def consuming(self) -> bool:
        checked_at = self._checked_at
        return checked_at is not None and time.monotonic() - checked_at < _STALE_SECONDS

    def _on_connected(self, celery_consumer: Any) -> None:
        self._consumer = celery_consumer
        channel.attach(celery_consumer.connection, self.lanes)
        self._check()
        self._timers = [
            celery_consumer.timer.call_repeatedly(_CHECK_SECONDS, self._check),
            celery_consumer.timer.call_repeatedly(_EVENTS_SECONDS, self._publish_events),
        ]

    def _on_disconnecting(self) -> None:
        self._checked_at = None
        for timer in self._timers:
            timer.cancel()
        if state.should_stop is not None:
            self._publish_events()

    def _check(self) -> None:
        """Runs on the event loop, so it shows both that the loop turns and that Redis answers."""
        link = self._broker
        if isinstance(link, RedisLink) and link.attempt([fetched_commands.redeliver()]) is None:
            return
        self._checked_at = time.monotonic()

    def _publish_events(self) -> None:
        self._events.publish(self._consumer.event_dispatcher)

    def _wake_loop(self) -> None:
        if self._consumer and self._consumer.hub:
            self._consumer.hub.call_soon(_nothing)

    def _submit(self, lane: Lane, letter: Letter) -> None:
        self._consumer.pool.apply_async(self._work, (lane, letter), callback=_nothing)

    def _work(self, lane: Lane, letter: Letter) -> None:
        try:
            requeue = self._run_task(letter)
            if letter.queue == COMMANDS:
                self._settle(letter, requeue=requeue)
        except Exception as error:
            log.error("Handling a message from %s raised %s.", letter.queue, type(error).__name__)
        finally:
            if lane.release():
                self._wake_loop()

    def _run_task(self, letter: Letter) -> bool:
        """Say whether the message must be requeued."""
        message = read_message(letter.envelope)
        task = self._events.started(message)
        try:
            self._events.succeeded(task, self._tasks.run(letter.queue, message))
        except TaskFailed as failure:
            self._events.failed(task, str(failure))
        except Reject as rejection:
            self._events.requeued(task, rejection.reason)
            return True
        return False

    def _settle(self, letter: Letter, *, requeue: bool) -> None:
        if isinstance(self._broker, RedisLink):
            fetched_commands.settle(self._broker, letter.envelope, requeue=requeue)
        elif requeue:
            self._broker.put(letter)


class _Reconnecting(consumer.Consumer):  # type: ignore[misc]
    """Celery's consumer backs off for up to 30 s, logs every try, and gives up after 100."""

    def ensure_connected(self, conn: Any) -> Any:
        address: RedisAddress | Path = self.app.address
        complained = False
        while True:
            state.maybe_shutdown()
            try:
                conn.ensure_connection(max_retries=0)
            except (OperationalError, *conn.connection_errors, *conn.channel_errors) as error:
                if not complained:
                    log.warning(
                        "The broker at %s is unavailable (%s). Trying until it answers; "
                        "start Redis, or correct ONCEWARD_BROKER_URL.",
                        address,
                        error,
                    )
                complained = True
                time.sleep(_RECONNECT_SECONDS)
            else:
                if complained:
                    log.info("Connected to the broker at %s.", address)
                return conn


def _nothing(*_: object) -> None:
    pass
