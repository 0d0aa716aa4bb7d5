"""Comparing what a run's journal says of each call with what its tool really did."""

from collections.abc import Iterator

from onceward.core.api.views import Held
from onceward.core.engine import events as ev
from onceward.core.scripts.records import EffectKeys
from onceward.testing.promises import Record
from onceward.testing.report import Finding
from onceward.testing.witness import Witness

_WRONG_NOT_DONE = (
    "Its reconciler returned NotDone() although the call had been made, and Onceward acts on that "
    "answer. Have it look where the tool writes, by something that the tool sends along, such as "
    "ctx.effect_key. If it cannot be sure, return None."
)
_WRONG_DONE = (
    "Its reconciler returned Done(...) although the call was never made, so the model was told of "
    "something that did not happen. It may have matched another call's effect: look the effect up "
    "by ctx.effect_key, not by the arguments. The scenario runs once for each fault, with new "
    "effect keys. If the tool's records are not keyed by those, pass reset= to clear them between "
    "runs."
)
_HOLDS: dict[str, str] = {
    "no_reconciler": (
        "It has no reconciler, so a person must say whether an interrupted call happened. That is "
        "safe. To recover without one, add @{tool}.reconciler, or use recovery='idempotent' if the "
        "service ignores a second request with the same ctx.effect_key."
    ),
    "cannot_tell": (
        "Its reconciler gave no answer, so a person must say whether the call happened. That is "
        "safe. To recover without one, return Done(result) if the effect is there, and NotDone() "
        "if it is not. {message}"
    ),
}


def diagnose(record: Record, witness: Witness, counted: set[str]) -> Iterator[Finding]:
    """`counted` names the tools whose effects are also counted where they land."""
    results = record.results
    denied = {
        event.data.effect: event.data.attempt
        for event in record.events
        if isinstance(event.data, ev.EffectNotDone) and event.data.source == "reconciler"
    }
    key_of = EffectKeys(record.run.origin, record.events)
    for effect, call in record.own_calls.items():
        key, result, tool = key_of(effect), results.get(effect), call.tool
        # A script's runs may share a key. Each answers for its own dispatches.
        dispatches = [it for it in witness.dispatches[key] if it.run_id == record.run.id]
        made = [it for it in dispatches if it.outcome == "returned"]
        if len(dispatches) > sum(it.effect == effect for it in record.admissions):
            yield Finding("broken", tool, "It was dispatched more often than it was admitted.")
        if result and result.source == "reconciler" and not witness.may_have_happened(key):
            yield Finding("lost", tool, _WRONG_DONE)
        if not made or made[0].recovery == "read_only":
            continue
        disowned = result is not None and result.status == "interrupted"
        if effect in denied and (disowned or len(made) > 1):
            yield Finding("repeat", tool, _WRONG_NOT_DONE)
        elif disowned:
            yield Finding("broken", tool, "It ran, but the model was told that it had not.")
        elif len(made) > 1 and made[0].recovery != "idempotent":
            yield Finding("repeat", tool, "It was called again after it had taken effect.")
        elif len(made) > 1 and tool not in counted:
            yield Finding(
                "unchecked",
                tool,
                "It is declared idempotent, so it was called again with the same ctx.effect_key. "
                "Only the service behind it knows whether that made a second effect. Pass "
                f"effects={{{tool!r}: a function that counts its effects}}.",
            )


def explain_hold(held: Held) -> Finding:
    if held.reason == "diverged":
        advice = "Its body must do the same on every replay: move what varies into a step."
        return Finding("broken", None, f"The code diverged. {advice} {held.message}")
    if held.tool is None:
        return Finding("hold", None, "A lost model request holds it, as model_recovery asks.")
    advice = _HOLDS.get(held.reason, "{message}")
    return Finding("hold", held.tool, advice.format(tool=held.tool, message=held.message))


def explain_count(tool: str, count: int, expected: int) -> Finding:
    effects = f"The count of its effects rose by {count}, and by {expected} in a run with no fault."
    if count > expected:
        return Finding(
            "repeat",
            tool,
            f"{effects} A read_only tool must change nothing, an idempotent one must give the "
            "service ctx.effect_key as its idempotency key, and a reconciler must find the effect.",
        )
    return Finding(
        "lost",
        tool,
        f"{effects} If the service drops it as a duplicate of an earlier run's, key it by "
        "ctx.effect_key, or pass reset= to clear its records between runs.",
    )
