"""Where a script stands, folded from the journals of its runs. Each record is verified."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256

from onceward.core.engine import events as ev
from onceward.core.engine.runs import derived_id
from onceward.core.scripts.errors import Evidence, ScriptError, ScriptFailure, Timings
from onceward.core.scripts.records import (
    TARGET_EFFECT,
    ScriptDiverged,
    ScriptEntered,
    ScriptKeyKept,
    ScriptRecord,
    Sealed,
    canonical,
    covered,
)

_RECORD_OVERHEAD_BYTES = 256
_PHASE_AFTER: dict[type, str | None] = {
    ev.TurnStart: "queued",
    ScriptEntered: "script",
    ev.ToolAdmitted: "actions",
    ev.ToolResulted: "script",
    ev.WaitStart: "waiting",
    ev.EffectUnknown: "reconciling",
    ev.TurnEnd: None,
}


@dataclass(slots=True)
class Action:
    number: int
    call: ev.ToolCalled
    effect_key: str
    result: ev.ToolResulted | None = None

    def __str__(self) -> str:
        return f"action {self.number} ({self.call.tool})"

    @property
    def withdrawn(self) -> bool:
        """Its run ended first, so it did not happen and the script never heard of it."""
        return self.result is not None and self.result.status == "interrupted"

    @property
    def unknown(self) -> bool:
        return self.result is None or self.result.status == "abandoned"

    @property
    def dispatched(self) -> bool:
        """Whether it may have reached its tool. One that was refused or denied did not."""
        return self.unknown or (self.result is not None and self.result.source != "runtime")


@dataclass(slots=True)
class Ledger:
    script_id: str
    actions: list[Action] = field(default_factory=list)
    """Action N is at index N - 1."""
    checkpoint: ScriptRecord | None = None
    entry: ScriptRecord | None = None
    """The last checkpoint at which the script can be entered."""
    unconfirmed: list[ev.ToolCalled] = field(default_factory=list)
    """The calls that were abandoned, and that no replacement state has accounted for."""
    undone: list[Action] = field(default_factory=list)
    """The actions that were withdrawn, and that the script has not asked for again."""
    latest: Evidence | None = None
    revision: int = 0
    size: int = 0
    result_id: str | None = None
    without_receipt: dict[int, ev.ToolResulted] = field(default_factory=dict)
    diverged_at: int | None = None
    restarts: int = 0
    idle_restarts: int = 0
    """Restarts since the script last got further."""
    lost: bool = False
    """The latest run was taken over from a worker that never let go of it."""

    run_id: str = ""
    seq: int = 0
    _phase: tuple[str, datetime] | None = None
    _spent: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))

    @property
    def timings(self) -> Timings:
        return Timings(**{phase: round(spent, 3) for phase, spent in self._spent.items()})

    def actions_after(self, number: int) -> list[Action]:
        return [action for action in self.actions[number:] if not action.withdrawn]

    def next_action(self, after: int) -> Action | None:
        following = (self.actions[index] for index in range(after, len(self.actions)))
        return next((action for action in following if not action.withdrawn), None)

    def undone_like(self, tool: str, arguments: object) -> Action | None:
        """The withdrawn action that this call asks for again, if there is one."""
        similar = (action for action in self.undone if action.call.tool == tool)
        same = (it for it in similar if canonical(it.call.arguments) == canonical(arguments))
        return next(same, None)

    def failure(
        self,
        code: str,
        message: str,
        *,
        reason: str | None = None,
        action: int | None = None,
        persisted: bool = False,
    ) -> ScriptFailure:
        return ScriptFailure(
            code=code,
            message=message,
            reason=reason,
            action=action,
            persisted=persisted,
            evidence=self.latest,
            timings=self.timings,
        )

    def damaged(self, problem: str) -> ScriptError:
        message = (
            f"Script {self.script_id} cannot be trusted: {problem}. Restore the database from a "
            "backup, or check the target and start a new script."
        )
        return ScriptError(self.failure("checksum_mismatch", message))

    def apply(self, run_id: str, seq: int, at: datetime, data: object) -> None:
        if run_id != self.run_id:
            self.run_id, self.seq, self.lost = run_id, 0, False
        if seq != self.seq + 1:
            raise self.damaged(f"event {self.seq + 1} of run {run_id} is missing")
        self.seq = seq
        self._time(at, data)
        match data:
            case ev.ToolCalled() if data.effect != TARGET_EFFECT:
                if earlier := self.undone_like(data.tool, data.arguments):
                    self.undone.remove(earlier)
                key = derived_id(run_id, data.effect)
                self.actions.append(Action(len(self.actions) + 1, data, key))
            case ScriptKeyKept():
                self.actions[-1].effect_key = data.effect_key
            case ev.ToolResulted() if data.effect != TARGET_EFFECT:
                if not self.actions or self.actions[-1].call.effect != data.effect:
                    raise self.damaged(f"event {seq} of run {run_id} answers no action")
                self.actions[-1].result = data
                if data.status == "abandoned":
                    self.unconfirmed.append(self.actions[-1].call)
                if data.status == "interrupted":
                    self.undone.append(self.actions[-1])
                else:
                    self.without_receipt[len(self.actions)] = data
                    self.idle_restarts = 0
            case ev.RunTakenOver():
                self.lost = True
            case ScriptDiverged():
                self.diverged_at = data.action
            case ScriptRecord():
                self._take(data)

    def _take(self, record: ScriptRecord) -> None:
        content = covered(record, self._sealed_by(record))
        if sha256(content).hexdigest() != record.checksum:
            raise self.damaged(f"record {self.revision + 1} does not match its checksum")
        if (record.kind == "start") != (self.revision == 0) or record.action != len(self.actions):
            raise self.damaged(f"records are missing after revision {self.revision}")
        self.revision += 1
        self.size += len(content) + _RECORD_OVERHEAD_BYTES
        self.latest = Evidence(
            id=record.id,
            run_id=self.run_id,
            revision=self.revision,
            kind=record.kind,
            action=record.action,
            name=record.name,
            checksum=record.checksum,
        )
        match record.kind:
            case "receipt":
                self.without_receipt.pop(record.action, None)
            case "checkpoint":
                self.checkpoint = record
                # Given no state, or the same again, a script would go back to that earlier place.
                earlier = (None, self.entry.value if self.entry else None)
                if record.enterable and record.value not in earlier:
                    self.entry, self.idle_restarts = record, 0
            case "replacement":
                self.checkpoint = self.entry = record
                self.unconfirmed, self.idle_restarts = [], 0
            case "resume":
                self.restarts += 1
                self.idle_restarts += 1
            case "result":
                self.result_id = record.value

    def _sealed_by(self, record: ScriptRecord) -> Sealed | None:
        if not self.actions or record.kind not in ("marker", "receipt"):
            return None
        return self.actions[-1].call if record.kind == "marker" else self.actions[-1].result

    def _time(self, at: datetime, data: object) -> None:
        phase = None
        if self._phase:
            phase, since = self._phase
            self._spent[phase] += max((at - since).total_seconds(), 0)
        phase = _PHASE_AFTER.get(type(data), phase)
        self._phase = (phase, at) if phase else None
