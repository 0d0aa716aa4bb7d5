"""Hints over Redis pub/sub: a run has news, or was stopped. Any of them may be lost."""

import logging
import selectors
import socket
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from redis import ResponseError

from onceward.adapters.broker import live_text
from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.redis_link import RedisCommand, RedisLink
from onceward.core.outages import Outage

log = logging.getLogger("onceward.broker")

Topic = Literal["journal", "text", "rest"]
"""A run's journal grew, it has more live text, or it has paused or ended."""
_Callback = Callable[[bytes | None], None]
"""Gets the message, or None when its subscription has become active."""

# A thread with nothing to do for this long ends, so a broker that is never closed leaks none.
_IDLE_SECONDS = 30.0
# Progress waits this long for more of its kind. A Stop, a rest or a first word goes at once.
_LINGER_SECONDS = 0.02
_TEXT_LINGER_SECONDS = 0.004  # It has been gathered as it was read.
_MAX_PENDING_CHARACTERS = 4_000_000
_PING_SECONDS = 2.0
_RECONNECT_SECONDS = 0.5


# Pub/sub ignores the database number, so the names carry it.
def _run_channel(link: RedisLink, topic: Topic, run_id: str) -> bytes:
    return f"onceward.{link.address.db}.{topic}.{run_id}".encode(errors="replace")


def _stop_channel(link: RedisLink) -> bytes:
    return f"onceward.{link.address.db}.stops".encode()


@dataclass(slots=True)
class _Piece:
    start: int
    end: int
    texts: list[str]


@dataclass(slots=True)
class _Batch:
    news: set[tuple[Topic, str]] = field(default_factory=set)
    stops: set[str] = field(default_factory=set)
    pieces: dict[tuple[str, str], list[_Piece]] = field(default_factory=dict)
    characters: int = 0
    urgent: bool = False

    def __bool__(self) -> bool:
        return bool(self.news or self.stops)

    def commands(self, link: RedisLink) -> list[RedisCommand]:
        commands: list[RedisCommand] = [("PUBLISH", _stop_channel(link), run) for run in self.stops]
        for (run_id, attempt), pieces in self.pieces.items():
            for piece in pieces:
                text = "".join(piece.texts)
                commands += live_text.store_commands(run_id, attempt, piece.start, text)
        commands += [("PUBLISH", _run_channel(link, *news), b"") for news in self.news]
        return commands


