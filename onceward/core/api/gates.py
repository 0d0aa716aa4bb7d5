"""What a reader is told of gates and of spend."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from onceward.core.engine.gates import GateKind
from onceward.core.engine.priorities import Priority


@dataclass(frozen=True, slots=True, kw_only=True)
class Spend:
    """What the replies under one budget and key used in one period."""

    budget: str
    key: str | None
    starts_at: datetime
    ends_at: datetime
    usd: Decimal
    """At list prices."""
    tokens: int
    requests: int
    unpriced_requests: int
    """Replies whose price is not known. They add nothing to `usd`."""
    limit_usd: Decimal | None
    limit_tokens: int | None
    """The limit as of the latest reply. Both are None if there was none."""

    @property
    def exhausted(self) -> bool:
        if self.limit_usd is not None:
            return self.usd >= self.limit_usd
        return self.limit_tokens is not None and self.tokens >= self.limit_tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class GateQueue:
    """The calls and requests that wait at one gate, for one key."""

    gate: str
    kind: GateKind
    key: str | None
    waiting: int
    since: datetime
    """When the one that has waited longest came."""
    used: int
    """The places that are taken, or the calls or tokens in the window."""
    limit: int | None
    """For a provider's pace, the requests a second that it was last seen to take."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GateTotal:
    """One gate, over all its keys."""

    gate: str
    kind: GateKind
    used: int
    waiting: int
    age: float
    """For how many seconds the oldest has waited."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BudgetTotal:
    """One budget's current period, over all its keys."""

    budget: str
    usd: Decimal
    tokens: int
    unpriced_requests: int
    exhausted_keys: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Backlog:
    """The runs of one priority that a free worker would take now."""

    priority: Priority
    runs: int
    age: float
    """For how many seconds the oldest has waited."""
