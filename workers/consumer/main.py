"""The consuming half of a worker process: it runs Celery, and drains on a signal."""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Literal

import celery

from onceward.adapters.broker.celery_app import CeleryApp
from onceward.adapters.broker.urls import parse_broker_url
from onceward.core.errors import ConfigurationError, Unavailable
from onceward.tasks.celery_tasks import Handlers, Tasks
from onceward.workers.consumer.celery_consumer import CeleryConsumer
from onceward.workers.signal_handlers import STOP_SIGNALS, restore_handlers, set_handlers

# The main thread never waits longer, since a signal that another thread caught does not wake it.
_POLL_SECONDS = 0.5
# Once the tasks are done, an unreachable broker may delay the exit by this much.
_GOODBYE_SECONDS = 3.0


class Consumer:
    """Runs up to `concurrency` turns of these agents, and beside them chores and commands."""

    def __init__(
        self,
        handlers: Handlers,
        *,
        broker_url: str,
        agents: Sequence[str],
        concurrency: int,
        name: str,
    ) -> None:
        if concurrency < 1:
            raise ConfigurationError(f"The concurrency is {concurrency}. Make it at least 1.")
        self._handlers = handlers
        self._draining = threading.Event()
        # A SimpleQueue is the one thing that a signal handler can use without risking deadlock.
        self._news: SimpleQueue[Literal["ready", "signal", "closing"]] = SimpleQueue()
        self._signalled = False
        app = CeleryApp(parse_broker_url(broker_url))
        self._worker = CeleryConsumer(
            app,
            Tasks(app, handlers, self._draining),
            agents=agents,
            concurrency=concurrency,
            hostname=name if "@" in name else f"{name}@{socket.gethostname()}",
        )
        self.bypass = self._worker.bypass
        self.show_run = self._worker.events.show_run

    def consuming(self) -> bool:
        """Whether the broker answers every lane that has room. It stays true during a drain."""
        return self._worker.consuming()

    def request_drain(self) -> None:
        """As SIGTERM does, from any thread."""
        self._news.put("signal")

    def run(self, on_ready: Callable[[], object] = lambda: None) -> None:
        """Consume until SIGTERM or SIGINT, then drain and return. Call it on the main thread.

        `on_ready` is called there once, when the broker is first reached.
        """
        # The current app is per thread. Tools run on others, which fall back on the default.
        celery.current_app.set_default()
        # Celery has a thread of its own, so that a frozen broker cannot delay a drain.
        loop = threading.Thread(target=self._run_celery, name="onceward-consumer", daemon=True)
        with self._catching_signals():
            loop.start()
            try:
                while (news := self._next_news()) == "ready":
                    on_ready()
            finally:
                self._drain()
                self._worker.stop()
                loop.join(_GOODBYE_SECONDS)
        if news == "closing":
            raise Unavailable(
                "Celery stopped consuming, on an error logged above or a remote shutdown. "
                "Start the worker again.",
                code="consumer_stopped",
            )

    def _run_celery(self) -> None:
        try:
            self._worker.run(lambda: self._news.put("ready"), lambda: self._news.put("closing"))
        finally:
            self._news.put("closing")

    def _next_news(self) -> str:
        while True:
            with suppress(Empty):
                return self._news.get(timeout=_POLL_SECONDS)

    def _drain(self) -> None:
        # Closed first, or this worker would take the runs that it hands back.
        for lane in self._worker.lanes:
            lane.close()
        self._draining.set()
        self._handlers.drain()
        for lane in self._worker.lanes:
            while not lane.wait_until_empty(_POLL_SECONDS):
                pass

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        def on_signal(number: int, _: object) -> None:
            if self._signalled and number == signal.SIGINT:
                os._exit(128 + number)
            self._signalled = True
            self._news.put("signal")

        set_handlers(STOP_SIGNALS, on_signal)
        try:
            yield
        finally:
            restore_handlers()
