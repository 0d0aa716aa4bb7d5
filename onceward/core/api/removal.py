"""What retention and erasure report, and ages as people type them."""

import re
from dataclasses import astuple, dataclass
from datetime import timedelta

from onceward.core.errors import InvalidCommand

_UNITS = {
    1: "s sec secs second seconds",
    60: "min mins minute minutes",
    3600: "h hr hrs hour hours",
    86400: "d day days",
    7 * 86400: "w wk wks week weeks",
    365 * 86400: "y yr yrs year years",
}
_SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}
_TERM = re.compile(r"(\d{1,12}(?:\.\d{1,6})?)\s*([a-z]+)[\s,]*", re.ASCII)
_OLDEST = timedelta(days=36500)


@dataclass(frozen=True, slots=True)
class Removed:
    """How much was removed."""

    runs: int = 0
    artifacts: int = 0
    artifact_bytes: int = 0
    plans: int = 0
    tickets: int = 0
    refusals: int = 0

    def __add__(self, other: "Removed") -> "Removed":
        return Removed(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


def parse_age(text: str) -> timedelta:
    """Such as `30d`, `2 weeks` or `1d 12h`. A bare `m` is refused: minutes, or months?"""
    typed = " ".join(text.lower().split())
    terms = _TERM.findall(typed) if len(typed) <= 100 and not _TERM.sub("", typed) else []
    if not terms or any(unit not in _SECONDS for _, unit in terms):
        raise InvalidCommand(
            f"{text[:40]!r} is not an age. Give a number and one of the units s, min, h, d, w "
            "and y, such as 30d. Give months in days."
        )
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in terms)
    if seconds > _OLDEST.total_seconds():
        raise InvalidCommand(f"{text[:40]!r} is more than the longest age, 100 years.")
    return timedelta(seconds=seconds)
