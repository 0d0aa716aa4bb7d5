"""The one seam through which logs, metrics and traces see what a worker does."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from onceward.core.engine.draft import Draft
from onceward.core.engine.events import EventData
from onceward.core.engine.runs import RunRecord
from onceward.tasks.engine.attempts import Attempt

_NOTHING = nullcontext()


class Executing(Protocol):
    """An `Execution`, as other threads see it."""

    run_id: str
    token: str
    draft: Draft
    claimed: bool
    renewable: bool
    busy_since: float

    def ring(self) -> None: ...

    def request_reload(self) -> None: ...


class Observer:
    """Does nothing. A subclass must not block, raise or change what it is shown."""

    def executing(self, execution: Executing) -> AbstractContextManager[object]:
        """Surrounds an execution, on its thread, from before its claim."""
        return _NOTHING

    def dispatching(self, execution: Executing, attempt: Attempt) -> AbstractContextManager[object]:
        """Surrounds the launch of an attempt, which inherits the context variables set here."""
        return _NOTHING

    def committed(self, run: RunRecord, events: Sequence[EventData]) -> None:
        """These events are in the journal. A commit whose reply was lost is not reported."""
