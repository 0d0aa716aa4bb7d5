"""Keeping a worker connected to its broker, and knowing whether it really fetches."""

import logging
import time
from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from celery.worker import consumer, state
from kombu.exceptions import OperationalError
from redis import ConnectionError as RedisConnectionError
from redis.exceptions import ReadOnlyError, ResponseError

from onceward.adapters.broker import channel, fetched_commands
from onceward.adapters.broker.celery_app import CeleryApp
from onceward.adapters.broker.redis_faults import describe
from onceward.adapters.broker.redis_link import REFUSING_SECONDS, RedisLink
from onceward.core.outages import Outage
from onceward.workers.consumer.lanes import Lane

log = logging.getLogger("onceward.worker")

_WATCH_SECONDS = 0.2
_REDELIVER_SECONDS = 2.0
_STALE_SECONDS = 7.0
_RECONNECT_SECONDS = 0.5


class Fetching:
    """Celery's thread reports to it, and any thread may ask."""

    def __init__(self, app: CeleryApp, lanes: Sequence[Lane]) -> None:
        self._link, self._lanes = app.link, lanes
        self._outage = Outage(log, f"Fetching from the broker at {app.address}")
        self._memory = Outage(log, f"Queueing in the broker at {app.address}")
        self._redelivery = Outage(log, "Redelivering commands")
        self._channels: list[Any] = []
        self._timers: list[Any] = []
        self._fetched_at: float | None = None
        self.on_ready: Callable[[], None] | None = None
        """Called once, when the broker has first served every lane."""

    def consuming(self) -> bool:
        fetched_at = self._fetched_at
        return fetched_at is not None and time.monotonic() - fetched_at < _STALE_SECONDS

    def cut_off(self) -> bool:
        """Whether wake-ups cannot get here. A worker that is only connecting is not cut off."""
        stalled = self._fetched_at is not None and not self.consuming()
        return self._outage.ongoing or self._memory.ongoing or stalled

    def connected(self, celery_consumer: Any) -> None:
        connection, timer = celery_consumer.connection, celery_consumer.timer
        self._channels = channel.attach(connection, self._lanes)
        if self._link:
            self._redeliver(self._link)
            self._timers = [
                timer.call_repeatedly(_WATCH_SECONDS, self._watch, (connection.transport,)),
                timer.call_repeatedly(_REDELIVER_SECONDS, self._redeliver, (self._link,)),
            ]
        else:
            self._fetched()
            self._timers = [timer.call_repeatedly(_WATCH_SECONDS, self._fetched)]

    def disconnected(self) -> None:
        self._fetched_at = None
        for timer in self._timers:
            timer.cancel()

    def failed(self, cause: str) -> None:
        self._fetched_at = None
        self._outage.failed(
            f"{cause}. Work comes from the database meanwhile, more slowly. "
            "If this lasts, run `onceward doctor`."
        )

    def _watch(self, transport: Any) -> None:
        """Runs on the event loop, so it shows both that the loop turns and that Redis answers."""
        if cause := transport.replace_stale():
            self.failed(cause)
        elif all(it.answered or not it.intake.room() for it in self._channels):
            self._fetched()
        full_at = max((it.full_at for it in self._channels), default=-inf)
        if time.monotonic() - full_at < REFUSING_SECONDS:
            self._memory.failed(
                "Redis is full. Work also comes from the database meanwhile. "
                "If this lasts, raise maxmemory."
            )
        else:
            self._memory.succeeded()

    def _fetched(self) -> None:
        self._fetched_at = time.monotonic()
        self._outage.succeeded()
        if on_ready := self.on_ready:
            self.on_ready = None
            on_ready()

    def _redeliver(self, link: RedisLink) -> None:
        """A fault of the connection is left to Celery, which then connects again."""
        try:
            link.call([fetched_commands.redeliver()])
        except ReadOnlyError:
            raise RedisConnectionError("This Redis is a replica") from None
        except ResponseError as refusal:
            self._redelivery.failed(describe(refusal))
        else:
            self._redelivery.succeeded()


class Reconnecting(consumer.Consumer):  # type: ignore[misc]
    """Celery's consumer backs off for up to 30 s, logs every try, and gives up after 100."""

    fetching: Fetching

    def ensure_connected(self, conn: Any) -> Any:
        while True:
            state.maybe_shutdown()
            try:
                return conn.ensure_connection(max_retries=0)
            except (OperationalError, *conn.connection_errors, *conn.channel_errors) as error:
                self.on_connection_error_before_connected(error)
                conn = conn.clone()  # Each failed try uses up one of a connection's channel ids.

    def on_connection_error_before_connected(self, exc: Exception) -> None:
        self.fetching.failed(describe(exc))
        time.sleep(_RECONNECT_SECONDS)

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        # Celery would wait for each socket, having changed the default timeout of every thread's.
        connection, self.connection = self.connection, None  # type: ignore[has-type]
        channel.abandon(connection)
        self.on_connection_error_before_connected(exc)
