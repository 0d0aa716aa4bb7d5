"""Waiting for a condition, so that no test depends on how fast the machine is."""

import inspect
import time


def until(condition, timeout=60, *, what=None):
    """Return the first truthy value of `condition()`, or fail saying what was waited for."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        if time.monotonic() >= deadline:
            raise AssertionError(
                f"Waited {timeout:g} s for: {what or _describe(condition)}\nLast value: {value!r}"
            )
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def _describe(condition):
    try:
        return inspect.getsource(condition).strip()
    except (OSError, TypeError):
        return repr(condition)