class Sender:
    """Sends signals and live text from a thread of its own, so that no caller waits for Redis."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._lock = threading.Lock()
        self._work = threading.Condition(self._lock)
        self._sent = threading.Condition(self._lock)
        self._batch = _Batch()
        self._batches_taken = self._batches_sent = 0
        self._running = self._closed = False

    def announce(self, run_id: str, topic: Topic) -> None:
        with self._lock:
            self._rouse(urgent=topic == "rest")
            self._batch.news.add((topic, run_id))

    def announce_stop(self, run_id: str) -> None:
        with self._lock:
            self._rouse(urgent=True)
            self._batch.stops.add(run_id)

    def append_text(self, run_id: str, attempt: str, offset: int, text: str) -> None:
        with self._lock:
            batch = self._batch
            if not text or batch.characters + len(text) > _MAX_PENDING_CHARACTERS:
                return
            batch.characters += len(text)
            pieces = batch.pieces.setdefault((run_id, attempt), [])
            if not pieces or pieces[-1].end != offset:
                pieces.append(_Piece(offset, offset, []))
            pieces[-1].texts.append(text)
            pieces[-1].end += len(text)
            self._rouse(urgent=not offset)
            batch.news.add(("text", run_id))

    def flush(self, timeout: float) -> None:
        with self._lock:
            target = self._batches_taken + bool(self._batch)
            if self._batch:
                self._rouse(urgent=True)
            self._sent.wait_for(lambda: self._batches_sent >= target, timeout)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._work.notify()

    def _rouse(self, *, urgent: bool) -> None:
        """Called before adding to the batch, so that a lingering thread is left to sleep."""
        self._batch.urgent |= urgent
        if urgent or not self._batch:
            self._work.notify()
        if not self._running:
            threading.Thread(target=self._run, name="onceward-signals", daemon=True).start()
            self._running = True

    def _run(self) -> None:
        while True:
            with self._lock:
                self._work.wait_for(lambda: self._batch or self._closed, _IDLE_SECONDS)
                if not self._batch:
                    self._running = False
                    return
                linger = _TEXT_LINGER_SECONDS if self._batch.pieces else _LINGER_SECONDS
                self._work.wait_for(lambda: self._batch.urgent or self._closed, linger)
                batch, self._batch = self._batch, _Batch()
                self._batches_taken += 1
            try:
                self._link.attempt(batch.commands(self._link))
            except UnicodeError:
                log.warning("Dropped signals for a run id that is not valid text.")
            with self._lock:
                self._batches_sent += 1
                self._sent.notify_all()


class Listener:
    """Serves every subscription of a process with one thread and one connection."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._lock = threading.Lock()
        self._callbacks: dict[bytes, set[_Callback]] = {}
        self._changed: defaultdict[bytes, set[_Callback]] = defaultdict(set)
        """The channels to subscribe to or leave, each with its new callbacks."""
        self._unconfirmed: deque[set[_Callback]] = deque()
        """The new callbacks of each subscription sent. Redis confirms them in order."""
        self._left: deque[tuple[bytes, _Callback]] = deque()
        """The watches that have ended, and are still in `_callbacks`."""
        self._bell: socket.socket | None = None
        self._closed = threading.Event()
        self._refusals = Outage(log, "Subscribing to the channels onceward.*")

    @contextmanager
    def watch(self, run_id: str, callback: Callable[[], None], topic: Topic) -> Iterator[None]:
        def hear(_: bytes | None) -> None:
            callback()

        channel = _run_channel(self._link, topic, run_id)
        self._add(channel, hear)
        try:
            yield
        finally:
            # No lock: the garbage collector may close a dropped stream on a thread that holds it.
            # No bell: unsubscribing can wait for the thread's next round.
            self._left.append((channel, hear))

    def on_stop(self, callback: Callable[[str], None]) -> None:
        def hear(message: bytes | None) -> None:
            if message:
                callback(message.decode(errors="replace"))

        self._add(_stop_channel(self._link), hear)

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            self._ring()

    def _add(self, channel: bytes, callback: _Callback) -> None:
        with self._lock:
            self._callbacks.setdefault(channel, set()).add(callback)
            # Redis confirms a repeated SUBSCRIBE too, which gives a second watcher its first call.
            self._changed[channel].add(callback)
            if self._bell is None:
                self._bell, ear = socket.socketpair()
                self._bell.setblocking(False)
                threading.Thread(
                    target=self._run, args=(ear,), name="onceward-listener", daemon=True
                ).start()
            self._ring()

    def _forget_those_who_left(self) -> None:
        while self._left:
            channel, callback = self._left.popleft()
            self._callbacks[channel].remove(callback)
            if not self._callbacks[channel]:
                del self._callbacks[channel]
                self._changed[channel] = set()

    def _ring(self) -> None:
        if self._bell is not None:
            with suppress(BlockingIOError):
                self._bell.send(b"!")

    def _run(self, ear: socket.socket) -> None:
        with ear:
            while True:
                with self._lock:
                    self._forget_those_who_left()
                    if self._bell and (self._closed.is_set() or not self._callbacks):
                        self._bell.close()
                        self._bell = None
                        return
                    self._unconfirmed.clear()
                    for channel, callbacks in self._callbacks.items():
                        self._changed[channel] = set(callbacks)
                connection = self._link.connection()
                try:
                    connection.connect()
                    self._listen(connection, ear)
                except FAULTS as fault:
                    if isinstance(fault, ResponseError):  # The link tells of a Redis that is away.
                        self._refusals.failed(describe(fault))
                    self._closed.wait(_RECONNECT_SECONDS)
                finally:
                    connection.disconnect()

    def _listen(self, connection: Any, ear: socket.socket) -> None:
        """Return when closed, long idle or on an old master. Raise when lost or silent."""
        heard_at = needed_at = time.monotonic()
        pinged = False
        with selectors.DefaultSelector() as selector:
            selector.register(ear, selectors.EVENT_READ)
            selector.register(connection._sock, selectors.EVENT_READ)
            while not self._closed.is_set() and time.monotonic() - needed_at < _IDLE_SECONDS:
                self._subscribe(connection)
                for key, _ in selector.select(_PING_SECONDS / 4):
                    if key.fileobj is ear:
                        ear.recv(4096)
                while connection.can_read(0):
                    self._deliver(connection.read_response())
                    heard_at, pinged = time.monotonic(), False
                    if self._changed:
                        self._subscribe(connection)
                if not self._link.is_current(connection):
                    return
                now = time.monotonic()
                if self._callbacks:
                    needed_at = now
                if now - heard_at >= _PING_SECONDS:
                    if pinged:
                        raise TimeoutError
                    connection.send_command("PING")
                    heard_at, pinged = now, True

    def _subscribe(self, connection: Any) -> None:
        with self._lock:
            self._forget_those_who_left()
            changed, self._changed = self._changed, defaultdict(set)
            wanted = [channel for channel in changed if channel in self._callbacks]
        self._unconfirmed.extend(changed.pop(channel) for channel in wanted)
        commands = [it for it in (("SUBSCRIBE", *wanted), ("UNSUBSCRIBE", *changed)) if it[1:]]
        if commands:
            connection.send_packed_command([b"".join(connection.pack_commands(commands))])

    def _deliver(self, reply: Any) -> None:
        if reply[0] not in (b"message", b"subscribe"):
            return
        with self._lock:
            self._forget_those_who_left()
            callbacks = set(self._callbacks.get(reply[1], ()))
        if reply[0] == b"subscribe":  # Those who were watching already have missed nothing.
            callbacks &= self._unconfirmed.popleft()
            self._refusals.succeeded()
        for callback in callbacks:
            try:
                callback(reply[2] if reply[0] == b"message" else None)
            except Exception as error:
                log.error("A signal's callback raised %s.", type(error).__name__)
