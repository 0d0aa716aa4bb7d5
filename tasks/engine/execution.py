"""One worker's claim on one run: its draft, its attempts in flight, and their commits."""

import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from math import inf
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from onceward.core import clock
from onceward.core.definitions.context import Context
from onceward.core.definitions.tools import Tool, ToolSource
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Admission, Draft
from onceward.core.engine.moves import open_approvals
from onceward.core.engine.notes import Note
from onceward.core.engine.outcomes import Unknown, settle
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import Encoded, encode_result
from onceward.core.engine.runs import derived_id
from onceward.core.errors import NotMigrated, Unavailable
from onceward.models.db.tx import Tx
from onceward.models.engine import commits, notes, runs, sessions, waits
from onceward.models.engine.commits import CommitHook, Stale, Write
from onceward.models.tables.engine import RUNS
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.reports import Reports
from onceward.tasks.engine.runtime import Runtime

T = TypeVar("T")


class Execution:
    """Only one thread uses it, but for `request_reload` and `ring`.

    When a commit fails, for whatever reason, the draft is thrown away and `reload` makes a new one.
    Outcomes live on their attempts until they are committed, so they survive that.
    """

    def __init__(
        self, runtime: Runtime, draft: Draft, hooks: Sequence[CommitHook], token: str | None = None
    ) -> None:
        self.runtime = runtime
        self.draft = draft
        self.run_id = draft.run.id
        self.token = token or secrets.token_hex(8)
        self.claimed = token is not None
        """Whether the claim is known to have been committed."""
        self.renewable = self.claimed
        """Whether it may have been. Its reply can take longer than its lease."""
        self.looked_up: set[str] = set()
        self.look_again_in = inf
        """Finite if a look-up found no room, and should not wait for its next usual time."""
        self.busy_since = clock.now()
        """Since when it has been in our own code and SQL. Infinite while it waits for others."""
        self.stopping = threading.Event()
        self.effect_key: Callable[[str], str] = partial(derived_id, draft.run.origin)
        self.encode_result: Callable[[Tool[..., Any], object], Encoded] = _encode_result
        """How what a tool or its reconciler gives is stored. It must not raise."""
        self.hooks = hooks
        self._pending: list[Write] = []
        self._attempts: dict[str, Attempt] = {}
        self._first_sent: dict[tuple[str, int], float] = {}
        self._bell: SimpleQueue[None] = SimpleQueue()
        self._must_reload = False
        self._borrowed: list[ToolSource] = []

    @property
    def in_flight(self) -> list[str]:
        return [effect for effect, attempt in self._attempts.items() if attempt.outcome is None]

    def context(self, effect_id: str, seconds: float) -> Context:
        run, attempt = self.draft.run, self._attempts.get(effect_id)
        return Context(
            run_id=run.id,
            owner=run.owner,
            session=run.session,
            metadata=run.spec.metadata,
            effect_key=self.effect_key(effect_id),
            epoch=run.fencing_epoch,
            deadline=datetime.now(UTC) + timedelta(seconds=seconds),
            _stop=self.stopping,
            _report=attempt.reports.add if attempt and attempt.reports else None,
        )

    def with_next_commit(self, write: Write) -> None:
        """It outlives a draft that is thrown away, and may be run twice."""
        self._pending.append(write)

    def note(self, note: Note) -> None:
        self.with_next_commit(lambda tx: notes.add(tx, self.run_id, [note]))

    def borrow(self, sources: Sequence[ToolSource]) -> None:
        """They stay open until this execution is over."""
        self.runtime.borrowed.take(sources)
        self._borrowed += sources

    def claim(self) -> None:
        self.renewable = True
        self.draft.claim(self.token, self.runtime.name, self.runtime.settings.lease_seconds)

    def admit(self, effect: Effect, attempt: Attempt) -> None:
        """Add the attempt's admission to the draft. Committing that dispatches it."""
        self.commit_outcome(effect)
        settings, epoch, number = self.runtime.settings, self.draft.run.epoch, attempt.number
        if effect.call:
            self.draft.add(ev.ToolAdmitted(effect.id, number, epoch, attempt.recovery))
            attempt.reports = Reports(partial(self._bell.put, None))
        else:
            self.draft.add(ev.ModelRequested(effect.id, number, epoch, attempt.name))
        window, quiet_in = settings.dispatch_seconds, self.quiet_in(attempt)
        key = self.effect_key(effect.id) if effect.call and not effect.is_step else None
        self.draft.changes.admissions.append(
            Admission(effect.id, number, attempt.name, attempt.recovery, window, quiet_in, key)
        )
        attempt.epoch, attempt.seconds_before = epoch, self.draft.run.active_seconds
        attempt.alone = not (self.draft.run.config and self.draft.run.config.parallel_tools)
        self._attempts[effect.id] = attempt
        attempt.future.add_done_callback(lambda _: self.ring())

    def commit_outcome(self, effect: Effect) -> None:
        """The previous attempt's outcome must not be lost along with the next one's draft."""
        if effect.id in self._attempts:
            self.commit()

    def quiet_in(self, attempt: Attempt) -> float:
        settings = self.runtime.settings
        return settings.dispatch_seconds + attempt.timeout + settings.grace_seconds

    def commit(self) -> None:
        """Write the draft if it has changed, then dispatch whatever it admitted."""
        changes = self.draft.changes
        if changes.events or changes.release or changes.lease_for or changes.config:
            name = "end" if self.draft.progress.end else "boundary"
            with self._committing():
                if not self._take_shortcut(name):
                    self._commit(name, self._write)
        self._dispatch()

    def transact(self, name: str, work: Callable[[Tx], T]) -> T:
        """Commit `work`, and what it adds to the draft, only if the claim stands and is current.

        The run's session and the run are locked when `work` begins. It may not end the run.
        """

        def fenced(tx: Tx) -> T:
            sessions.lock(tx, self.draft.run.session_id)
            self._write(tx)
            result = work(tx)
            self._write(tx)
            return result

        if self.draft.changes.gates:  # Runs are locked before gates, and `work` may lock others.
            self.commit()
        with self._committing():
            result = self._commit(name, fenced)
        self._dispatch()
        return result

    def decide(self, name: str, work: Callable[[Tx], None]) -> None:
        """Commit `work`, which begins with the run locked and current, and must call `write`."""

        def fenced(tx: Tx) -> None:
            commits.lock(tx, self.draft)
            work(tx)

        with self._committing():
            self._commit(name, fenced)
        self._dispatch()

    def write(self, tx: Tx) -> None:
        self._stamp_admissions()
        self._write(tx)

    def take_answers(self) -> bool:
        """Journal the waits that have ended, and say whether there were any."""
        draft, run_id = self.draft, self.run_id
        if due := self.runtime.backend.read(lambda tx: waits.any_due(tx, run_id)):
            self.transact("take answers", lambda tx: draft.add(*waits.take_due(tx, run_id)))
        return due

    def take_decisions(self) -> None:
        """Before the run ends, journal what people have decided about its calls."""
        draft, run_id = self.draft, self.run_id
        if not (ids := open_approvals(draft)):
            return
        if self.runtime.backend.read(lambda tx: waits.any_due(tx, run_id)):
            self.transact("decisions", lambda tx: draft.add(*waits.take_answered(tx, run_id, ids)))

    def wait(self, seconds: float | None = None) -> None:
        """Block until there is news, or an attempt times out."""
        started = clock.now()
        awaited = [a for a in self._attempts.values() if a.outcome is None]
        ends = [a.times_out_at - started for a in awaited]
        ends += [at - started for a in awaited if a.reports and (at := a.reports.due_at) < inf]
        ends += [] if seconds is None else [seconds]
        self.busy_since = inf
        with suppress(Empty):
            self._bell.get(timeout=max(min(ends), 0) if ends else None)
        self.busy_since = clock.now()
        if self._must_reload:
            self._must_reload = False
            if not (self.draft.run.stopped and self._is_current()):
                raise Stale

    @contextmanager
    def charging(self) -> Iterator[None]:
        """Count the time of work that is no attempt as the run's."""
        before, started = self.draft.run.active_seconds, clock.now()
        try:
            yield
        finally:
            self._charge(before + clock.now() - started)

    def ring(self) -> None:
        self._bell.put(None)

    def request_reload(self) -> None:
        self._must_reload = True
        self.ring()

    def collect(self) -> None:
        """Add the outcomes that have come in to the draft."""
        for attempt in self._attempts.values():
            if attempt.outcome is not None:
                continue
            effect = self.draft.progress.effects[attempt.effect]
            if answered := attempt.future.done():
                self.runtime.backend.database.probe(f"after dispatch {attempt.name}")
                attempt.outcome = attempt.future.result()
            elif clock.now() >= attempt.times_out_at:
                attempt.outcome = attempt.time_out()
            elif attempt.response_id and effect.response_id is None:
                self.draft.add(ev.ModelAccepted(effect.id, attempt.number, attempt.response_id))
            self._charge(attempt.seconds_before + attempt.seconds)
            if attempt.reports and (call := effect.call):
                for text in attempt.reports.take(last=attempt.outcome is not None):
                    self.draft.add(ev.ToolProgress(effect.id, call.call_id, call.tool, text))
            if attempt.outcome is None:
                continue
            if isinstance(attempt.outcome, Unknown) and (attempt.alive or not answered):
                self.runtime.leave(self.run_id, attempt)
            if attempt.note:
                self.note(attempt.note)
            self._settle(effect, attempt)

    def reload(self) -> bool:
        """Read the run again, and say whether this execution's claim is the current one."""
        active_seconds = self.draft.run.active_seconds
        # An admission that this finds is then dispatched, so no failover may undo it.
        database, run_id = self.runtime.backend.database, self.run_id
        draft = self.runtime.persist(
            lambda: database.read_back(RUNS, run_id, lambda tx: runs.load(tx, run_id))
        )
        if draft is None:
            self.claimed = True  # The run was erased: there is nothing to claim afresh.
            return False
        self.draft = draft
        self.looked_up.clear()
        if draft.run.claim != self.token:
            return False
        self.claimed = True
        draft.run.active_seconds = max(active_seconds, draft.run.active_seconds)
        for attempt in list(self._attempts.values()):
            effect = draft.progress.effects.get(attempt.effect)
            if effect is None or (effect.attempt, effect.phase) != (attempt.number, "admitted"):
                del self._attempts[attempt.effect]  # Never admitted, or already settled.
                if attempt.dispatched and attempt.outcome is None:  # Its job was completed early.
                    self.runtime.leave(self.run_id, attempt)
            elif attempt.outcome is not None:
                self._settle(effect, attempt)
        if draft.run.stopped:
            self.stopping.set()
            for attempt in self._attempts.values():
                attempt.stop()
        return True

    def forget_unadmitted(self) -> None:
        """The claim never committed, so neither did the admissions that were to go with it."""
        self._attempts.clear()

    def close(self) -> None:
        """Whatever is still in flight may yet record its outcome, and nothing else."""
        for attempt in self._attempts.values():
            if not attempt.left:
                self.runtime.leave(self.run_id, attempt)
        self._attempts.clear()
        if self._borrowed:
            self.runtime.borrowed.give_back(self._borrowed)
            self.runtime.borrowed.close_idle()

    def _is_current(self) -> bool:
        """Every heartbeat reports a Stop. Starting afresh at each, no slow look-up would end."""
        try:
            run = self.runtime.backend.read(lambda tx: runs.find(tx, self.run_id))
        except (Unavailable, NotMigrated):
            return False
        return run is not None and run.version == self.draft.run.version

    def _charge(self, seconds: float) -> None:
        """Each piece of work counts from the total as it began, so overlaps count once."""
        self.draft.run.active_seconds = max(self.draft.run.active_seconds, seconds)

    def _settle(self, effect: Effect, attempt: Attempt) -> None:
        assert attempt.outcome is not None
        if attempt.response_id and isinstance(attempt.outcome, Unknown) and not effect.response_id:
            self.draft.add(ev.ModelAccepted(effect.id, attempt.number, attempt.response_id))
        settle(self.draft, effect, attempt.outcome)

    def _other_writes(self) -> list[Write]:
        return [*self._pending, *commits.writes_for(self.draft, self.hooks)]

    def _write(self, tx: Tx) -> None:
        commits.write(tx, self.draft, self._other_writes())

    @contextmanager
    def _committing(self) -> Iterator[None]:
        if self.claimed:  # The heartbeat skips a row that is locked, as a busy run's often is.
            self.draft.renew(self.runtime.settings.lease_seconds)
        self._stamp_admissions()
        yield
        self.claimed, self.busy_since = True, clock.now()
        self._first_sent.clear()
        self._pending.clear()
        self._attempts = {e: a for e, a in self._attempts.items() if a.outcome is None}

    def _stamp_admissions(self) -> None:
        # Measured from before the admission was first sent: a commit whose reply was lost may be
        # the one that lands.
        by = clock.now() + self.runtime.settings.dispatch_seconds
        for admission in self.draft.changes.admissions:
            key = (admission.effect, admission.attempt)
            self._attempts[admission.effect].dispatch_by = self._first_sent.setdefault(key, by)

    def _take_shortcut(self, name: str) -> bool:
        outbox = self.runtime.shortcuts.write(name, self.draft, self._other_writes())
        if outbox:
            self.runtime.backend.publish(outbox)
        return outbox is not None

    def _commit(self, name: str, work: Callable[[Tx], T]) -> T:
        tried = False

        def once(tx: Tx) -> T:
            nonlocal tried
            if tried:  # A transaction that was rolled back has spoiled the draft.
                raise Stale
            tried = True
            return work(tx)

        return self.runtime.backend.commit(name, once)

    def _dispatch(self) -> None:
        probe = self.runtime.backend.database.probe
        for attempt in self._attempts.values():
            if not attempt.dispatched:
                probe(f"before dispatch {attempt.name}")
                with self.runtime.observer.dispatching(self, attempt):
                    attempt.dispatch()


def _encode_result(tool: Tool[..., Any], value: object) -> Encoded:
    return encode_result(value)
