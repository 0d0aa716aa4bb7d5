"""Celery's worker, fetching through lanes. It keeps the connection, pool, heartbeat and control.

Messages skip Celery's `Request` and tracer. Those log the body of a bad message, obey its
callbacks and countdowns, and cost more than the rest of a wake-up.
"""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from celery import bootsteps
from celery.concurrency import thread
from celery.exceptions import Reject
from celery.worker import WorkController, consumer, state

from onceward.adapters.broker import fetched_commands
from onceward.adapters.broker.celery_app import CeleryApp
from onceward.adapters.broker.queues import CHORES, COMMANDS, ORDINARY, URGENT, Letter, turn_queue
from onceward.adapters.broker.spool import Spool
from onceward.tasks.celery_tasks import TaskFailed, Tasks
from onceward.tasks.task_messages import read_message
from onceward.workers.consumer.bypass import Bypass
from onceward.workers.consumer.fetching import Fetching, Reconnecting
from onceward.workers.consumer.lanes import Lane
from onceward.workers.consumer.task_events import TaskEvents

log = logging.getLogger("onceward.worker")

_STOP_SLOTS = _CHORE_SLOTS = 4
# One, so that a worker records commands in the order in which they were sent.
_COMMAND_SLOTS = 1
_EVENTS_SECONDS = 0.5


class _Pool(thread.TaskPool):  # type: ignore[misc]
    # Celery would forbid `AsyncResult.get()` in the whole process, lest a task wait for one that
    # needs its slot. The tasks that a tool waits for are the application's, and run elsewhere.
    task_join_will_block = False

    def _get_info(self) -> dict[str, int]:
        """For Flower. The concurrency is that of runs, as the worker was told."""
        others = {"slots-for-stops": _STOP_SLOTS, "slots-for-other-chores": _CHORE_SLOTS}
        others["slots-for-commands"] = _COMMAND_SLOTS
        return {"max-concurrency": self.limit - sum(others.values()), **others}


class CeleryConsumer:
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
        self.events = TaskEvents(app, hostname)
        turns = [turn_queue(agent) for agent in dict.fromkeys(agents)]
        lanes = (
            Lane(turns, [URGENT, ORDINARY], slots=concurrency, start=self._submit),
            Lane([CHORES], [URGENT], slots=_STOP_SLOTS, start=self._submit),
            Lane([CHORES], [ORDINARY], slots=_CHORE_SLOTS, start=self._submit),
        )
        self.lanes = [*lanes, Lane([COMMANDS], [URGENT], slots=_COMMAND_SLOTS, start=self._submit)]
        self._fetching = Fetching(app, self.lanes)
        self.bypass = Bypass(*lanes, needed=self._fetching.cut_off)
        queues = [*turns, CHORES, COMMANDS]
        app.conf.task_queues = {name: {"exchange": name, "routing_key": name} for name in queues}
        self._consumer: Any = None
        self._pool: Any = None
        self._events_timer: Any = None

    def run(self, on_ready: Callable[[], None], on_closing: Callable[[], None]) -> None:
        worker = self

        class Step(bootsteps.StartStopStep):  # type: ignore[misc]
            requires = (consumer.Tasks, consumer.Events)

            def start(self, parent: Any) -> None:
                worker._on_connected(parent)

            def stop(self, parent: Any) -> None:
                worker._on_disconnecting()

        class Consumer(Reconnecting):
            fetching = self._fetching

        # Not `app.Worker`, which takes over logging, signals and the current app.
        class Controller(WorkController):  # type: ignore[misc]
            def on_close(self) -> None:
                on_closing()
                super().on_close()

        state.should_stop = None
        self._fetching.on_ready = on_ready
        self._app.steps["consumer"].add(Step)
        try:
            controller = Controller(
                app=self._app,
                hostname=self._hostname,
                pool_cls=_Pool,
                concurrency=sum(lane.slots for lane in self.lanes),
                consumer_cls=Consumer,
                without_gossip=True,
                without_mingle=True,
            )
            self._pool = controller.pool
            for lane in self.lanes:
                lane.open()
            controller.start()
        finally:
            self._fetching.disconnected()
            if self._app.link:
                self._app.link.close()

    def stop(self) -> None:
        state.should_stop = 0
        self._wake_loop()

    def consuming(self) -> bool:
        return self._fetching.consuming()

    def _on_connected(self, celery_consumer: Any) -> None:
        self._consumer = celery_consumer
        self._events_timer = celery_consumer.timer.call_repeatedly(
            _EVENTS_SECONDS, self._publish_events
        )
        self._fetching.connected(celery_consumer)

    def _on_disconnecting(self) -> None:
        self._fetching.disconnected()
        if self._events_timer:
            self._events_timer.cancel()
        if state.should_stop is not None and self._consumer:
            self._publish_events()

    def _publish_events(self) -> None:
        self.events.publish(self._consumer.event_dispatcher)

    def _wake_loop(self) -> None:
        if self._consumer and self._consumer.hub:
            self._consumer.hub.call_soon(_nothing)

    def _submit(self, lane: Lane, letter: Letter) -> None:
        self._pool.apply_async(self._work, (lane, letter), callback=_nothing)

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
        message = read_message(letter.envelope, urgent=letter.priority == URGENT)
        task = self.events.started(message)
        try:
            self.events.succeeded(task, self._tasks.run(letter.queue, message))
        except TaskFailed as failure:
            self.events.failed(task, str(failure))
        except Reject as rejection:
            self.events.requeued(task, rejection.reason)
            return True
        return False

    def _settle(self, letter: Letter, *, requeue: bool) -> None:
        if self._app.link:
            fetched_commands.settle(self._app.link, letter.envelope, requeue=requeue)
        elif requeue and isinstance(self._app.address, Path):
            Spool(self._app.address).put(letter)


def _nothing(*_: object) -> None:
    pass
