"""Serving the requests of concurrent threads together."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

LARGEST_BATCH = 64
PATIENCE_SECONDS = 0.5


class _Request(Generic[T, R]):
    __slots__ = ("error", "item", "leads", "result", "taken", "turn")
    result: R

    def __init__(self, item: T) -> None:
        self.item = item
        self.taken = False
        self.leads: list[_Request[T, R]] | None = None
        self.error: BaseException | None = None
        self.turn = threading.Lock()
        self.turn.acquire()


class Batcher(Generic[T, R]):
    """A lone caller is served at once, on its own thread. Those that arrive meanwhile queue, and
    the first of them then serves them all. So batches grow with the load, and nobody waits for one.

    Whoever has queued for `PATIENCE_SECONDS` starts the next batch without waiting any longer, so a
    batch that is stuck on a silent connection holds up only its own members.
    """

    def __init__(self, serve: Callable[[Sequence[T]], Sequence[R]]) -> None:
        self._serve = serve
        self._lock = threading.Lock()
        self._queue: list[_Request[T, R]] = []
        self._newest: list[_Request[T, R]] | None = None
        """The batch whose end starts the next. None if nothing is being served."""

    def __call__(self, item: T) -> R:
        request: _Request[T, R] = _Request(item)
        with self._lock:
            self._queue.append(request)
            if self._newest is None:
                self._start_batch(request)
        if not request.turn.acquire(timeout=PATIENCE_SECONDS):
            with self._lock:
                if not request.taken:
                    self._start_batch(request)
            request.turn.acquire()
        if request.leads:
            self._serve_batch(request.leads)
        if request.error:
            raise request.error
        return request.result

    def _start_batch(self, leader: _Request[T, R]) -> None:
        self._queue.remove(leader)
        self._newest = leader.leads = [leader, *self._queue[: LARGEST_BATCH - 1]]
        del self._queue[: LARGEST_BATCH - 1]
        for request in leader.leads:
            request.taken = True
        leader.turn.release()

    def _serve_batch(self, batch: list[_Request[T, R]]) -> None:
        batch[0].leads = None  # Or the batch would be a cycle, left to the garbage collector.
        try:
            results = self._serve([request.item for request in batch])
            for request, result in zip(batch, results, strict=True):
                request.result = result
        except BaseException as error:
            for request in batch:
                request.error = error
        with self._lock:
            if self._newest is batch:
                self._newest = None
                if self._queue:
                    self._start_batch(self._queue[0])
        for request in batch[1:]:
            request.turn.release()
