"""Signal handlers that a process has for itself, and that a tool's forked child lacks."""

import os
import signal
import threading
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

_inherited_handlers: dict[signal.Signals, Any] = {}
"""What handled each signal before the worker did."""
_forking = threading.local()


def set_handlers(
    signals: Iterable[signal.Signals], handler: Callable[[int, FrameType | None], object]
) -> None:
    _inherited_handlers.update({it: signal.signal(it, handler) for it in signals})


def restore_handlers() -> None:
    while _inherited_handlers:
        signal.signal(*_inherited_handlers.popitem())


def _before_fork() -> None:
    """A signal that came before the child had its handlers back would be swallowed."""
    _forking.mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)


def _after_fork() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, _forking.mask)


def _in_child() -> None:
    """A tool's child is no worker: `terminate` must end it, and not ask it to drain."""
    restore_handlers()
    _after_fork()


os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
