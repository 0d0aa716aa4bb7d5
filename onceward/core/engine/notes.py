"""Notes on a run for its developers and operators. No model and no browser user reads them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    kind: Literal["traceback", "late_result", "completion"]
    """A late result came from an attempt that had been judged not to have happened."""
    subject: str
    """Whose it is, such as "tool refund" or "instructions of support"."""
    effect: str = ""
    attempt: int = 0
    text: str
    at: datetime | None = None
    """Set once it is stored."""

    @property
    def title(self) -> str:
        place = f" at {self.effect}, attempt {self.attempt}" if self.effect else ""
        if self.kind == "traceback":
            return f"Traceback of the {self.subject}{place}"
        if self.kind == "completion":
            return f"The job of the {self.subject}{place} was completed after the call had a result"
        return (
            f"The {self.subject}{place} succeeded after it was given up, so the effect may have "
            "been repeated. It returned"
        )
