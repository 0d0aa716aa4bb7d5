"""What a commit gives back to gates and tells them: places, usage and a provider's refusals."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from onceward.core.engine.draft import Draft
from onceward.core.engine.gates import Check, GateChanges, Refused, Used
from onceward.core.engine.pacing import Pace
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine.gates import locked, spend
from onceward.models.engine.gates.locked import Locked, holder_of
from onceward.models.tables.gates import PASSES, QUEUE

_QUEUED_AT = sa.select(QUEUE.c.gate_id).where(QUEUE.c.run_id == sa.bindparam("run"))
_SHORTEST_PAUSE = 0.2


def settle(tx: Tx, draft: Draft, entering: Sequence[Check] | None = None) -> dict[str, Locked]:
    """Lock every gate that the commit touches, and apply its changes. The caller closes them.

    `entering` are those that it goes on to take, which must be locked together with the rest.
    """
    changes, draft.changes.gates = draft.changes.gates or GateChanges(), None
    run, ending = draft.run, draft.progress.end is not None
    meters = run.config.meters if run.config and changes.used else ()
    places = [
        (gate_id, effect, attempt)
        for effect, attempt in changes.settled
        for gate_id in locked.places_of(tx, run.id, effect, attempt)
    ]
    queued = draft.progress.queued and (ending or entering is not None)
    queues = list(tx.execute(_QUEUED_AT, {"run": run.id}).scalars()) if queued else []
    gates = locked.lock(
        tx,
        [*meters, *(entering or ()), *(refusal.pace for refusal in changes.refused)],
        [*queues, *(gate_id for gate_id, _, _ in places)],
    )
    for gate_id, effect, attempt in places:
        gates[gate_id].remove(holder_of(run.id, effect), attempt)
    for check in meters:
        for used in changes.used:
            if check.kind == "budget":
                spend.add(tx, check, used, gates[check.id].now)
            else:
                _correct(gates[check.id], check, holder_of(run.id, used.effect), used)
    for refusal in changes.refused:
        _slow_down(gates[refusal.pace.id], holder_of(run.id, refusal.effect), refusal)
    if ending and queues:
        tx.execute(QUEUE.delete().where(QUEUE.c.run_id == run.id))
    return gates


def keep_places(tx: Tx, effects: Collection[tuple[str, str]], seconds: float) -> None:
    """An attempt at each of these effects, with its run's id, still lives, so it is not quiet."""
    if effects:
        holders = [holder_of(run_id, effect) for run_id, effect in effects]
        key = sa.tuple_(*PASSES.primary_key)
        ending = sa.select(*PASSES.primary_key).where(
            PASSES.c.holder.in_(holders), PASSES.c.is_place, PASSES.c.until < now(seconds)
        )
        # The heartbeat has runs locked, so it waits for nobody who has a gate.
        chosen = key.in_(ending.with_for_update(skip_locked=True))
        tx.execute(PASSES.update().where(chosen).values(until=now(seconds)))


def _correct(gate: Locked, check: Check, holder: str, used: Used) -> None:
    """Put the true count in place of the estimate. Whatever is beyond that counts from now."""
    if used.input_tokens is None and used.output_tokens is None:
        return
    tokens = (used.input_tokens or 0) + (used.output_tokens or 0)
    counted = used.input_tokens or 0  # If its pass has run out, the prompt is in a past window.
    estimate = gate.remove(holder, used.attempt)
    if estimate and (counted := min(tokens, estimate.weight)):
        gate.add(holder, used.attempt, counted, estimate.until)
    if tokens > counted:
        gate.add(holder, -used.attempt, tokens - counted, gate.after(check.window))


def _slow_down(gate: Locked, holder: str, refusal: Refused) -> None:
    pace, sent, opens_at = gate.pace or Pace(), gate.used, gate.opens_at or gate.now
    if gate.check_at and pace.ceiling:
        # With a queue, the pace was used up. Some of its passes may have run out since.
        sent = max(sent, pace.ceiling + 1)
    if gate.remove(holder, refusal.attempt):
        pace = pace.after_another() if opens_at > gate.now else pace.after_refusal(sent)
    gate.set_pace(pace, max(opens_at, gate.after(max(refusal.seconds, _SHORTEST_PAUSE))))
