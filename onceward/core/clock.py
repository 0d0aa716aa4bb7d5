"""The clock for deadlines that must hold even if the machine is suspended."""

import time
from math import inf

# On Linux, `time.monotonic` stands still during a suspend. On macOS this clock does not.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
_PAUSE_SECONDS = 1.0


def now() -> float:
    """Seconds since an arbitrary moment."""
    return time.clock_gettime(_CLOCK)


class Pauses:
    """Notices that the whole process has stood still, as under SIGSTOP or a machine's migration."""

    def __init__(self) -> None:
        self._due_at, self._resumed_at = inf, -inf

    def tick(self, next_in: float) -> None:
        """Until something calls this at an interval, no pause is seen."""
        if self._is_overdue:
            self._resumed_at = now()
        self._due_at = now() + next_in

    def since(self, moment: float) -> bool:
        return self._is_overdue or self._resumed_at > moment

    @property
    def _is_overdue(self) -> bool:
        return now() > self._due_at + _PAUSE_SECONDS
