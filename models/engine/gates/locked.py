"""One gate under its lock: the passes that count against it, and calling the next in its queue."""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta

import sqlalchemy as sa

from onceward.core.engine.events import WaitEnd
from onceward.core.engine.gates import Check
from onceward.core.engine.pacing import Pace
from onceward.core.engine.runs import derived_id
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.engine import waits
from onceward.models.tables.gates import GATES, PASSES, QUEUE

TURN_SECONDS = 10.0
"""A run that is called and does not come in this time holds nobody up. It keeps its seniority."""
_MOST_CALLED = 64

_NOW = sa.select(now())
_LOCK = sa.text(
    "INSERT INTO onceward_gates (id, name, kind, used) VALUES (:id, :name, :kind, 0) "
    # One that was removed just as a place was given back has been made again with neither.
    "ON CONFLICT (id) DO UPDATE SET "
    "name = COALESCE(NULLIF(onceward_gates.name, ''), excluded.name), "
    "kind = COALESCE(NULLIF(onceward_gates.kind, ''), excluded.kind) "
    f"RETURNING {', '.join(GATES.c.keys())}"
).columns(*GATES.c)
_ID = sa.bindparam("gate", type_=sa.Text)
_AT = sa.bindparam("at", type_=PASSES.c.until.type)
_EXPIRE = (
    PASSES.delete().where(PASSES.c.gate_id == _ID, PASSES.c.until <= _AT).returning(PASSES.c.weight)
)
_OF_ATTEMPT = (PASSES.c.holder == sa.bindparam("holder")) & (
    PASSES.c.attempt == sa.bindparam("attempt")
)
_REMOVE = (
    PASSES.delete()
    .where(_OF_ATTEMPT, PASSES.c.gate_id == _ID)
    .returning(PASSES.c.weight, PASSES.c.until)
)
_PLACES = sa.select(PASSES.c.gate_id).where(_OF_ATTEMPT, PASSES.c.is_place)
_NEXT_EXPIRY = sa.select(sa.func.min(PASSES.c.until)).where(PASSES.c.gate_id == _ID)
_CALLED = sa.select(
    sa.func.count(), sa.func.sum(QUEUE.c.weight), sa.func.min(QUEUE.c.turn_until)
).where(QUEUE.c.gate_id == _ID, QUEUE.c.turn_until > _AT)
_FRONT = (
    sa.select(QUEUE.c.run_id, QUEUE.c.effect, QUEUE.c.wait_id, QUEUE.c.weight, QUEUE.c.round)
    .where(QUEUE.c.gate_id == _ID, QUEUE.c.turn_until.is_(None))
    .order_by(QUEUE.c.round, QUEUE.c.since)
    .limit(1)
)
_SET_TURN = QUEUE.update().where(
    QUEUE.c.run_id == sa.bindparam("run"),
    QUEUE.c.effect == sa.bindparam("of_effect"),
    QUEUE.c.gate_id == _ID,
)
_SAVE = GATES.update().where(GATES.c.id == _ID)
_SAVED = [column.name for column in GATES.c if column.name not in ("id", "name", "kind")]


def holder_of(run_id: str, effect: str) -> str:
    return derived_id(run_id, f"gate:{effect}")


def places_of(tx: Tx, run_id: str, effect: str, attempt: int) -> list[str]:
    """The gates at which this attempt has a place."""
    values = {"holder": holder_of(run_id, effect), "attempt": attempt}
    return list(tx.execute(_PLACES, values).scalars())


