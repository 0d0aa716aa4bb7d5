"""Starting many runs no faster than the worker can send their requests.

Requests that start together queue on one event loop, where their connections then time out.
"""

import threading
from collections.abc import Sized

from onceward.adapters.event_loop import await_running_loops

UNPACED_RUNS = 64
BLOCKED_SECONDS = 2.0


class Pacer:
    def __init__(self, executions: Sized, draining: threading.Event) -> None:
        self._executions, self._draining = executions, draining
        self._turn = threading.Lock()

    def await_turn(self) -> None:
        """It comes before the claim, so no deadline runs, and another worker may take the run."""
        if len(self._executions) >= UNPACED_RUNS:
            with self._turn:
                if not self._draining.is_set():
                    await_running_loops(BLOCKED_SECONDS)
