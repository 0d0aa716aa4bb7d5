"""The fallback for lost signals: one thread, and one query for all the runs that are watched."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary, ref

from onceward.core.errors import OncewardError
from onceward.models.reads import versions
from onceward.models.reads.versions import RunVersion
from onceward.service.backend import Backend

SECONDS_WITH_SIGNALS = 1.0
SECONDS_WITHOUT_SIGNALS = 0.1
# However many runs are watched, the poller leaves the database alone nine tenths of the time.
_REST_RATIO = 9
_LONGEST_REST_SECONDS = 5.0


@dataclass(eq=False, slots=True)
class _Watch:
    run_id: str
    callback: Callable[[], None]
    only_at_rest: bool
    version: int | None = -1
    """As last polled, or None if the run was gone."""

    def compare(self, version: RunVersion | None) -> None:
        before, self.version = self.version, version.version if version else None
        if before != self.version and (version is None or version.at_rest or not self.only_at_rest):
            self.callback()


class Poller:
    def __init__(self, backend: Backend) -> None:
        self._backend = ref(backend)
        self._lock = threading.Lock()
        self._watches: set[_Watch] = set()
        self._running = False

    @contextmanager
    def watch(
        self, run_id: str, callback: Callable[[], None], *, only_at_rest: bool
    ) -> Iterator[None]:
        """Call back when the run is first polled, and whenever it has changed since."""
        watch = _Watch(run_id, callback, only_at_rest)
        with self._lock:
            self._watches.add(watch)
            if not self._running:
                threading.Thread(target=self._run, name="onceward-poller", daemon=True).start()
                self._running = True
        try:
            yield
        finally:
            # No lock: the garbage collector may close a dropped stream on a thread that holds it.
            self._watches.discard(watch)

    def _run(self) -> None:
        backend, took = self._backend(), 0.0
        assert backend is not None
        while True:
            usual = SECONDS_WITH_SIGNALS if backend.broker.has_signals else SECONDS_WITHOUT_SIGNALS
            time.sleep(max(usual, min(took * _REST_RATIO, _LONGEST_REST_SECONDS)))
            with self._lock:
                watches = self._watches.copy()
                if not watches:
                    self._running = False
                    return
            began = time.monotonic()
            with suppress(OncewardError):  # The next round tries again.
                _poll(backend, watches)
            took = time.monotonic() - began


def _poll(backend: Backend, watches: set[_Watch]) -> None:
    run_ids = list({watch.run_id for watch in watches})
    found = backend.read(lambda tx: versions.of_runs(tx, run_ids))
    for watch in watches:
        watch.compare(found.get(watch.run_id))


_POLLERS: WeakKeyDictionary[Backend, Poller] = WeakKeyDictionary()
os.register_at_fork(after_in_child=_POLLERS.clear)  # The child has none of their threads.


def poller_of(backend: Backend) -> Poller:
    return _POLLERS.get(backend) or _POLLERS.setdefault(backend, Poller(backend))
