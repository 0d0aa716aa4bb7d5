"""What is stored with a workflow's run, and with each of its children."""

from dataclasses import asdict, dataclass
from typing import Any

from onceward.core.engine.events import EventData
from onceward.core.engine.runs import RunRecord

WORKFLOW, CHILD_TURN = "workflow", "workflow_turn"
"""The two kinds of run."""


def session_of(first_run_id: str) -> str:
    """A workflow shares its session only with the runs that carry it on."""
    return f"workflow:{first_run_id}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Origin:
    """A run's `RunSpec.details`."""

    version: int | None = None
    """With none, the newest that its first worker has."""
    waiter: str | None = None
    """The run whose wait this one's end answers."""
    wait_id: str = ""
    depth: int = 0

    @classmethod
    def of(cls, run: RunRecord) -> "Origin":
        return cls(**run.spec.details.get("origin", {}))

    @property
    def details(self) -> dict[str, Any]:
        return {"origin": asdict(self)}


@dataclass(frozen=True, slots=True)
class Continued(EventData):
    """The workflow goes on as another run, which the commit that ends this one creates."""

    type = "workflow/continued"
    run_id: str
    arguments: dict[str, Any]

    def describe(self, width: int | None) -> str:
        return f"as run {self.run_id}"
