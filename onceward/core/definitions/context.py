"""What a tool is told about the attempt that it is making."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic_core import core_schema


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """Given to a tool, reconciler or predicate that takes it as a parameter."""

    run_id: str
    owner: str
    session: str
    metadata: Mapping[str, Any] = field(repr=False)
    """What was given to `submit`. The model never sees it."""
    effect_key: str
    """A UUID, the same for every attempt at this effect. Use it as an idempotency key."""
    epoch: int
    """Grows each time the run is claimed. Use it as a fencing token."""
    deadline: datetime
    """When the attempt times out and its outcome counts as unknown."""
    _stop: threading.Event = field(default_factory=threading.Event, repr=False, compare=False)
    _report: Callable[[str], None] | None = field(default=None, repr=False, compare=False)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        """So that a tool may be wrapped in `validate_call`."""
        return core_schema.is_instance_schema(cls)

    @property
    def stopping(self) -> bool:
        """Whether a Stop has been heard. The tool may still finish; its result is recorded."""
        return self._stop.is_set()

    def progress(self, text: str) -> None:
        """Tell the run's stream how the tool is getting on. It never blocks.

        Call it as often as you like: only a few reports are kept, the last among them.
        """
        if self._report:
            self._report(str(text))
