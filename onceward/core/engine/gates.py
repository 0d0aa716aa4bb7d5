"""Gates as one admission meets them, with their functions already called."""

from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import sha256
from typing import Literal

from onceward.core.engine.periods import Period
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import Failure

GateKind = Literal["rate", "concurrency", "budget", "pace"]
"""A `pace` is the rate that the fleet sets for itself, at a provider that has refused it."""
Unit = Literal["calls", "tokens", "usd"]

NANOS = 10**9
_PLACE_RANKS_AS_SECONDS = 60.5
"""So a place is kept only for a rate of a minute or less, and never for a longer one."""


@dataclass(frozen=True, slots=True)
class Check:
    kind: GateKind
    name: str
    key: str | None
    limit: int | None
    """Dollars are in billionths. None is no limit."""
    unit: Unit = "calls"
    per: float | Period | None = None

    @property
    def id(self) -> str:
        """Equal wherever the gate and the key are. It does not reveal the key."""
        measure = self.per if self.kind == "budget" else self.unit
        name = "" if self.kind == "pace" else self.name
        return sha256(repr((self.kind, measure, name, self.key)).encode()).hexdigest()[:32]

    @property
    def rank(self) -> tuple[bool, bool, float, str]:
        """A run keeps its turn at one gate only while it waits at a later one, so none deadlocks.

        A tenant's own gates come first, so that waiting at those keeps nothing from others. Then
        the slowest to open does, so that a quick gate is not kept idle for it. A pace comes last,
        so that the queues of the others stay as they are when one begins.
        """
        seconds = self.per if isinstance(self.per, float) else _PLACE_RANKS_AS_SECONDS
        return self.kind == "pace", self.key is None, -seconds, self.id

    @property
    def window(self) -> float:
        """How long a rate counts a pass. One call may take longer to arrive than the next does."""
        assert isinstance(self.per, float)
        return self.per + min(self.per * 0.04, 0.25)

    @property
    def meters(self) -> bool:
        """Whether it counts what replies use."""
        return self.kind == "budget" or self.unit == "tokens"

    def exhausted(self, spent: int, until: str) -> Failure:
        def shown(amount: int) -> str:
            return f"${Decimal(amount) / NANOS:f}" if self.unit == "usd" else f"{amount} tokens"

        whose = f" of {self.key!r}" if self.key else ""
        return Failure(
            "budget_exhausted",
            f"The budget {self.name!r}{whose} is used up: {shown(spent)} of "
            f"{shown(self.limit or 0)}. Raise it, or submit again from {until}.",
        )


def pace_of(model: str, cooldown_key: str) -> Check:
    return Check("pace", model, cooldown_key, None, per=1.0)


@dataclass(frozen=True)
class GateWait(WaitFor):
    """A place in a gate's queue. It ends as `elapsed` when the run's turn comes."""

    kind = "gate"

    gate: str
    gate_kind: GateKind
    key: str | None = None

    def describe(self) -> str:
        if self.gate_kind == "pace":
            return f"Its turn at {self.gate}, which has been refusing requests."
        whose = f" for {self.key!r}" if self.key else ""
        return f"Its turn at the gate {self.gate_kind.capitalize()} {self.gate!r}{whose}."


@dataclass(frozen=True, slots=True)
class Used:
    """What one reply used, as far as its provider said."""

    effect: str
    attempt: int
    input_tokens: int | None
    output_tokens: int | None
    cost: Decimal | None


@dataclass(frozen=True, slots=True)
class Refused:
    """A provider said that it is asked too often."""

    effect: str
    attempt: int
    pace: Check
    seconds: float


@dataclass(slots=True)
class GateChanges:
    """What one commit does at gates."""

    settled: list[tuple[str, int]] = field(default_factory=list)
    """The attempts that are known to be over, each with its effect."""
    used: list[Used] = field(default_factory=list)
    refused: list[Refused] = field(default_factory=list)
