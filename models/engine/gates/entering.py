"""Taking all of an admission's gates, or none and a place in the queue of the first closed one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

import sqlalchemy as sa

from onceward.core.engine.draft import Draft
from onceward.core.engine.gates import Check
from onceward.core.engine.progress import Effect
from onceward.models.db.tx import Row, Tx
from onceward.models.engine.gates.locked import TURN_SECONDS, Locked, holder_of
from onceward.models.tables.gates import PASSES, QUEUE

_HOLD_SECONDS = 60.0
_ROUNDS = {"high": 1, "normal": 4, "low": 16}
"""How far behind its party's last run, or the front, a run joins the queue."""

_OF_EFFECT = (QUEUE.c.run_id == sa.bindparam("run")) & (QUEUE.c.effect == sa.bindparam("effect"))
_LEAVE = QUEUE.delete().where(_OF_EFFECT).returning(*QUEUE.c)
_LAST_ROUND = sa.select(sa.func.max(QUEUE.c.round)).where(
    QUEUE.c.gate_id == sa.bindparam("gate"), QUEUE.c.party == sa.bindparam("party")
)
_LAST_EXPIRY = sa.select(sa.func.max(PASSES.c.until)).where(
    PASSES.c.gate_id == sa.bindparam("gate")
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """An attempt that asks to be admitted."""

    effect: Effect
    checks: Sequence[Check]
    """Rates, places and paces. Budgets have no queue."""
    tokens: int
    quiet_in: float

    def weight_at(self, check: Check) -> int:
        return self.tokens if check.unit == "tokens" else 1


def enter(
    tx: Tx,
    draft: Draft,
    entry: Entry,
    gates: Mapping[str, Locked],
    wait_at: Callable[[Check], None],
) -> str | None:
    """The id of the gate that is closed, if any. `wait_at` adds the wait for it to the draft."""
    effect, run_id = entry.effect, draft.run.id
    queued = effect.id in draft.progress.queued
    left = tx.execute(_LEAVE, {"run": run_id, "effect": effect.id}) if queued else ()
    earlier = {row.gate_id: row for row in left}
    checks = sorted(entry.checks, key=attrgetter("rank"))
    for check in checks:
        gate = gates[check.id]
        gate.capacity, gate.seconds = check.limit, check.window if check.per else None
        if not _is_open(gate, entry.weight_at(check), earlier.get(check.id)):
            _queue(tx, draft, entry, checks, gates, earlier, check)
            wait_at(check)
            return check.id
    for check in checks:
        gate = gates[check.id]
        until = gate.after(gate.seconds or entry.quiet_in)
        gate.add(holder_of(run_id, effect.id), effect.attempt + 1, entry.weight_at(check), until)
    return None


def _is_open(gate: Locked, weight: int, mine: Row | None) -> bool:
    if not gate.fits(weight):
        return False
    if _has_turn(gate, mine):
        return True
    front = gate.front() if gate.check_at else None
    goes_first = front is None or (mine is not None and mine.round < front.round)
    return goes_first and gate.fits(weight, gate.called()[1])


def _has_turn(gate: Locked, mine: Row | None) -> bool:
    return mine is not None and mine.turn_until is not None and mine.turn_until > gate.now


def _queue(
    tx: Tx,
    draft: Draft,
    entry: Entry,
    checks: Sequence[Check],
    gates: Mapping[str, Locked],
    earlier: Mapping[str, Row],
    closed: Check,
) -> None:
    """It keeps its seniority at its other gates, and if need be its turns at the earlier ones.

    With neither, a call that needs two busy gates might never find both open. A turn that is kept
    is lost to others, so only a run that is already at the closed gate's front keeps any.
    """
    gate, run = gates[closed.id], draft.run
    party = f"{run.spec.priority}:{run.owner}"
    rows = []
    for check in checks:
        mine = earlier.get(check.id)
        turn_until: datetime | None = None
        if check is not closed:
            if mine is None:
                continue
            may_keep = closed.id in earlier and check.rank < closed.rank
            keeps = may_keep and _has_turn(gates[check.id], mine)
            turn_until = _end_of_hold(tx, gate) if keeps else gate.after(-1)
        rows.append(
            {
                "run_id": run.id,
                "effect": entry.effect.id,
                "gate_id": check.id,
                "key": None if check.kind == "pace" else check.key,
                "wait_id": draft.next_wait_id,
                "weight": entry.weight_at(check),
                "party": party,
                "round": mine.round if mine else _round(tx, draft, entry.effect, gate, party),
                "since": mine.since if mine else gate.now,
                "turn_until": turn_until,
            }
        )
    tx.execute(QUEUE.insert(), rows)


def _round(tx: Tx, draft: Draft, effect: Effect, gate: Locked, party: str) -> int:
    """One party's runs keep their order, and its backlog does not hold the others up."""
    front = gate.front()
    current: int = front.round if front else 0
    if effect.refusals:  # It has been through the queue, and its provider turned it away.
        return current
    last = tx.execute(_LAST_ROUND, {"gate": gate.id, "party": party}).scalar()
    return max(current, last or 0) + _ROUNDS[draft.run.spec.priority]


def _end_of_hold(tx: Tx, closed: Locked) -> datetime:
    """By then the closed gate has had room, so a run that is first in its queue has come back."""
    last: datetime | None = tx.execute(_LAST_EXPIRY, {"gate": closed.id}).scalar()
    seconds = (last - closed.now).total_seconds() + TURN_SECONDS if last else 0
    return closed.after(max(seconds, _HOLD_SECONDS))
