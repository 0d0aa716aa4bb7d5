"""Fetching from Redis for lanes.

A stock worker fetches from all its queues with one blocking pop, and stops when its pool is full.
Ours gives each lane a channel that fetches only while that lane has a free slot. So a stop never
waits behind turns, nothing is prefetched, and kombu never has an unacknowledged message, whose
restoring crashes the consumer of Celery 5.7 when Redis dies.
"""

# mypy: allow-untyped-calls, disable-error-code="assignment,override"

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from math import inf
from queue import Empty
from typing import Any, Protocol

from kombu.transport import redis
from redis.exceptions import OutOfMemoryError

from onceward.adapters.broker import fetched_commands
from onceward.adapters.broker.channel.control import ControlChannel
from onceward.adapters.broker.queues import COMMANDS, URGENT, Letter
from onceward.adapters.broker.redis_link import RedisCommand

_MOST_AT_ONCE = 8
# A connection's first pop is short, since its reply is what shows that the lane is served.
_FIRST_POP_SECONDS = 0.01


class Intake(Protocol):
    """A lane, as a channel sees it."""

    @property
    def sources(self) -> Mapping[str, tuple[str, int]]:
        """The queue and priority of each list to fetch from, by its key."""

    def keys(self) -> Sequence[str]:
        """Those keys, the preferred first."""

    def room(self) -> int: ...

    def offer(self, letter: Letter) -> bool:
        """Start on a message, or return False to have it put back."""


class RedisChannel(ControlChannel):
    intake: Intake | None = None
    answered = False
    """Whether Redis has answered a pop on the present connection."""
    full_at = -inf
    """When Redis last refused a command for want of memory."""
    _resting_until = -inf

    @property
    def active_queues(self) -> Any:
        return self.intake.sources if self.intake else super().active_queues

    def replace_stale(self) -> str | None:
        if cause := super().replace_stale():
            self.answered = False
        return cause

    def _brpop_start(self, timeout: float | None = None) -> None:
        if self.intake is None:
            super()._brpop_start(timeout)
        elif self.intake.room() and (now := time.monotonic()) >= self._resting_until:
            timeout = self.brpop_timeout if self.answered else _FIRST_POP_SECONDS
            command: RedisCommand = ("BRPOP", *self.intake.keys(), timeout)
            if COMMANDS in self.intake.sources:
                command = fetched_commands.fetch(timeout)
            self._in_poll, self._brpop_sent_at = self.client.connection, now
            self.client.connection.send_command(*command)

    def _brpop_read(self, **options: object) -> object:
        if (intake := self.intake) is None:
            return super()._brpop_read(**options)
        if not self._in_poll:  # Redis has closed a full lane's idle connection: its `timeout`.
            self.client.connection.disconnect()
            raise Empty
        reply = self._read_pop()
        self.answered = True
        if reply is None:
            raise Empty
        if COMMANDS in intake.sources:
            if not intake.offer(Letter(COMMANDS, URGENT, reply)):
                self._call(*fetched_commands.give_back(reply))
            return True
        key, envelope = reply
        # Slots come free in bursts, so take a few more without a turn of the event loop each.
        if self._offer(intake, key, envelope) and (room := min(intake.room(), _MOST_AT_ONCE)) > 1:
            for envelope in self._call("RPOP", key, room) or ():
                self._offer(intake, key, envelope)
        return True

    def _read_pop(self) -> Any:
        try:
            return self.client.connection.read_response()
        except OutOfMemoryError:
            self.full_at = time.monotonic()
            if (command := self._call(*fetched_commands.fetch_when_full())) is None:
                self._resting_until = self.full_at + self.brpop_timeout
            return command
        finally:
            self._in_poll = None

    def _offer(self, intake: Intake, key: bytes, envelope: bytes) -> bool:
        taken = intake.offer(Letter(*intake.sources[key.decode()], envelope))
        if not taken:
            with suppress(OutOfMemoryError):  # The sweeper makes up for a lost wake-up.
                self._call("RPUSH", key, envelope)
        return taken

    def _call(self, *command: str | bytes | float) -> Any:
        self.client.connection.send_command(*command)
        return self.client.connection.read_response()


class RedisTransport(redis.Transport):
    Channel = RedisChannel
    # Closing waits for the pop in flight, so this is also how long a worker takes to exit.
    brpop_timeout = 0.5

    def replace_stale(self) -> str | None:
        causes = [channel.replace_stale() for channel in self.channels]
        return next(filter(None, causes), None)

    def drain_events(self, connection: object, timeout: float | None = None) -> None:
        """Flower has no event loop, and comes here every second."""
        self.replace_stale()
        super().drain_events(connection, timeout)

    def register_with_event_loop(self, connection: object, loop: Any) -> None:
        # kombu registers every socket again on each turn of the loop, at a failed system call each.
        def add_reader(fd: int, callback: Callable[..., object], *args: object) -> None:
            if loop.readers.get(fd) != (callback, args):
                type(loop).add_reader(loop, fd, callback, *args)

        loop.add_reader = add_reader
        loop.on_tick.clear()  # kombu leaves a callback behind for each connection that was lost.
        super().register_with_event_loop(connection, loop)
