"""Logging an outage as one story: its start, an occasional reminder, and its end."""

import logging
import threading
import time
from collections.abc import Callable

from onceward.core.errors import OncewardError

REMINDER_SECONDS = 60


class Outage:
    """Whether one thing is failing. Any number of threads may report each of their tries."""

    def __init__(
        self, log: logging.Logger, subject: str, *, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """`subject` begins each line, as in "Redis is failing" and "Redis works again"."""
        self._log, self._subject, self._clock = log, subject, clock
        self._lock = threading.Lock()
        self._failures = 0
        self.began = self.failed_at = self._logged = 0.0

    @property
    def ongoing(self) -> bool:
        return self._failures > 0

    def failed(self, cause: BaseException | str) -> None:
        """Of an exception that is not ours only the type is logged: it may quote a secret."""
        reason = cause if isinstance(cause, OncewardError | str) else type(cause).__name__
        with self._lock:
            now = self.failed_at = self._clock()
            self._failures += 1
            if self._failures == 1:
                self.began = self._logged = now
                self._log.warning("%s is failing: %s", self._subject, reason)
            elif now - self._logged >= REMINDER_SECONDS:
                self._logged = now
                self._log.warning(
                    "%s is still failing %s: %s", self._subject, self._tally(), reason
                )

    def succeeded(self) -> None:
        """Cheap enough to call after every success."""
        if not self._failures:
            return
        with self._lock:
            if self._failures:
                self._log.info("%s works again %s", self._subject, self._tally())
                self._failures = 0

    def _tally(self) -> str:
        tries = "1 try" if self._failures == 1 else f"{self._failures} tries"
        return f"after {self._clock() - self.began:.0f} s and {tries}"
