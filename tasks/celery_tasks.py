"""The Celery tasks. Each is a wake-up or a command, according to the queue that it came from."""

import logging
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, get_args

from celery.exceptions import Reject

from onceward.adapters.broker.queues import CHORES, COMMANDS
from onceward.core.engine.wakeups import Chore, ChoreWakeUp
from onceward.core.errors import (
    InvalidCommand,
    NotMigrated,
    OncewardError,
    OutcomeUnknown,
    Unavailable,
)
from onceward.core.outages import Outage
from onceward.service.broker_commands import ACTIONS, ADVICE
from onceward.tasks.task_messages import TaskMessage

log = logging.getLogger("onceward.tasks")

_CHORES: dict[str, Chore] = {chore: chore for chore in get_args(Chore)}
_BACK_OFF_SECONDS = 1.0


class Handlers(Protocol):
    """What the tasks do. Flower shows each returned text, so it holds only ids and outcomes."""

    def wake(self, run_id: str, urgent: bool) -> str:
        """Execute this run, or another whose turn comes first, until it ends or pauses."""

    def do_chore(self, wakeup: ChoreWakeUp) -> str: ...

    def record(self, action: str, command: object) -> str:
        """Commit a command that came through the broker.

        `Unavailable` and `NotMigrated` have it tried again. Any other error is final.
        """

    def refuse(self, task: str, command: object, error: OncewardError) -> None:
        """Keep for operators why a message on the command queue could not be run at all."""

    def drain(self) -> None:
        """Start handing runs back, without waiting for that."""


class TaskFailed(Exception):
    """A task's failure, told in words that hold no content."""


class Tasks:
    """Registers a task for each command and each chore, and runs their messages."""

    def __init__(self, app: Any, handlers: Handlers, draining: threading.Event) -> None:
        self._handlers = handlers
        self._draining = draining
        self._database = Outage(log, "Reaching the database for new tasks")
        self._recording = Outage(log, "Recording commands")
        actions = dict.fromkeys([*ACTIONS, *_CHORES])
        self._tasks = {task.name: task for task in (self._register(app, it) for it in actions)}

    def run(self, queue: str, message: TaskMessage) -> str:
        """Give the outcome. Raises `Reject` to have a command requeued, or else `TaskFailed`."""
        try:
            if problem := message.problem or self._unknown(message.name):
                if queue == COMMANDS:
                    with self._requeued_in_outage():
                        self._handlers.refuse(message.name, message.command, problem)
                raise problem
            outcome = str(self._tasks[message.name].run(queue, message))
        except Reject:
            raise
        except OncewardError as error:
            if error.code in (Unavailable.code, OutcomeUnknown.code, NotMigrated.code):
                self._database.failed(error.code)
                raise TaskFailed(error.code) from None
            # A refusal's message may quote the command. Those about the envelope never do.
            advice = f" {error}" if error is message.problem else ""
            log.warning("Task %s[%s] failed: %s.%s", message.name, message.id, error.code, advice)
            raise TaskFailed(error.code) from None
        except BaseException as error:
            kind = type(error).__name__
            frames = traceback.walk_tb(error.__traceback__)
            path = " > ".join(f"{frame.f_code.co_filename}:{line}" for frame, line in frames)
            log.error("Task %s[%s] raised %s at %s", message.name, message.id, kind, path)
            raise TaskFailed(kind) from None
        self._database.succeeded()
        return outcome

    def _unknown(self, name: str) -> InvalidCommand | None:
        advice = f"No such task. {ADVICE}"
        return None if name in self._tasks else InvalidCommand(advice, code="unknown_task")

    def _register(self, app: Any, action: str) -> Any:
        def task(queue: str, message: TaskMessage) -> str:
            if queue == COMMANDS:
                with self._requeued_in_outage():
                    return self._handlers.record(action, message.command)
            return self._wake(action, queue, message)

        # A shared task would also appear in the application's own Celery app.
        return app.task(task, name=f"onceward.{action}", shared=False, lazy=False)

    def _wake(self, action: str, queue: str, message: TaskMessage) -> str:
        if action != "turn" and action not in _CHORES:
            raise InvalidCommand(f"The task belongs on the queue {COMMANDS}.", code="wrong_queue")
        run_id, ref = message.kwargs.get("run_id"), message.kwargs.get("ref", "")
        if not isinstance(run_id, str) or not isinstance(ref, str):
            raise InvalidCommand("A wake-up needs a run id.", code="malformed_message")
        if (action == "turn") == (queue == CHORES):
            raise InvalidCommand("The task does not belong on this queue.", code="wrong_queue")
        if action == "turn":
            return self._handlers.wake(run_id, message.urgent)
        return self._handlers.do_chore(ChoreWakeUp(_CHORES[action], run_id, ref))

    @contextmanager
    def _requeued_in_outage(self) -> Iterator[None]:
        try:
            yield
        except (Unavailable, NotMigrated) as error:
            self._recording.failed(f"{error.code}. Each stays queued.")
            self._draining.wait(_BACK_OFF_SECONDS)
            raise Reject(error.code, requeue=True) from None
        self._recording.succeeded()
