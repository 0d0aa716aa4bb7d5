"""Gates as an application declares them: on a tool for its calls, on an agent for its requests."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from math import ceil, inf, isnan
from typing import Any, ClassVar
from uuid import UUID

from onceward.core.definitions.context import Context
from onceward.core.engine.gates import NANOS, Check, GateKind, Unit
from onceward.core.engine.periods import PERIODS, Period
from onceward.core.errors import ConfigurationError
from onceward.core.limits import NAME_BYTES

Number = float | Decimal
Amount = Number | Callable[[Context], Number | Awaitable[Number]]
Key = Callable[[Context], object]

_LARGEST = 2**62
_LONGEST = timedelta(days=3650).total_seconds()


@dataclass(frozen=True, init=False)
class Gate:
    kind: ClassVar[GateKind]

    name: str
    limit: Amount
    unit: Unit
    per: float | Period | None
    key: Key | None

    def _define(self, name: str, amounts: Mapping[Unit, Any], per: Any, key: Key | None) -> None:
        try:
            if not isinstance(name, str) or not name.strip() or not _is_name(name):
                raise ValueError(f"its name must be text of 1 to {NAME_BYTES} bytes")
            given = [(unit, amount) for unit, amount in amounts.items() if amount is not None]
            if len(given) != 1:
                options = ("a number" if unit == "calls" else f"{unit}=" for unit in amounts)
                raise ValueError(f"give it {' or '.join(options)}{', not both' * bool(given)}")
            if not (key is None or callable(key)):
                raise ValueError("key is a function of Context, such as lambda ctx: ctx.owner")
            unit, limit = given[0]
            vars(self).update(name=name, limit=limit, unit=unit, per=self._span(per), key=key)
            if not callable(limit):
                self.whole_limit(limit)
        except ValueError as error:
            raise ConfigurationError(f"{type(self).__name__} {name!r}: {error}.") from None

    def _span(self, per: object) -> float | Period | None:
        seconds = per.total_seconds() if isinstance(per, timedelta) else per
        if isinstance(seconds, bool) or not isinstance(seconds, int | float):
            seconds = 0
        if not 0.001 <= seconds <= _LONGEST:
            words = f", or one of {', '.join(map(repr, PERIODS))}" * (self.kind == "budget")
            raise ValueError(f"per is seconds or a timedelta, up to ten years{words}, not {per!r}")
        return float(seconds)

    def whole_limit(self, amount: object) -> int | None:
        """In the units that SQL counts, or None for no limit. Raises `ValueError`."""
        least = 0 if self.kind == "budget" else 1
        if isinstance(amount, bool) or not isinstance(amount, int | float | Decimal):
            shown = "None" if amount is None else f"a {type(amount).__name__}"
            raise ValueError(f"its limit must be a number, not {shown}. math.inf means no limit")
        if (not isinstance(amount, int) and isnan(amount)) or amount < least:
            raise ValueError(f"its limit must be {least} or more, not {amount}")
        if amount == inf:
            return None
        if self.unit == "usd":
            return min(ceil(Decimal(str(amount)) * NANOS), _LARGEST)
        if amount != int(amount):
            raise ValueError(f"its limit must be a whole number, not {amount}")
        return min(int(amount), _LARGEST)

    def check(self, amount: object, key: object) -> Check:
        """What to ask of SQL, given what its functions returned. Raises `ValueError`."""
        tenant = key_text(key) if self.key else None
        return Check(self.kind, self.name, tenant, self.whole_limit(amount), self.unit, self.per)


class Rate(Gate):
    """Lets no more than `limit` calls or requests through in any window of `per`.

    Args:
        name: Gates with one name are one gate, across the fleet.
        limit: A number, or a function of `Context` that gives one.
        per: The window, in seconds or as a timedelta.
        tokens: In place of `limit`, to count a model's input and output tokens.
        key: A function of `Context`. Each of its values has a window of its own.
    """

    kind = "rate"

    def __init__(
        self,
        name: str,
        limit: Amount | None = None,
        per: float | timedelta = 1,
        *,
        tokens: Amount | None = None,
        key: Key | None = None,
    ) -> None:
        self._define(name, {"calls": limit, "tokens": tokens}, per, key)


class Concurrency(Gate):
    """Lets no more than `limit` calls or requests be under way at once.

    An attempt whose outcome is unknown keeps its place until it can no longer land. `name`, `limit`
    and `key` are as for `Rate`.
    """

    kind = "concurrency"

    def __init__(self, name: str, limit: Amount, *, key: Key | None = None) -> None:
        self._define(name, {"calls": limit}, None, key)

    def _span(self, per: object) -> None:
        return None


class Budget(Gate):
    """Fails a run with `budget_exhausted` once the period's recorded spend has reached the limit.

    Args:
        name: Gates with one name are one gate, across the fleet.
        usd: Dollars at list prices: a number, or a function of `Context` that gives one.
        tokens: In place of `usd`, input plus output tokens.
        per: "hour", "day", "week", "month" or "year" by the calendar in UTC, or a duration.
        key: A function of `Context`. Each of its values has a budget of its own.
    """

    kind = "budget"

    def __init__(
        self,
        name: str,
        *,
        usd: Amount | None = None,
        tokens: Amount | None = None,
        per: Period | float | timedelta = "month",
        key: Key | None = None,
    ) -> None:
        self._define(name, {"usd": usd, "tokens": tokens}, per, key)

    def _span(self, per: object) -> float | Period | None:
        return next((period for period in PERIODS if period == per), None) or super()._span(per)


def key_text(key: object) -> str:
    """So that 7 and "7" are one tenant. Raises `ValueError`."""
    if isinstance(key, bool) or not isinstance(key, str | int | UUID):
        shown = "None" if key is None else f"a {type(key).__name__}"
        raise ValueError(f"its key must be text, a whole number or a UUID, not {shown}")
    text = str.__str__(key) if isinstance(key, str) else str(key)  # An enum gives its value.
    if not (text and _is_name(text)):
        raise ValueError(f"its key must be text of 1 to {NAME_BYTES} bytes")
    return text


def gate_list(given: object) -> tuple[Gate, ...]:
    """A `gates=` option, each gate once. Raises `ValueError`."""
    gates: list[Any] = list(given) if isinstance(given, Iterable) else [None]
    if not all(isinstance(gate, Gate) for gate in gates):
        raise ValueError("gates takes a list of Rate, Concurrency and Budget, as in gates=[...]")
    return distinct(gates)


def call_gate_list(given: object) -> tuple[Gate, ...]:
    """The same, for a tool's calls."""
    gates = gate_list(given)
    for gate in gates:
        if gate.kind == "rate" and gate.unit == "tokens":
            raise ValueError(f"the rate {gate.name!r} counts a model's tokens. Give it to an agent")
    return gates


def distinct(gates: Iterable[Gate]) -> tuple[Gate, ...]:
    """Raises `ValueError` if two have one name and cannot be one gate."""
    found: dict[str, Gate] = {}
    for gate in gates:
        if differs := _difference(found.setdefault(gate.name, gate), gate):
            raise ValueError(
                f"two gates named {gate.name!r} differ in their {differs}. Gates with one name "
                "are one gate, so rename one or make them alike"
            )
    return tuple(found.values())


def _difference(one: Gate, other: Gate) -> str | None:
    fixed = not (callable(one.limit) or callable(other.limit))
    alike = {
        "kind": one.kind == other.kind,
        "unit": one.unit == other.unit,
        "per": one.per == other.per,
        "key": (one.key is None) == (other.key is None),
        "limit": not fixed or one.whole_limit(one.limit) == other.whole_limit(other.limit),
    }
    return next((what for what, same in alike.items() if not same), None)


def _is_name(text: str) -> bool:
    """Any text that both databases store, such as an owner's name."""
    storable = "\0" not in text and not any("\ud800" <= char <= "\udfff" for char in text)
    return storable and len(text.encode()) <= NAME_BYTES
