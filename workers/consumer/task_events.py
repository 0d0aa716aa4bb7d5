"""Telling Flower and `celery inspect` about tasks, in batches."""

import logging
import os
import threading
import time
from collections import deque
from typing import Any

from celery.utils.time import utcoffset
from celery.worker import state

from onceward.tasks.task_messages import TaskMessage

log = logging.getLogger("onceward.worker")

# While the broker is away, the oldest events beyond this many are dropped.
_BUFFER = 10_000
DEALT = "onceward-dealt"
"""The event that gives a task other `kwargs`. Any of Celery's own would change its state."""


class ActiveTask:
    """Stands for a task in Celery's worker state, where heartbeats and inspection look."""

    def __init__(self, message: TaskMessage, hostname: str) -> None:
        self.id, self.name, self.shown = message.id, message.name, message.shown
        self.hostname = hostname
        self.time_start = time.time()

    def info(self, safe: bool = True) -> dict[str, object]:
        return {
            "id": self.id,
            "name": self.name,
            "type": self.name,
            "args": "()",
            "kwargs": self.shown,
            "hostname": self.hostname,
            "time_start": self.time_start,
            "acknowledged": True,
            "worker_pid": os.getpid(),
        }


class TaskEvents:
    """Pool threads add events, and the event loop publishes them as one `task.multi` message."""

    def __init__(self, app: Any, hostname: str) -> None:
        self._clock = app.clock
        self._hostname = hostname
        self._events: deque[dict[str, object]] = deque(maxlen=_BUFFER)
        self._current = threading.local()

    def started(self, message: TaskMessage) -> ActiveTask:
        task = self._current.task = ActiveTask(message, self._hostname)
        state.task_accepted(task)
        self._add("task-received", task, name=task.name, args="()", kwargs=task.shown, retries=0)
        self._add("task-started", task)
        return task

    def show_run(self, run_id: str) -> None:
        """This thread's task executes this run, which need not be the one that it woke for."""
        task = getattr(self._current, "task", None)
        if task and run_id not in task.shown:
            task.shown = repr({"run_id": run_id})
            self._add(DEALT, task, kwargs=task.shown)

    def succeeded(self, task: ActiveTask, outcome: str) -> None:
        state.task_ready(task)
        self._add("task-succeeded", task, result=outcome, runtime=time.time() - task.time_start)

    def failed(self, task: ActiveTask, cause: str) -> None:
        state.task_ready(task)
        self._add("task-failed", task, exception=cause, traceback="")

    def requeued(self, task: ActiveTask, cause: str) -> None:
        state.task_ready(task)
        self._add("task-retried", task, exception=cause, traceback="")

    def publish(self, dispatcher: Any) -> None:
        """Send what has gathered, through Celery's event dispatcher. A fault drops the batch."""
        if not self._events or dispatcher is None:
            return
        origin = {"hostname": self._hostname, "pid": os.getpid(), "utcoffset": utcoffset()}
        try:
            with dispatcher.mutex:
                dispatcher.producer.publish(
                    [self._events.popleft() | origin for _ in range(len(self._events))],
                    routing_key="task.multi",
                    declare=[dispatcher.exchange],
                    headers=dispatcher.headers,
                )
        except Exception as error:
            log.debug("Dropped task events: %s.", type(error).__name__)

    def _add(self, kind: str, task: ActiveTask, **fields: object) -> None:
        fields.update(type=kind, uuid=task.id, timestamp=time.time(), clock=self._clock.forward())
        self._events.append(fields)
