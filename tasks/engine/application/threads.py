"""Threads for calls, made on demand and reused."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

Job = Callable[[], object]

_LINGER_SECONDS = 0.2


class Threads(ThreadPoolExecutor):
    """`start` hands a job straight to a thread that has just done one.

    That spares it the future and the semaphore of `submit`, which cost more than a quick tool.
    """

    def __init__(self, most: int, name: str) -> None:
        super().__init__(most, name)
        self._lingering: list[SimpleQueue[Job]] = []

    def start(self, job: Job) -> None:
        """The job must not raise."""
        try:
            mailbox = self._lingering.pop()
        except IndexError:
            self.submit(self._serve, [job])
        else:
            mailbox.put(job)

    def _serve(self, first: list[Job]) -> None:
        """The job comes in a list, so that the pool does not keep it alive."""
        mailbox: SimpleQueue[Job] = SimpleQueue()
        first.pop()()
        while job := self._next(mailbox):
            job()
            del job

    def _next(self, mailbox: "SimpleQueue[Job]") -> Job | None:
        self._lingering.append(mailbox)
        try:
            return mailbox.get(timeout=_LINGER_SECONDS)
        except Empty:
            try:
                self._lingering.remove(mailbox)
            except ValueError:  # It has just been chosen.
                return mailbox.get()
            return None
