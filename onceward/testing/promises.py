"""Checking the promises against what is stored.

It reads the journal afresh, without the worker's own fold, so that a mistake there cannot hide.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from onceward.core.api.views import AdmissionRecord
from onceward.core.engine import events as ev
from onceward.core.engine.recovery import strictest
from onceward.core.engine.runs import RunRecord
from onceward.core.sessions.copies import FORK_KIND
from onceward.models import simulation
from onceward.models.db.tx import Tx
from onceward.models.engine import admissions, journal, runs

_ADMITTED = (ev.ToolAdmitted, ev.ModelRequested)
_STATUS = {"completed": "completed", "failed": "failed", "interrupted": "cancelled"}

Gated = tuple[str, str, int]
"""A run's id, an effect, and the epoch under which it was dispatched."""


@dataclass(frozen=True, slots=True)
class Record:
    """All that is stored of one run."""

    run: RunRecord
    events: list[ev.Event]
    admissions: list[AdmissionRecord]

    @property
    def calls(self) -> dict[str, ev.ToolCalled]:
        return {e.data.effect: e.data for e in self.events if isinstance(e.data, ev.ToolCalled)}

    @property
    def is_copy(self) -> bool:
        """Whether it is a retry, or a turn of a fork."""
        return self.run.kind == FORK_KIND or self.run.spec.lineage is not None

    @property
    def own_calls(self) -> dict[str, ev.ToolCalled]:
        """Without those that were copied from another run along with their results."""
        if self.run.kind == FORK_KIND:
            return {}
        marks = (it.seq for it in self.events if isinstance(it.data, ev.RunRetried))
        before = (it.data for it in self.events[: next(marks, 0)])
        copied = {it.effect for it in before if isinstance(it, ev.ToolResulted)}
        return {effect: call for effect, call in self.calls.items() if effect not in copied}

    @property
    def results(self) -> dict[str, ev.ToolResulted]:
        return {e.data.effect: e.data for e in self.events if isinstance(e.data, ev.ToolResulted)}


def read_records(tx: Tx) -> list[Record]:
    """Every run in the database, the oldest first. Nothing may be writing meanwhile."""
    found = (runs.find(tx, run_id) for run_id in simulation.run_ids(tx))
    return [Record(r, journal.read(tx, r.id), admissions.of_run(tx, r.id)) for r in found if r]


def broken_promises(records: Sequence[Record], gated: Collection[Gated] = ()) -> list[str]:
    """What must hold at every moment, whether or not the runs have ended.

    `gated` are the attempts that needed approval as they ran, which a journal cannot show.
    """
    approvals = partial(_approvals, gated=gated)
    checks = (_whole_journal, _not_lost, _admissions, _no_blind_repeat, _stop, _results, approvals)
    problems = [
        f"Run {record.run.id} {problem}."
        for record in records
        for check in checks
        for problem in check(record)
    ]
    return problems + list(_in_order(records))


def _whole_journal(record: Record) -> Iterator[str]:
    run, events = record.run, record.events
    if [event.seq for event in events] != list(range(1, run.seq + 1)):
        yield "has a gap in its journal"
    ends = [event for event in events if isinstance(event.data, ev.TurnEnd)]
    if ends != (events[-1:] if run.ended else []):
        yield f"is {run.status}, with turn/end at {[event.seq for event in ends]} of {run.seq}"
    elif ends and _STATUS[ends[0].data.outcome] != run.status:
        yield f"is {run.status}, but its journal says {ends[0].data.outcome}"


def _not_lost(record: Record) -> Iterator[str]:
    """A run that has not ended has a lease that can expire, or shows what it is paused on."""
    run = record.run
    kinds = Counter(type(event.data) for event in record.events)
    if run.status == "running" and run.lease_until is None:
        yield "is running with no lease, so nobody would take it over"
    if run.position < 0 and record.admissions:
        yield "began before its time"
    if run.status == "waiting" and run.position > 0 and kinds[ev.WaitStart] <= kinds[ev.WaitEnd]:
        yield "is waiting for nothing"
    if run.status == "reconciling" and not (kinds[ev.RunHeld] or kinds[ev.RunDiverged]):
        yield "is reconciling with no hold"


