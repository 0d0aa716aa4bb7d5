"""Every override of something private to kombu. tests/broker pins each one.

A stock worker fetches from all its queues with one blocking pop, and stops when its pool is full.
Ours gives each lane a channel that fetches only while that lane has a free slot. So a stop never
waits behind turns, nothing is prefetched, and kombu never has an unacknowledged message, whose
restoring crashes the consumer of Celery 5.7 when Redis dies.
"""

# kombu has few annotations, and the types inferred for its attributes are too narrow.
# mypy: allow-untyped-calls, disable-error-code="assignment,override"

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any, Protocol

from celery.worker.state import maybe_shutdown
from kombu import connection as kombu_connection
from kombu import pidbox
from kombu.transport import filesystem, redis
from kombu.utils import json

from onceward.adapters import fetched_commands
from onceward.adapters.queues import COMMANDS, URGENT, Letter, list_key
from onceward.adapters.redis_link import RedisCommand
from onceward.adapters.spool import Spool

_MOST_AT_ONCE = 8


class Intake(Protocol):
    """A lane, as a channel sees it."""

    @property
    def sources(self) -> Sequence[tuple[str, int]]:
        """The queues and priorities to fetch from, the preferred first."""

    def room(self) -> int: ...

    def has_room(self) -> bool: ...

    def offer(self, letter: Letter) -> bool:
        """Start on a message, or return False to have it put back."""


def attach(connection: Any, intakes: Sequence[Intake]) -> None:
    """Make the connection fetch for these lanes, in place of Celery's own task consumer."""
    connection.default_channel.intake = intakes[0]
    for intake in intakes[1:]:
        connection.channel().intake = intake


class RedisChannel(redis.Channel):
    keyprefix_queue = "onceward.binding.%s"
    keyprefix_binding_deadlines = "onceward.binding_deadlines"
    keyprefix_binding_permanent = "onceward.binding_permanent.%s"
    ack_emulation = False

    intake: Intake | None = None
    _asked: dict[str, tuple[str, int]]

    @property
    def active_queues(self) -> Sequence[object]:
        return self.intake.sources if self.intake else super().active_queues

    def _brpop_start(self, timeout: float | None = None) -> None:
        if self.intake is None:
            super()._brpop_start(timeout)
        elif self.intake.has_room():
            self._asked = {list_key(*source): source for source in self.intake.sources}
            command: RedisCommand = ("BRPOP", *self._asked, self.brpop_timeout)
            if COMMANDS in self._asked:
                command = fetched_commands.fetch(self.brpop_timeout)
            self._in_poll = self.client.connection
            self._brpop_sent_at = time.monotonic()
            self.client.connection.send_command(*command)

    def _brpop_read(self, **options: object) -> object:
        if self.intake is None:
            return super()._brpop_read(**options)
        try:
            reply = self.client.connection.read_response()
        finally:
            self._in_poll = None
        if reply is None:
            raise Empty
        if COMMANDS in self._asked:
            letter, put_back = Letter(COMMANDS, URGENT, reply), fetched_commands.give_back(reply)
        else:
            letter, put_back = Letter(*self._asked[reply[0].decode()], reply[1]), ("RPUSH", *reply)
        if not self.intake.offer(letter):
            self.client.connection.send_command(*put_back)
            self.client.connection.read_response()
        elif COMMANDS not in self._asked:
            self._fill(self.intake, reply[0], letter)
        return True

    def _fill(self, intake: Intake, key: bytes, first: Letter) -> None:
        """Slots come free in bursts, so take a few more without a turn of the event loop each."""
        if (room := min(intake.room(), _MOST_AT_ONCE)) < 2:
            return
        connection = self.client.connection
        connection.send_command("RPOP", key, room)
        for envelope in connection.read_response() or ():
            if not intake.offer(Letter(first.queue, first.priority, envelope)):
                connection.send_command("RPUSH", key, envelope)
                connection.read_response()

    def close(self) -> None:
        # kombu gives up at the first error, which would leave the other lanes' pops waiting in
        # Redis for a message that nobody reads.
        try:
            with suppress(*self.connection_errors, self.ResponseError):
                super().close()
        finally:
            self._disconnect_pools()


class FileChannel(filesystem.Channel):
    """kombu's own layout can hand out a half-written file, and has no priorities."""

    intake: Intake | None = None

    @cached_property
    def _spool(self) -> Spool:
        return Spool(Path(self.data_folder_in))

    def drain_events(
        self, timeout: float | None = None, callback: Callable[..., object] | None = None
    ) -> object:
        if self.intake is None:
            return super().drain_events(timeout, callback)
        maybe_shutdown()  # Celery's polling loop would look only every two seconds.
        for source in self.intake.sources if self.intake.has_room() else ():
            if letter := self._spool.take(*source):
                if not self.intake.offer(letter):
                    self._spool.put(letter)
                return True
        raise Empty

    def _put(self, queue: str, payload: object, **_: object) -> None:
        self._spool.put(Letter(queue, URGENT, json.dumps(payload).encode()))

    def _get(self, queue: str) -> object:
        if letter := self._spool.take(queue, URGENT):
            return json.loads(letter.envelope)
        raise Empty

    def _size(self, queue: str) -> int:
        return self._spool.depth(queue, URGENT)

    def _purge(self, queue: str) -> int:
        return self._spool.remove(queue)


class RedisTransport(redis.Transport):
    Channel = RedisChannel
    # Closing waits for the pop in flight, so this is also how long a worker takes to exit.
    brpop_timeout = 0.5

    def register_with_event_loop(self, connection: object, loop: Any) -> None:
        # kombu registers every socket again on each turn of the loop, at a failed system call each.
        def add_reader(fd: int, callback: Callable[..., object], *args: object) -> None:
            if loop.readers.get(fd) != (callback, args):
                type(loop).add_reader(loop, fd, callback, *args)

        loop.add_reader = add_reader
        super().register_with_event_loop(connection, loop)


class FileTransport(filesystem.Transport):
    Channel = FileChannel
    polling_interval = 0.05


class Connection(kombu_connection.Connection):
    """Shows the usual scheme in its URL, from which Flower tells the kind of broker."""

    def as_uri(self, *args: Any, **kwargs: Any) -> str:
        scheme = "rediss" if self.ssl else self.transport.driver_type
        return f"{scheme}://{super().as_uri(*args, **kwargs).partition('://')[2]}"


class Mailbox(pidbox.Mailbox):
    @property
    def oid(self) -> str:
        """Starts the name of the key on which replies to Flower arrive."""
        return f"onceward.{super().oid}"
