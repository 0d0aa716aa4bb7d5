"""Removing what ended long ago and that nothing needs.

A session is cut from its old end, a whole run at a time. A run goes together with all its
descendants, and a script with all its runs. A batch is judged in the transaction that removes it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile
from typing import TypeVar

from onceward.core.api.removal import Removed
from onceward.core.scripts import resuming
from onceward.core.scripts.errors import ScriptError
from onceward.core.scripts.programs import KIND as SCRIPT
from onceward.core.workflows.runs import WORKFLOW
from onceward.models import scripts
from onceward.models.cleanup import erasure, gates, removal, retention
from onceward.models.cleanup.removal import BATCH
from onceward.models.cleanup.retention import Candidate
from onceward.models.db import deadlines
from onceward.models.db.tx import Tx
from onceward.models.engine import runs
from onceward.models.reads import runs as run_views
from onceward.service.backend import Backend
from onceward.service.cleanup import artifact_deletion

T = TypeVar("T")

_LAST_POSITION = 2**31 - 1


@dataclass(frozen=True, slots=True)
class Collected:
    before: datetime
    removed: Removed
    kept_runs: int
    """Accepted before the cutoff, but ended after it, unfinished or still needed."""
    spills_in_flight: int
    """Removed runs whose bytes the next collection must look for again."""


@dataclass(slots=True)
class _Cut:
    """What one batch does."""

    runs: list[Candidate] = field(default_factory=list)
    following: dict[str, Candidate] = field(default_factory=dict)
    """For each session that may lose more, the run to go on from."""
    emptied: set[str] = field(default_factory=set)


class Collector:
    """A dry run takes the same decisions, with no lock and no write."""

    def __init__(self, backend: Backend, age: timedelta, *, dry_run: bool = False) -> None:
        self._backend, self._dry_run = backend, dry_run
        self._before = backend.read(lambda tx: retention.cutoff(tx, age))
        self._emptied: set[str] = set()
        """The sessions that a dry run would have left with no run."""
        with deadlines.bulk():
            self.old_runs = backend.read(lambda tx: retention.count_runs(tx, self._before))

    def collect(self, advance: Callable[[int], None] = lambda runs: None) -> Collected:
        with deadlines.bulk():
            removed = self._cut_sessions(advance) + self._remove_records() + self._remove_notes()
        in_flight = 0 if self._dry_run else artifact_deletion.clear(self._backend, None)
        return Collected(self._before, removed, max(self.old_runs - removed.runs, 0), in_flight)

    def _do(self, work: Callable[[Tx], T]) -> T:
        return self._backend.read(work) if self._dry_run else self._backend.commit("gc", work)

    def _cut_sessions(self, advance: Callable[[int], None]) -> Removed:
        removed, last = Removed(), None
        next_page = partial(retention.session_starts, before=self._before)
        while page := self._backend.read(partial(next_page, after=last)):
            last, starts = page[-1], {run.session_id: run for run in page if run.position > 0}
            if unstarted := [run for run in page if run.position < 0 and run.expired]:
                removed += self._do(partial(self._remove_unstarted, unstarted))
            while starts:
                cut, amount = self._do(partial(self._cut, starts))
                if self._dry_run:
                    self._emptied |= cut.emptied
                removed, starts = removed + amount, cut.following
                advance(amount.runs)
        return removed

    def _cut(self, starts: Mapping[str, Candidate], tx: Tx) -> tuple[_Cut, Removed]:
        if not self._dry_run:
            retention.lock_sessions(tx, starts)
        cut = _choose(tx, self._before, starts)
        ids = [run.id for run in cut.runs]
        amount = removal.measure_runs(tx, ids)
        if not self._dry_run:
            sessions = {run.session_id for run in cut.runs}
            retention.lock_sessions(tx, sessions.difference(starts))
            removal.remove_runs(tx, ids)
            for batch in removal.in_batches(sessions):
                removal.drop_if_unused(tx, batch)
        return cut, amount

    def _remove_unstarted(self, stopped: Sequence[Candidate], tx: Tx) -> Removed:
        """Runs that were stopped before their `at` are no part of any history."""
        ids, sessions = [run.id for run in stopped], {run.session_id for run in stopped}
        amount = removal.measure_runs(tx, ids)
        if not self._dry_run:
            retention.lock_sessions(tx, sessions)
            removal.remove_runs(tx, ids)
            removal.drop_if_unused(tx, sessions)
        return amount

    def _remove_records(self) -> Removed:
        """Plans and tickets go with their session: once it, and all it launched, has no run."""
        removed, last = Removed(), None
        while page := self._backend.read(partial(retention.sessions_with_records, after=last)):
            last = page[-1]
            kept = self._backend.read(partial(retention.with_runs, sessions=page)) - self._emptied
            for session in sorted(set(page) - kept):
                removed += self._do(partial(self._remove_session, session))
        return removed

    def _remove_session(self, session: str, tx: Tx) -> Removed:
        if not self._dry_run:
            removal.lock_session(tx, session)
        family = {*retention.with_runs(tx, [session]), *erasure.launched_by(tx, [session])}
        needed = (
            family - self._emptied
            or retention.in_use(tx, [session])
            or retention.changed_since(tx, session, self._before)
        )
        amount = Removed() if needed else removal.measure_session(tx, session)
        if self._dry_run:
            return amount
        if needed:
            removal.drop_if_unused(tx, [session])
        else:
            removal.remove_session(tx, session)
        return amount

    def _remove_notes(self) -> Removed:
        before = self._before
        if self._dry_run:
            return Removed(refusals=self._do(lambda tx: retention.count_refusals(tx, before)))
        refusals = 0
        while count := self._do(lambda tx: retention.remove_refusals(tx, before)):
            refusals += count
        while self._do(lambda tx: retention.remove_lapsed(tx, before)):
            pass
        while self._do(gates.remove_idle):
            pass
        return Removed(refusals=refusals)


def _choose(tx: Tx, before: datetime, starts: Mapping[str, Candidate]) -> _Cut:
    width = BATCH // len(starts)
    # One run more than is judged, to see whether the session goes on.
    spans = {
        session: range(
            run.position, _LAST_POSITION if run.kind == SCRIPT else run.position + width + 1
        )
        for session, run in starts.items()
    }
    found = retention.at_positions(tx, before, spans)
    families = _families(tx, before, found)
    members = [run for family in families.values() for run in family]
    in_use = retention.in_use(tx, {it for run in members for it in _sessions(run)})
    windows: dict[str, list[Candidate]] = {}
    for run in found:
        windows.setdefault(run.session_id, []).append(run)

    def may_go(root: Candidate) -> bool:
        return all(run.expired and in_use.isdisjoint(_sessions(run)) for run in families[root.id])

    cut = _Cut()
    for session, window in windows.items():
        if window[0].kind == SCRIPT:
            whole = all(map(may_go, window)) and not _may_resume(tx, window[-1])
            going = window if whole else []
        else:
            going = list(takewhile(may_go, window[:width]))
        for root in going:
            cut.runs += families[root.id]
            cut.emptied.update(run.session_id for run in families[root.id][1:])
        if len(going) == len(window):
            cut.emptied.add(session)
        elif len(going) == width:
            cut.following[session] = window[width]
    return cut


def _families(tx: Tx, before: datetime, roots: Sequence[Candidate]) -> dict[str, list[Candidate]]:
    """By its id, each run followed by its descendants."""
    families = {run.id: [run] for run in roots}
    level = families
    while children := retention.children(tx, before, level):
        parents, level = level, {}
        for child in children:
            assert child.parent_id is not None
            level[child.id] = parents[child.parent_id]
            level[child.id].append(child)
    return families


def _sessions(run: Candidate) -> set[str]:
    """The sessions that could need the run. A workflow's next run needs none before it."""
    if run.kind == WORKFLOW:
        return set()
    return {run.session_id, run.launcher or run.session_id}


def _may_resume(tx: Tx, last: Candidate) -> bool:
    """Whether the script can go on, as it stands or once an operator has given it state."""
    if last.kind != SCRIPT or last.status != "failed":
        return False
    run, view = runs.find(tx, last.id), run_views.find(tx, last.id)
    if run is None or view is None:
        return False
    try:
        ledger = scripts.read_ledger_through(tx, run)
    except ScriptError:
        return True  # Damaged records are evidence, and cannot show that it is safe to remove them.
    obstacle = partial(resuming.obstacle, ledger, scripts.header_of(run), "failed", view.error)
    as_it_stands = obstacle(replacing=False)
    return as_it_stands is None or as_it_stands.code == resuming.AMBIGUOUS
