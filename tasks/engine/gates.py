"""Admitting an attempt through its gates. With none, this is `Execution.admit`."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from math import inf
from operator import attrgetter

from onceward.core.definitions.gates import Gate
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.draft import Draft
from onceward.core.engine.gates import Check, GateWait
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import describe_exception
from onceward.core.errors import Failure
from onceward.models.db.tx import Tx
from onceward.models.engine.gates import entering, settling, spend
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.hooks import (
    HookRaised,
    HookTimedOut,
    call_hook,
    hook_seconds,
    keep_traceback,
)

_SHORTEST_PATIENCE = 60.0


def admit(
    execution: Execution,
    effect: Effect,
    attempt: Attempt,
    gates: Sequence[Gate],
    *,
    tokens: int = 0,
    pace: Check | None = None,
) -> None:
    """Or have the effect wait at a gate that is closed, or the run fail.

    `tokens` is the estimate for a model request.
    """
    draft = execution.draft
    inherited = () if effect.call else draft.run.spec.budgets
    if not (gates or inherited or pace or effect.id in draft.progress.queued):
        execution.admit(effect, attempt)
        return
    checks = {check.id: check for check in (*inherited, *([pace] if pace else []))}
    for gate in gates:
        check = _resolve(execution, effect, gate)
        if isinstance(check, Failure):
            draft.add(ev.RunFailing(check))
            return
        checks[check.id] = _stricter(check, checks.get(check.id))
    if draft.closing:  # Another call failed the run while the functions were called.
        return
    execution.commit_outcome(effect)
    _remember(draft, effect, list(checks.values()))
    entry = entering.Entry(
        effect=effect,
        checks=[it for it in checks.values() if it.kind != "budget"],
        tokens=tokens,
        quiet_in=execution.quiet_in(attempt),
    )
    most_shared = max(entry.checks, key=attrgetter("rank"), default=None)
    turn = execution.runtime.turnstiles.turn
    was_called = effect.id in draft.progress.queued
    with turn(most_shared.id, first=was_called) if most_shared else nullcontext():
        execution.decide("gate", partial(_decide, execution, attempt, entry, [*checks.values()]))


def _decide(
    execution: Execution, attempt: Attempt, entry: entering.Entry, checks: list[Check], tx: Tx
) -> None:
    """The last outcome is settled first, so its places are free and its spend counts."""
    draft, effect = execution.draft, entry.effect
    gates = settling.settle(tx, draft, entry.checks)
    closed = None
    if failure := spend.exhausted(tx, checks, draft.run.now):
        draft.add(ev.RunFailing(failure))
    elif not (closed := entering.enter(tx, draft, entry, gates, partial(_wait, execution, effect))):
        execution.admit(effect, attempt)
    execution.write(tx)
    for gate in gates.values():
        gate.close(joined=gate.id == closed)


def _wait(execution: Execution, effect: Effect, check: Check) -> None:
    wait = GateWait(check.name, check.kind, check.key)
    if check.kind == "pace":  # A provider that never recovers must not keep its queue for ever.
        left = execution.runtime.settings.provider_wait_seconds - effect.waited
        wait = GateWait(check.name, check.kind, expires_in=max(left, _SHORTEST_PATIENCE))
    execution.draft.wait(effect.id, wait)


def _resolve(execution: Execution, effect: Effect, gate: Gate) -> Check | Failure:
    """Whatever goes wrong here, the gate stays shut."""
    values = []
    for what, given in (("limit", gate.limit), ("key", gate.key)):
        if not callable(given):
            values.append(given)
            continue
        label, seconds = f"{what} function of gate {gate.name!r}", hook_seconds(execution, inf)
        context = execution.context(effect.id, seconds)
        try:
            values.append(call_hook(execution, label, seconds, partial(given, context)))
        except HookTimedOut as error:
            return error.failure
        except HookRaised as raised:
            keep_traceback(execution, label, raised.error)
            return Failure("gate_failed", f"The {label} raised {describe_exception(raised.error)}.")
    try:
        return gate.check(*values)
    except ValueError as error:
        return Failure("gate_failed", f"Gate {gate.name!r}: {error}.")


def _stricter(own: Check, inherited: Check | None) -> Check:
    """A child that has its parent's budget too counts once."""
    if inherited is None or inherited.limit is None or inherited.unit != own.unit:
        return own
    return own if own.limit is not None and own.limit <= inherited.limit else inherited


def _remember(draft: Draft, effect: Effect, checks: Sequence[Check]) -> None:
    """Whoever settles the attempt needs no agent to know what it owes to gates."""
    draft.require(needs.GATES)
    config = draft.run.config
    assert config is not None
    meters = config.meters if effect.call else tuple(check for check in checks if check.meters)
    places = config.holds_places or any(check.kind == "concurrency" for check in checks)
    if (meters, places) != (config.meters, config.holds_places):
        draft.freeze(replace(config, meters=meters, holds_places=places))
