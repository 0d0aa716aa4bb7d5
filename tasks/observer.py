"""The one seam through which logs, metrics and traces see what a worker does."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from onceward.core.events import EventData
from onceward.core.runs import RunRecord
from onceward.tasks.attempts import Attempt

if TYPE_CHECKING:
    from onceward.tasks.execution import Execution

_NOTHING = nullcontext()


class Observer:
    """Does nothing. A subclass must not block, raise or change what it is shown."""

    def executing(self, execution: "Execution") -> AbstractContextManager[object]:
        """Surrounds an execution, on its thread, from before its claim."""
        return _NOTHING

    def dispatching(
        self, execution: "Execution", attempt: Attempt
    ) -> AbstractContextManager[object]:
        """Surrounds the launch of an attempt, which inherits the context variables set here."""
        return _NOTHING

    def committed(self, run: RunRecord, events: Sequence[EventData]) -> None:
        """These events are in the journal. A commit whose reply was lost is not reported."""