def _admissions(record: Record) -> Iterator[str]:
    journalled, epoch = [], 0
    for event in record.events:
        if isinstance(event.data, _ADMITTED):
            journalled.append((event.data.effect, event.data.attempt, event.data.epoch))
        if isinstance(event.data, (*_ADMITTED, ev.RunTakenOver)):
            if event.data.epoch < epoch:
                yield f"let epoch {event.data.epoch} write after epoch {epoch}"
            epoch = event.data.epoch
    if sorted(journalled) != sorted((a.effect, a.attempt, a.epoch) for a in record.admissions):
        yield "has admissions that differ from its journal"


def _no_blind_repeat(record: Record) -> Iterator[str]:
    """The recovery policy of each attempt that may have happened, and that nothing has settled."""
    unsettled: dict[str, list[str]] = defaultdict(list)
    policies: dict[str, str] = {}
    for event in record.events:
        match data := event.data:
            case ev.ToolAdmitted():
                if "reconcile" in unsettled[data.effect]:
                    yield f"admitted call {data.effect} again while its outcome was unknown"
                if strictest(policies.get(data.effect, ""), data.recovery) != data.recovery:
                    yield f"admitted call {data.effect} again under a laxer policy"
                policies[data.effect] = data.recovery
                unsettled[data.effect].append(data.recovery)
            case ev.ToolNotStarted(reason="expired") if unsettled[data.effect]:
                unsettled[data.effect].pop()
            case ev.EffectNotDone():
                if data.source == "runtime" and set(unsettled[data.effect]) - {"read_only"}:
                    yield f"assumed that call {data.effect} had not happened"
                unsettled[data.effect].clear()
            case ev.ToolResulted(status="interrupted" | "denied") if unsettled[data.effect]:
                yield f"gave call {data.effect} up as not made, while its outcome was unknown"


def _stop(record: Record) -> Iterator[str]:
    run, stopped = record.run, False
    for event in record.events:
        stopped |= isinstance(event.data, ev.StopRequested)
        if stopped and isinstance(event.data, _ADMITTED):
            yield f"admitted effect {event.data.effect} after its Stop"
    if stopped != run.stopped:
        yield "has a Stop in only one of its row and its journal"
    if run.ended and stopped != (run.status == "cancelled"):
        yield f"ended as {run.status} {'despite' if stopped else 'without'} a Stop"


def _results(record: Record) -> Iterator[str]:
    calls = Counter(e.data.effect for e in record.events if isinstance(e.data, ev.ToolCalled))
    results = Counter(e.data.effect for e in record.events if isinstance(e.data, ev.ToolResulted))
    for effect in calls | results:
        if calls[effect] != 1 or results[effect] not in ((1,) if record.run.ended else (0, 1)):
            yield f"has {calls[effect]} calls and {results[effect]} results at {effect}"


def _approvals(record: Record, gated: Collection[Gated]) -> Iterator[str]:
    asked: dict[str, str] = {}
    approved: set[str] = set()
    for event in record.events:
        match data := event.data:
            case ev.WaitStart(kind="approval"):
                asked[data.id] = data.effect
            case ev.WaitEnd(outcome="approved") if data.id in asked:
                approved.add(asked.pop(data.id))
            case ev.ToolAdmitted() if data.effect not in approved:
                needed = (record.run.id, data.effect, data.epoch) in gated
                if needed or data.effect in asked.values():
                    yield f"admitted call {data.effect} without its approval"


def _in_order(records: Iterable[Record]) -> Iterator[str]:
    started = [record for record in records if record.admissions]
    started.sort(key=lambda record: (record.run.session_id, record.run.position))
    for earlier, later in pairwise(started):
        if earlier.run.session_id == later.run.session_id:
            began = next((e.at for e in later.events if isinstance(e.data, _ADMITTED)), None)
            if not earlier.run.ended or (began and began < earlier.events[-1].at):
                yield f"Run {later.run.id} began before run {earlier.run.id} of its session ended."
