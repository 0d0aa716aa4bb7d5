"""Serving the requests of concurrent threads together."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

LARGEST_BATCH = 64


class _Request(Generic[T, R]):
    __slots__ = ("error", "item", "result", "served", "turn")
    result: R

    def __init__(self, item: T) -> None:
        self.item = item
        self.served = False
        self.error: BaseException | None = None
        self.turn = threading.Lock()
        self.turn.acquire()


class Batcher(Generic[T, R]):
    """A lone caller is served at once, on its own thread. Those that arrive meanwhile queue, and
    the first of them then serves them all. So batches grow with the load, and nobody waits for one.
    """

    def __init__(self, serve: Callable[[Sequence[T]], Sequence[R]]) -> None:
        self._serve = serve
        self._lock = threading.Lock()
        self._queue: list[_Request[T, R]] = []

    def __call__(self, item: T) -> R:
        request: _Request[T, R] = _Request(item)
        with self._lock:
            self._queue.append(request)
            first = len(self._queue) == 1
        if not first:
            request.turn.acquire()
        if not request.served:
            self._serve_next()
        if request.error:
            raise request.error
        return request.result

    def _serve_next(self) -> None:
        batch = self._queue[:LARGEST_BATCH]
        try:
            results = self._serve([request.item for request in batch])
            for request, result in zip(batch, results, strict=True):
                request.result = result
        except BaseException as error:
            for request in batch:
                request.error = error
        with self._lock:
            del self._queue[: len(batch)]
            following = self._queue[:1]
        for request in batch:
            request.served = True
        for request in following + batch[1:]:
            request.turn.release()
