"""Paused runs with long journals, kept a while so that going on need not read them again.

This is only a cache. What it has is brought up to date from the journal before it is used.
"""

import threading
from dataclasses import dataclass
from typing import Protocol

from onceward.core.engine.draft import Draft
from onceward.core.engine.runs import RunRecord
from onceward.models.db.tx import Tx
from onceward.models.engine import journal, runs
from onceward.tasks.engine.application.caller import LOOP

MOST_RUNS = 64
LEAST_EVENTS = 100
KEPT_SECONDS = 30.0


class Paused(Protocol):
    def unwind(self) -> None: ...


@dataclass(eq=False, slots=True)
class _Kept:
    draft: Draft
    program: Paused
    lent: bool = False


class Warm:
    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._lock = threading.Lock()
        self._is_timed = False

    def keep(self, draft: Draft, program: Paused) -> None:
        """The draft must be as it was committed."""
        if draft.run.seq < LEAST_EVENTS:
            program.unwind()
            return
        with self._lock:
            dropped = [self._kept.pop(draft.run.id, None)]
            self._kept[draft.run.id] = _Kept(draft, program)
            if len(self._kept) > MOST_RUNS:
                dropped.append(self._kept.pop(next(iter(self._kept))))
            self._expire_later()
        for kept in filter(None, dropped):
            kept.program.unwind()

    def load(self, tx: Tx, run: RunRecord) -> Draft:
        """A draft of the run. A kept one is lent once, since its borrower changes it."""
        with self._lock:
            kept = self._kept.get(run.id)
            # An erased run's id may be used again, but never with the same spec.
            if kept and not kept.lent and kept.draft.run.spec == run.spec:
                kept.lent = True
            else:
                kept = None
        if kept is None or kept.draft.run.seq > run.seq:
            return runs.draft_of(tx, run)
        kept.draft.catch_up(run, journal.read(tx, run.id, kept.draft.run.seq, run.seq))
        return kept.draft

    def take(self, draft: Draft) -> Paused | None:
        """The code that was paused with this very draft."""
        with self._lock:
            kept = self._kept.pop(draft.run.id, None)
        if kept and kept.draft is not draft:
            kept.program.unwind()
            return None
        return kept.program if kept else None

    def _expire_later(self) -> None:
        if self._kept and not self._is_timed:
            self._is_timed, loop = True, LOOP.running()
            old = list(self._kept.values())
            loop.call_soon_threadsafe(loop.call_later, KEPT_SECONDS, self._expire, old)

    def _expire(self, old: list[_Kept]) -> None:
        with self._lock:
            dropped = [it for it in old if self._kept.get(it.draft.run.id) is it]
            for kept in dropped:
                del self._kept[kept.draft.run.id]
            self._is_timed = False
            self._expire_later()
        for kept in dropped:
            kept.program.unwind()
