"""Priorities, and whose turn it is among them."""

from collections.abc import Collection
from typing import Literal, get_args

Priority = Literal["high", "normal", "low"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
RANKS: dict[Priority, int] = {"high": -1, "normal": 0, "low": 1}
"""As stored. The first release names none, and gets the column's default of 0."""
BY_RANK = {rank: priority for priority, rank in RANKS.items()}

_PASSES: dict[Priority, int] = {"low": 9, "normal": 4}


class Precedence:
    """The highest goes first, but none is passed over more than so many times in a row."""

    def __init__(self) -> None:
        self._passed = dict.fromkeys(PRIORITIES, 0)

    def choose(self, ready: Collection[Priority]) -> Priority:
        owed = (it for it, most in _PASSES.items() if it in ready and self._passed[it] >= most)
        chosen = next(owed, None) or min(ready, key=RANKS.__getitem__)
        for it in PRIORITIES:
            self._passed[it] = self._passed[it] + 1 if it in ready and it != chosen else 0
        return chosen
