"""A script's records. They are events in the journals of its runs.

Action N is the effect "N.0". Its marker and its receipt hold no second copy of the call and the
result: their checksums cover those events.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.draft import Draft
from onceward.core.engine.runs import derived_id
from onceward.core.engine.waits import WaitFor
from onceward.core.quoting import credit, quote
from onceward.core.scripts.errors import RecordKind

KEPT_KEYS = needs.declare("kept-keys")
"""An action may have the `effect_key` of one in an earlier run."""

TARGET_EFFECT = "0.0"
"""A wait belongs to an effect, so waiting for the target stands before the first action."""

Sealed = ev.ToolCalled | ev.ToolResulted


@dataclass(frozen=True, slots=True)
class ScriptRecord(ev.EventData):
    """`value` is a checkpoint's state, the program's hash, or the result's artifact id."""

    type = "script/record"
    id: str
    kind: RecordKind
    action: int
    name: str | None = None
    value: Any = None
    enterable: bool = False
    """Of a checkpoint: the script reads its state before it acts, so it can be entered here."""
    by: str | None = None
    reason: str | None = None
    checksum: str = ""

    def describe(self, width: int | None) -> str:
        if self.kind in ("marker", "receipt"):
            return f"{self.kind} of action {self.action}"
        if self.kind in ("checkpoint", "replacement"):
            saved = f"{self.kind} {quote(self.name, width)} after action {self.action}"
            return f"{saved}: {quote(self.value, width)}"
        return self.kind + credit(self.by, self.reason, width)


@dataclass(frozen=True, slots=True)
class ScriptEntered(ev.EventData):
    """A process was started for the script. So many actions are answered from their receipts."""

    type = "script/entered"
    checkpoint: str | None
    replaying: int


@dataclass(frozen=True, slots=True)
class ScriptDiverged(ev.EventData):
    """Entered again, the script did not ask for this recorded action."""

    type = "script/diverged"
    action: int


@dataclass(frozen=True, slots=True)
class ScriptKeyKept(ev.EventData):
    """This action asks again for one that an earlier run left undone, and has that one's key."""

    type = "script/key-kept"
    effect: str
    effect_key: str


class EffectKeys:
    """The `effect_key` of each effect of one run, of any kind."""

    def __init__(self, run_id: str, journal: Iterable[ev.Event] = ()) -> None:
        self._run_id = run_id
        found = (event.data for event in journal)
        self.kept = {it.effect: it.effect_key for it in found if isinstance(it, ScriptKeyKept)}

    def __call__(self, effect: str) -> str:
        return self.kept.get(effect) or derived_id(self._run_id, effect)


def action_of(effect: str) -> int:
    return int(effect.partition(".")[0])


def canonical(value: object) -> str:
    """Equal only for the same JSON: in Python, 1 == 1.0 == True."""
    return json.dumps(value, sort_keys=True)


def covered(record: ScriptRecord, sealed: Sealed | None) -> bytes:
    """Fields are named one by one, so that adding one to an event changes no old checksum."""
    parts = [record.id, record.kind, record.action, record.name, record.value, record.enterable]
    parts += [record.by, record.reason]
    if isinstance(sealed, ev.ToolCalled):
        parts += [sealed.effect, sealed.tool, sealed.arguments]
    elif sealed:
        parts += [sealed.effect, sealed.status, sealed.content, sealed.source, sealed.media_type]
        parts += [sealed.code, sealed.artifact_id]
    return json.dumps(parts, sort_keys=True, ensure_ascii=False).encode()


def add_record(
    draft: Draft, kind: RecordKind, action: int, sealed: Sealed | None = None, **content: Any
) -> None:
    """The id comes from the run and the record's place in its journal, so none is used twice."""
    place = draft.run.seq + len(draft.changes.events) + 1
    record = ScriptRecord(derived_id(draft.run.id, f"record:{place}"), kind, action, **content)
    draft.add(replace(record, checksum=sha256(covered(record, sealed)).hexdigest()))


def add_action(draft: Draft, number: int, tool: str, arguments: dict[str, Any]) -> str:
    """Returns its effect."""
    call = ev.ToolCalled(f"{number}.0", f"action-{number}", tool, arguments)
    draft.add(call)
    add_record(draft, "marker", number, call, name=tool)
    return call.effect


def add_receipt(draft: Draft, result: ev.ToolResulted) -> None:
    add_record(draft, "receipt", action_of(result.effect), result, name=result.tool)


def add_missing_receipts(draft: Draft) -> None:
    """For the results that this draft has yet to write."""
    events = list(draft.changes.events)
    sealed = {e.action for e in events if isinstance(e, ScriptRecord) and e.kind == "receipt"}
    for event in events:
        if isinstance(event, ev.ToolResulted) and action_of(event.effect) not in {0, *sealed}:
            add_receipt(draft, event)


@dataclass(frozen=True)
class TargetWait(WaitFor):
    """The script that holds the target answers it as it ends."""

    kind = "target"

    target: str
