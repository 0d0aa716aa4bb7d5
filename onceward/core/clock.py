"""The clock for deadlines that must hold even if the machine is suspended."""

import time

# On Linux, `time.monotonic` stands still during a suspend. On macOS this clock does not.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def now() -> float:
    """Seconds since an arbitrary moment."""
    return time.clock_gettime(_CLOCK)
