"""Whose run gets a free slot.

Wake-ups come in the order in which they were sent. While runs of several owners or priorities wait,
a wake-up is only leave to execute one run, and SQL says which. Its own run stays in line. Nothing
here bears on safety, since whoever executes a run must still claim it.
"""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf

from onceward.core import clock
from onceward.core.engine.priorities import BY_RANK, RANKS, Precedence
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import NotMigrated, Unavailable
from onceward.models.engine import lines
from onceward.models.engine.lines import Line
from onceward.service.access import known_id
from onceward.service.backend import Backend

LOOK_SECONDS = 0.1
_HAND_SECONDS = 0.1
"""A worker is dealt at once as many runs as it has lately started in this time."""
_LARGEST_HAND = 24
_UNUSED_SECONDS = 0.5
_TRIES = 3
_NOT_EXECUTED = ("skipped", "left to other workers")


class Dealer:
    def __init__(
        self, backend: Backend, agents: Sequence[str], execute: Callable[[str], str]
    ) -> None:
        self._backend, self._agents, self._execute = backend, frozenset(agents), execute
        self._lock = threading.Lock()
        self._looked_at = self._asked_at = -inf
        self._is_dealing = False
        self._lines: dict[Line, None] = {}
        """Those known to hold runs, the one served longest ago first."""
        self._last_owners: dict[Line, str] = {}
        self._hands: dict[Line, deque[str]] = {}
        self._dealt_at: deque[tuple[float, Line]] = deque(maxlen=_LARGEST_HAND)
        self._precedence = Precedence()

    def serve(self, run_id: str, urgent: bool) -> str:
        """Use the slot that this run's wake-up has taken, and give the outcome."""
        run_id = known_id("run", run_id)
        self._look(run_id)
        if not self._is_dealing:
            return self._execute(run_id)
        # A takeover, or another look at a hold, is in no line.
        is_apart = urgent and not self._join(run_id)
        if is_apart and (outcome := self._execute(run_id)) != "skipped":
            return outcome
        for _ in range(_TRIES):
            if (dealt := self._next()) is None:
                break
            if (outcome := self._execute(dealt)) not in _NOT_EXECUTED:
                return outcome if dealt == run_id else f"{outcome}: run {dealt}, whose turn it was"
        return self._execute(run_id)

    def pass_on_unused(self) -> None:
        """The wake-ups that a hand was meant for may have gone to other workers."""
        if self._hands and clock.now() - self._asked_at > _UNUSED_SECONDS:
            with self._lock:
                hands, self._hands = self._hands, {}
            unused = [TurnWakeUp(it, line.agent, True) for line in hands for it in hands[line]]
            self._backend.broker.publish(unused)

    def _look(self, but: str) -> None:
        """Once it has begun, dealing goes on until nobody waits: some have lost their wake-ups."""
        if clock.now() - self._looked_at < LOOK_SECONDS:
            return
        self._looked_at = clock.now()
        if not (self._is_dealing or self._backend.broker.has_backlog(self._agents)):
            return
        with suppress(Unavailable, NotMigrated):
            found = self._backend.read(lambda tx: lines.survey(tx, self._agents, but))
            parties = {(line.rank, owner) for line, owners in found.items() for owner in owners}
            with self._lock:
                self._is_dealing = len(parties) > (0 if self._is_dealing else 1)
                known = [it for it in self._lines if it in found or it in self._hands]
                self._lines = dict.fromkeys([*(it for it in found if it not in known), *known])

    def _join(self, run_id: str) -> bool:
        if line := self._backend.commit("join line", lambda tx: lines.join(tx, run_id)):
            with self._lock:
                self._lines.setdefault(line)
        return line is not None

    def _next(self) -> str | None:
        with self._lock:
            self._asked_at = clock.now()
            while self._lines:
                rank = RANKS[self._precedence.choose({BY_RANK[it.rank] for it in self._lines})]
                line = next(it for it in self._lines if it.rank == rank)
                del self._lines[line]
                if hand := self._hands.pop(line, None) or self._deal(line):
                    run_id, self._lines[line] = hand.popleft(), None
                    if hand:
                        self._hands[line] = hand
                    self._dealt_at.append((clock.now(), line))
                    return run_id
        return None

    def _deal(self, line: Line) -> deque[str]:
        since, after = clock.now() - _HAND_SECONDS, self._last_owners.get(line, "")
        most = max(sum(at > since and it == line for at, it in self._dealt_at), 1)
        dealt, self._last_owners[line] = self._backend.commit(
            "deal", lambda tx: lines.deal(tx, line, after, most)
        )
        return deque(it.run_id for it in dealt)
