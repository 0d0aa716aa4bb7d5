"""Starting many runs no faster than the worker can send their requests.

Requests that start together queue on one event loop, where their connections then time out.
"""

import threading
from collections.abc import Sized

from onceward.adapters.event_loop import await_running_loops

UNPACED_RUNS = 64
_LONGEST_SECONDS = 0.25
"""A loop that application code blocks must not keep every run from starting."""


class Pacer:
    def __init__(self, executions: Sized) -> None:
        self._executions = executions
        self._turn = threading.Lock()

    def await_turn(self) -> None:
        """It comes before the claim, so no deadline runs, and another worker may take the run."""
        if len(self._executions) >= UNPACED_RUNS:
            with self._turn:
                await_running_loops(_LONGEST_SECONDS)