class Locked:
    """Its attributes are the row's, until `close` writes them back."""

    id: str
    kind: str
    capacity: int | None
    seconds: float | None
    used: int
    check_at: datetime | None
    opens_at: datetime | None
    paced_until: datetime | None
    ceiling: int | None
    plateau: float | None

    def __init__(self, tx: Tx, row: Row, at: datetime) -> None:
        """`at` is read once the lock is held, so that no pass is dated before it was given."""
        self._tx, self._read, self.now = tx, row._asdict(), at
        vars(self).update(self._read)
        self._params = {"gate": self.id, "at": at}
        if self.used:
            self.used -= sum(tx.execute(_EXPIRE, self._params).scalars())

    @property
    def pace(self) -> Pace | None:
        active = self.paced_until is not None and self.paced_until > self.now
        return Pace(self.ceiling, self.plateau or 0) if active else None

    def set_pace(self, pace: Pace, opens_at: datetime) -> None:
        self.ceiling, self.plateau, self.opens_at = pace.ceiling, pace.plateau, opens_at
        self.paced_until = opens_at + timedelta(seconds=pace.lasts)

    def after(self, seconds: float) -> datetime:
        return self.now + timedelta(seconds=seconds)

    def fits(self, weight: int, reserved: int = 0) -> bool:
        """A request that is larger than the whole limit goes through alone."""
        limit = self.capacity
        if (pace := self.pace) and self.opens_at:
            limit = pace.limit((self.now - self.opens_at).total_seconds())
        taken = self.used + reserved
        return limit is None or taken + weight <= limit or (limit > 0 and not taken)

    def add(self, holder: str, attempt: int, weight: int, until: datetime) -> None:
        row = {"holder": holder, "attempt": attempt, "weight": weight, "until": until}
        place = self.kind == "concurrency"
        self._tx.execute(PASSES.insert(), {**row, "gate_id": self.id, "is_place": place})
        self.used += weight

    def remove(self, holder: str, attempt: int) -> Row | None:
        """The pass, if it still counted."""
        values = {"gate": self.id, "holder": holder, "attempt": attempt}
        row = self._tx.execute(_REMOVE, values).first()
        self.used -= row.weight if row else 0
        return row

    def front(self) -> Row | None:
        """The first in the queue that has not been called."""
        return self._tx.execute(_FRONT, {"gate": self.id}).first()

    def called(self) -> tuple[int, int, datetime | None]:
        """How many have a turn, their weight, and when the first turn lapses."""
        count, weight, lapse = self._tx.execute(_CALLED, self._params).one()
        return count, int(weight or 0), lapse

    def set_turn(self, run_id: str, effect: str, until: datetime) -> None:
        values = {"gate": self.id, "run": run_id, "of_effect": effect, "turn_until": until}
        self._tx.execute(_SET_TURN, values)

    def close(self, *, joined: bool = False) -> None:
        """Call as many as there is room for. A queue that is left over always has a `check_at`."""
        if joined and self.check_at and self.check_at > self.now and not self._changed():
            return  # One more behind a queue that already knows when to look again.
        if joined or self.check_at:
            self.check_at = self._call()
        if self._changed():
            self._tx.execute(_SAVE, {"gate": self.id, **{it: getattr(self, it) for it in _SAVED}})

    def _changed(self) -> bool:
        return any(getattr(self, name) != self._read[name] for name in _SAVED)

    def _call(self) -> datetime | None:
        count, reserved, lapse = self.called()
        while first := self.front():
            if count >= _MOST_CALLED or not self.fits(first.weight, reserved):
                return self._next_chance(reserved, lapse)
            # If its wait is gone, the run was stopped or waits for something else.
            coming = waits.answer(self._tx, first.run_id, WaitEnd(first.wait_id, "elapsed"))
            until = self.after(TURN_SECONDS if coming else -1)
            self.set_turn(first.run_id, first.effect, until)
            if coming:
                count, reserved, lapse = count + 1, reserved + first.weight, lapse or until
        return None

    def _next_chance(self, reserved: int, lapse: datetime | None) -> datetime:
        moments = [lapse, self._tx.execute(_NEXT_EXPIRY, {"gate": self.id}).scalar()]
        if reserved and self.seconds:  # The sweeper must know in time of the passes to come.
            moments.append(self.after(self.seconds))
        if (pace := self.pace) and self.opens_at:
            grown = self.opens_at + timedelta(seconds=pace.reaches(self.used + reserved + 1))
            moments += [grown if grown > self.now else self.after(0.1), self.paced_until]
        return min(filter(None, moments), default=self.after(TURN_SECONDS))


def lock(tx: Tx, checks: Iterable[Check], known: Collection[str] = ()) -> dict[str, Locked]:
    """By id. `known` are the ids of further gates, which have rows already."""
    wanted = {id: {"name": "", "kind": ""} for id in known}
    wanted.update({check.id: {"name": check.name, "kind": check.kind} for check in checks})
    # In the order of their ids, so that two transactions never wait for each other.
    rows = [tx.execute(_LOCK, {"id": id, **wanted[id]}).one() for id in sorted(wanted)]
    return of_rows(tx, rows)


def of_rows(tx: Tx, rows: Collection[Row]) -> dict[str, Locked]:
    if not rows:
        return {}
    at = tx.execute(_NOW).scalar_one()
    return {row.id: Locked(tx, row, at) for row in rows}
