"""The fixed limits, and those that an agent or a turn may choose."""

from dataclasses import dataclass, fields
from datetime import timedelta
from math import isfinite

from onceward.core.errors import ConfigurationError

KIB = 1024
MIB = 1024 * KIB

INPUT_BYTES = 4 * MIB
NAME_BYTES = 256
METADATA_BYTES = 64 * KIB
JSON_DEPTH = 64
INLINE_RESULT_BYTES = 64 * KIB
ATTEMPTS = 5
PARALLEL_CALLS = 32
REPLAYED_CALLS = 50_000
OUTPUT_RETRIES = 2
EARLY_STOP_SECONDS = 3600.0
LONGEST_WAIT_SECONDS = 3650 * 86400
ISOLATE_AT_TAKEOVER = 2
"""From this takeover without progress on, a run executes in a process of its own."""
GIVE_UP_AT_TAKEOVER = ISOLATE_AT_TAKEOVER + 3


def positive_seconds(name: str, duration: float | timedelta) -> float:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if not (isinstance(seconds, int | float) and isfinite(seconds) and seconds > 0):
        raise ConfigurationError(
            f"{name} must be a positive number of seconds or a timedelta, not {duration!r}."
        )
    return float(seconds)


def wait_seconds(name: str, duration: float | timedelta) -> float:
    if (seconds := positive_seconds(name, duration)) > LONGEST_WAIT_SECONDS:
        raise ConfigurationError(f"{name} must be at most ten years, not {duration!r}.")
    return seconds


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """What one run may use. A field left as None falls back to the agent's, then the default."""

    steps: int | None = None
    tool_calls: int | None = None
    seconds: float | None = None
    """Time spent in model requests and tools. Waits, holds and outages are free."""
    tokens: int | None = None
    """Input plus output tokens, as providers report them."""
    spilled_bytes: int | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None:
            object.__setattr__(self, "seconds", positive_seconds("Limits.seconds", self.seconds))
        for name in ("steps", "tool_calls", "tokens", "spilled_bytes"):
            value = getattr(self, name)
            if value is not None and (type(value) is not int or value < 0):
                raise ConfigurationError(
                    f"Limits.{name} must be a whole number, 0 or more, not {value!r}."
                )


DEFAULT_LIMITS = Limits(steps=100, tool_calls=500, seconds=3600, spilled_bytes=64 * MIB)
_FIELDS = [field.name for field in fields(Limits)]


def layered(*layers: Limits | None) -> Limits:
    """Each field from the first layer that sets it."""
    given = [layer for layer in layers if layer is not None]
    if len(given) == 1:
        return given[0]
    chosen = {
        name: value
        for layer in reversed(given)
        for name in _FIELDS
        if (value := getattr(layer, name)) is not None
    }
    return Limits(**chosen)
