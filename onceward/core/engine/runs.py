"""A run's row, as a typed value."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import NAMESPACE_URL, UUID, uuid5

from onceward.core.conversation.history import History
from onceward.core.engine.gates import Check
from onceward.core.engine.priorities import Priority
from onceward.core.limits import Limits

Status = Literal["queued", "running", "waiting", "reconciling", "completed", "failed", "cancelled"]
ENDED: tuple[Status, ...] = ("completed", "failed", "cancelled")

_SESSIONS = uuid5(NAMESPACE_URL, "onceward:sessions")


def session_id(owner: str, session: str) -> str:
    return str(uuid5(_SESSIONS, f"{owner}\0{session}"))


def derived_id(run_id: str, name: str) -> str:
    """A UUID that every worker derives alike, such as an effect's key from its position."""
    return str(uuid5(UUID(run_id), name))


@dataclass(frozen=True, slots=True)
class Lineage:
    """What a retry has from the runs before it: the first one's id, and the sum of their epochs."""

    origin: str
    epochs: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RunSpec:
    """What the run was accepted with."""

    metadata: dict[str, Any] = field(default_factory=dict)
    limits: Limits | None = None
    trace: dict[str, str] = field(default_factory=dict)
    priority: Priority = "normal"
    """A run with a parent gets its parent's, whatever is given here."""
    details: dict[str, Any] = field(default_factory=dict)
    """Whatever the run's kind needs."""
    needs: tuple[str, ...] = ()
    """What even its first worker must know of: see `needs.py`."""
    budgets: tuple[Check, ...] = ()
    """Its ancestors', which its own requests count against too."""
    lineage: Lineage | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class RunConfig:
    """The agent's configuration, frozen at the run's first claim."""

    limits: Limits
    tools: tuple[str, ...]
    model: str = ""
    model_by_name: bool = False
    """Whether the name alone gives the model. If not, the agent's own object serves."""
    fallbacks: tuple[str, ...] = ()
    """The name of every model that may answer, if there is more than one."""
    fallbacks_by_name: tuple[str, ...] = ()
    """Those of them that the name alone gives."""
    instructions: str = ""
    model_settings: dict[str, Any] = field(default_factory=dict)
    live_settings: tuple[str, ...] = ()
    """The names of the settings that are not stored."""
    tool_set: str | None = None
    """The digest of the tool definitions that the first request offered."""
    output_schema: dict[str, Any] | None = None
    history: History = field(default_factory=History)
    hold_for: float | None = None
    model_recovery: Literal["retry", "hold"] = "retry"
    parallel_tools: bool = False
    version: int | None = None
    """Of the code, for a kind of run that has versions."""
    needs: tuple[str, ...] = ()
    """See `needs.py`."""
    meters: tuple[Check, ...] = ()
    """The gates that count what its replies use, as of its latest request."""
    holds_places: bool = False
    """Whether any attempt has needed a place at a `Concurrency` gate."""


def storable_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The plain values. Headers and bodies may hold credentials, so the live agent gives those."""
    return {k: v for k, v in settings.items() if isinstance(v, str | int | float | None)}


@dataclass(slots=True, kw_only=True)
class RunRecord:
    id: str
    owner: str
    session: str
    session_id: str
    position: int
    kind: str
    agent: str
    parent_id: str | None
    spec: RunSpec
    config: RunConfig | None = None

    status: Status = "queued"
    version: int
    seq: int
    epoch: int = 0
    claim: str | None = None
    """The token of the claim that holds the lease, or that held it last."""
    worker: str | None = None
    takeovers: int = 0
    """Takeovers since the run last made progress."""
    lease_until: datetime | None = None
    wake_at: datetime | None = None
    stop_requested_at: datetime | None = None
    active_seconds: float = 0.0
    spilled_bytes: int = 0

    now: datetime
    """The database's clock when the row was read."""

    @property
    def origin(self) -> str:
        """What effect keys are derived from, so that a call keeps its key in a retry."""
        return self.spec.lineage.origin if self.spec.lineage else self.id

    @property
    def fencing_epoch(self) -> int:
        """The epoch that tools see. Under one effect key it never falls."""
        return self.epoch + (self.spec.lineage.epochs if self.spec.lineage else 0)

    @property
    def ended(self) -> bool:
        return self.status in ENDED

    @property
    def stopped(self) -> bool:
        return self.stop_requested_at is not None

    @property
    def leased(self) -> bool:
        return self.lease_until is not None and self.lease_until > self.now
