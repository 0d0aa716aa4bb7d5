"""kombu's transport for a folder, on our own layout."""

# mypy: allow-untyped-calls, disable-error-code="assignment,override"

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from queue import Empty

from celery.worker.state import maybe_shutdown
from kombu.transport import filesystem
from kombu.utils import json

from onceward.adapters.broker.channel.fetching import Intake
from onceward.adapters.broker.queues import URGENT, Letter
from onceward.adapters.broker.spool import Spool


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
        for key in self.intake.keys() if self.intake.room() else ():
            if letter := self._spool.take(*self.intake.sources[key]):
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


class FileTransport(filesystem.Transport):
    Channel = FileChannel
    polling_interval = 0.05
