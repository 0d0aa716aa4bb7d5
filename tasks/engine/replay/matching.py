"""Matching what the code asks for against what the journal has. There is no I/O here."""

from collections import defaultdict, deque
from itertools import islice
from typing import Any

from onceward.core.engine import events as ev
from onceward.tasks.engine.replay.asks import (
    Ask,
    Identity,
    Recorded,
    Request,
    describe,
    effect_of,
    identity_of,
)


class Matching:
    """The code's thread and the run's both use it, under their program's lock."""

    def __init__(self) -> None:
        self.unasked: dict[str, Request] = {}
        """The recorded effects that the code has yet to ask for again, in the journal's order."""
        self.reached: dict[str, Ask] = {}
        """By effect, the asks that are in the journal and have not been given their results."""
        self.new: dict[Ask, None] = {}
        """The asks that the journal does not have, in order."""
        self.cancelled: set[Ask] = set()
        self.new_values: list[ev.ValueRecorded] = []
        self._waiting: defaultdict[Identity, deque[str]] = defaultdict(deque)
        self._results: deque[Recorded] = deque()
        self._values: defaultdict[str, deque[Any]] = defaultdict(deque)

    def add_request(self, request: Request) -> None:
        if (effect := effect_of(request)) not in self.reached:
            self.unasked[effect] = request
            self._waiting[identity_of(request)].append(effect)

    def add_result(self, result: Recorded) -> None:
        self._results.append(result)

    def add_value(self, value: ev.ValueRecorded) -> None:
        self._values[value.name].append(value.value)

    def expects(self, effect: str) -> bool:
        return effect in self.reached or effect in self.unasked

    def ask(self, ask: Ask) -> None:
        if self.unasked and (equals := self._waiting.get(ask.identity)):
            del self.unasked[effect := equals.popleft()]
            self.bind(ask, effect)
        else:
            self.new[ask] = None

    def bind(self, ask: Ask, effect: str) -> None:
        ask.effect, self.reached[effect] = effect, ask
        self.new.pop(ask, None)

    def choose_new(self, room: int) -> list[Ask]:
        """The first so many. One that is cancelled needs its place in the journal at once."""
        chosen = dict.fromkeys(islice(self.new, max(room, 0)))
        if any(ask in self.new for ask in self.cancelled):
            chosen |= {ask: None for ask in self.new if ask in self.cancelled}
        return list(chosen)

    def recall(self, name: str) -> list[Any]:
        """The next recorded value of this name, in a list that is empty if there is none."""
        values = self._values.get(name)
        return [values.popleft()] if values else []

    @property
    def deliverable(self) -> bool:
        """Only the journal's next result is, so that branches interleave as they first did."""
        return bool(self._results) and self._results[0].event.effect in self.reached

    def deliver(self) -> tuple[Ask, Recorded]:
        result = self._results.popleft()
        ask = self.reached.pop(result.event.effect)
        self.cancelled.discard(ask)
        return ask, result

    def mismatch(self) -> tuple[str, str, str | None]:
        """The first effect that was not asked for again, in words, and what came instead."""
        effect, request = next(iter(self.unasked.items()))
        ahead = (ask for ask in self.reached.values() if _order(ask.effect) > _order(effect))
        instead = next(iter(self.new), None) or next(ahead, None)
        return effect, describe(request), instead.describe() if instead else None


def _order(effect: str | None) -> list[int]:
    return [int(part) for part in (effect or "0").split(".")]
