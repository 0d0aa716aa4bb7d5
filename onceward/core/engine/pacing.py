"""Finding a provider's pace from its refusals. Every function here is pure.

The pace is a number of requests in any second. After a cool-down a few probe, and the number grows
fast until one is refused. What the provider took in that second is then the ceiling. The fleet
stays near it for a while, and for longer each time that a refusal confirms it.
"""

from dataclasses import dataclass
from math import log

_PROBES = 3
_GROWTH = 8.0
"""With no ceiling, the pace is multiplied by this each second."""
_NO_LIMIT = 10**6
_SHORTEST_PLATEAU, _LONGEST_PLATEAU = 4.0, 128.0
_CALM_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Pace:
    """Times are in seconds since the latest cool-down ended."""

    ceiling: int | None = None
    plateau: float = _SHORTEST_PLATEAU
    """How long the pace takes to reach twice the ceiling."""

    @property
    def lasts(self) -> float:
        """With no refusal for so long, the fleet stops pacing itself."""
        return _CALM_SECONDS + 2 * self.plateau

    def limit(self, at: float) -> int:
        if at < 0:
            return 0
        if at >= self.lasts:
            return _NO_LIMIT
        if self.ceiling is None:
            return min(int(_PROBES * _GROWTH**at), _NO_LIMIT)
        return int(self.ceiling * (1 + (at / self.plateau) ** 3))

    def reaches(self, limit: int) -> float:
        """When the pace is first this high."""
        if self.ceiling is None:
            return max(log(limit / _PROBES, _GROWTH), 0)
        return float(self.plateau * max(limit / self.ceiling - 1, 0) ** (1 / 3))

    def after_refusal(self, sent: int) -> "Pace":
        """The first refusal since the cool-down, of one of the last second's `sent` requests."""
        if sent <= 1:
            return Pace()
        confirmed = self.ceiling is not None and self.ceiling < sent <= self.ceiling * 1.25 + 1
        plateau = self.plateau * 4 if confirmed else self.plateau / 4
        return Pace(sent - 1, min(max(plateau, _SHORTEST_PLATEAU), _LONGEST_PLATEAU))

    def after_another(self) -> "Pace":
        """One more of those requests was refused."""
        return Pace(self.ceiling - 1, self.plateau) if self.ceiling and self.ceiling > 1 else Pace()
