"""A script's run: take its process's next request, and journal it or answer it from the journal.

The process lives only as long as one execution. After a pause or a drain a new one is entered at
the last checkpoint, and is told the recorded result of each action that it asks for again.
"""

from collections.abc import Mapping
from time import monotonic

from onceward.core.caching import cached_property
from onceward.core.definitions.tools import Tool
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.moves import end
from onceward.core.engine.outcomes import give_error
from onceward.core.engine.progress import Effect
from onceward.core.errors import ArtifactReadFailed, Failure
from onceward.core.scripts import endings, records
from onceward.core.scripts.errors import ScriptError
from onceward.core.scripts.ledger import Action, Ledger
from onceward.core.scripts.limits import DRAIN_SECONDS
from onceward.core.scripts.programs import Header, config_of
from onceward.core.scripts.records import KEPT_KEYS
from onceward.core.scripts.requests import (
    Acknowledge,
    Answer,
    Call,
    Diverge,
    Finish,
    Request,
    Save,
    crashed,
    next_step,
)
from onceward.models import script_targets, scripts
from onceward.service import artifacts
from onceward.service.scripts import after_run
from onceward.tasks.engine.builtins import call_builtin
from onceward.tasks.engine.driver import AnyTool, BuiltinsOf, Driver, Lacking
from onceward.tasks.engine.execution import Execution
from onceward.tasks.scripts.process import Form, ScriptProcess
from onceward.tasks.scripts.targets import AwaitTarget, Target

_RUNTIME_LOST = Failure(
    "runtime_lost",
    "The script's worker was lost, and its process with it. Its status says whether it can resume.",
)
_FORMS: dict[str, Form] = {"application/json": "json", "application/octet-stream": "bytes"}


class ScriptRun(Driver):
    on_end = staticmethod(after_run)

    _process: ScriptProcess | None = None
    _folded: tuple[Draft, Ledger] | None = None
    _has_target = False
    _leave_by: float | None = None

    def __init__(self, execution: Execution, builtins_of: BuiltinsOf) -> None:
        super().__init__(execution, builtins_of)
        run = execution.draft.run
        self._keys = execution.runtime.backend.read(lambda tx: scripts.effect_keys(tx, run))
        execution.effect_key = self._keys

    @cached_property
    def header(self) -> Header:
        return scripts.header_of(self.draft.run)

    def offer_tools(self) -> Mapping[str, AnyTool]:
        offered = self.execution.runtime.fleet.script_tools
        missing = [name for name in self.header.permissions if name not in offered]
        if missing or not offered:
            raise Lacking(*missing)
        return {name: offered[name] for name in self.header.permissions}

    def prepare(self) -> None:
        self.draft.freeze(config_of(self.header, self.draft.run.spec.limits))

    def start(self, effect: Effect) -> None:
        call = effect.call
        assert call is not None
        if self._was_taken_over():
            message = "The script's runtime was lost before this call was carried out."
            give_error(self.draft, effect, "interrupted", message, "interrupted")
        elif effect.id == records.TARGET_EFFECT:
            call_builtin(self.execution, effect, AwaitTarget(), Target(target=self._target))
        elif call.tool not in self.tools:
            names = ", ".join(self.tools) or "none"
            message = f"The script may not call {call.tool!r}. Its permissions are: {names}."
            give_error(self.draft, effect, "permission_denied", message)
        else:
            # What an earlier run of the script abandoned is refused as if this one had.
            self.draft.progress.abandoned = list(self._ledger().unconfirmed)
            super().start(effect)

    def proceed(self) -> None:
        try:
            ledger = self._ledger()
            for result in list(ledger.without_receipt.values()):
                records.add_receipt(self.draft, result)
            if ledger.lost:
                self._fail(_RUNTIME_LOST)
            elif self._process:
                self._serve(self._process)
            elif self.execution.runtime.draining.is_set():
                self._hand_back()
            elif self._take_target():
                self._enter(ledger)
        except (ScriptError, ArtifactReadFailed) as error:
            self._fail(Failure(error.code, error.message))

    @staticmethod
    def wind_up(draft: Draft) -> None:
        records.add_missing_receipts(draft)
        end(draft)

    def close(self) -> None:
        if self._process:
            self._process.close()

    @property
    def _target(self) -> str:
        """Empty if the script changes none."""
        tools = self.tools.values()
        changes = any(isinstance(tool, Tool) and tool.recovery != "read_only" for tool in tools)
        return (self.header.target or "") if changes else ""

    def _take_target(self) -> bool:
        target, run_id = self._target, self.draft.run.id
        if target and not self._has_target:
            self._has_target = self.execution.transact(
                "take target", lambda tx: script_targets.take(tx, target, run_id)
            )
            if not self._has_target:
                effect, tool = records.TARGET_EFFECT, AwaitTarget.name
                self.draft.add(ev.ToolCalled(effect, "target", tool, {"target": target}))
        return self._has_target or not target

    def _enter(self, ledger: Ledger) -> None:
        execution, header = self.execution, self.header
        runtime = execution.runtime
        program = runtime.backend.read(lambda tx: scripts.read_program(tx, ledger, header))
        if program is None:
            raise ledger.damaged("its program is missing")
        # Only a policy that resumes is the author's word that checkpoints can be entered.
        entry = None if header.restart == "never" else ledger.entry
        heard, state = (entry.action, entry.value) if entry else (0, None)
        replaying = len(ledger.actions_after(heard))
        self.draft.add(records.ScriptEntered(entry.name if entry else None, replaying))
        execution.commit()  # None of the script runs on a claim that has yet to be won.
        try:
            self._process = ScriptProcess(runtime.caller.threads, execution.ring)
        except OSError as error:
            self._fail(crashed(f"could not be started ({error.strerror}), so it ended"))
        else:
            self._process.begin(header.script_id, program, state, heard)

    def _serve(self, process: ScriptProcess) -> None:
        with self.execution.charging():
            self.execution.commit()  # The script hears of nothing that is not durable.
        limit, request = self.config.limits.seconds or 0, process.request
        seconds_left = limit - self.draft.run.active_seconds
        if self._leave_by is None and self.execution.runtime.draining.is_set():
            self._leave_by = monotonic() + DRAIN_SECONDS
        patience = seconds_left if self._leave_by is None else self._leave_by - monotonic()
        if isinstance(request, Finish | Failure):
            self._act(process, request)
        elif seconds_left <= 0:
            message = f"The script reached its limit of {limit:.10g} seconds."
            self._fail(Failure("time_limit", f"{message} Raise Limits(seconds=...) for more."))
        elif patience <= 0:
            self._hand_back()
        elif request is None:
            with self.execution.charging():
                self.execution.wait(min(seconds_left, patience, 3600))
        else:
            self._act(process, request)

    def _act(self, process: ScriptProcess, request: Request) -> None:
        draft, ledger = self.draft, self._ledger()
        last = len(ledger.actions)
        match step := next_step(ledger, process.heard, request):
            case Answer(action):
                self._answer(process, action)
            case Acknowledge():
                process.answer()
            case Call() if self._leave_by is not None:
                self._hand_back()  # The less is recorded, the less its successor must match.
            case Call():
                self._add_action(ledger, step)
            case Save(name=name, state=state, enterable=enterable):
                records.add_record(
                    draft, "checkpoint", last, name=name, value=state, enterable=enterable
                )
            case Finish():
                process.close()
                if process.overflow:
                    self._fail(process.overflow)
                else:
                    endings.complete(draft, last, step.value, process.output)
            case Diverge():
                draft.add(records.ScriptDiverged(step.expected.number))
                self._fail(step.failure)
            case Failure():
                self._fail(step)

    def _add_action(self, ledger: Ledger, call: Call) -> None:
        effect = records.add_action(self.draft, len(ledger.actions) + 1, call.tool, call.arguments)
        # The first attempt may yet land. Only its key lets the receiver see that they are one.
        if earlier := ledger.undone_like(call.tool, call.arguments):
            self._keys.kept[effect] = earlier.effect_key
            self.draft.add(records.ScriptKeyKept(effect, earlier.effect_key))
            self.draft.require(KEPT_KEYS)

    def _answer(self, process: ScriptProcess, action: Action) -> None:
        result, backend = action.result, self.execution.runtime.backend
        assert result is not None
        data = result.content.encode()
        if result.artifact_id:
            data = artifacts.read(backend, self.draft.run.owner, result.artifact_id)
        process.heard = action.number
        error = (result.code or result.status) if result.is_error else None
        process.answer(data, _FORMS.get(result.media_type, "text"), error)

    def _fail(self, failure: Failure) -> None:
        self.close()
        endings.fail(self.draft, failure, self._process.output if self._process else b"")

    def _hand_back(self) -> None:
        self.draft.release("queued", wake_in=0)

    def _was_taken_over(self) -> bool:
        try:
            return self._ledger().lost
        except ScriptError:
            return True  # Admit nothing. `proceed` then names the damage.

    def _ledger(self) -> Ledger:
        """As of the draft, with what that has yet to write. A new draft gets a new one."""
        draft, run, backend = self.draft, self.draft.run, self.execution.runtime.backend
        folded, self._folded = self._folded, None
        if folded and folded[0] is draft:
            ledger = folded[1]
        else:
            ledger = backend.read(lambda tx: scripts.read_ledger_through(tx, run))
        if ledger.seq < run.seq:
            backend.read(lambda tx: scripts.catch_up(tx, ledger, run))
        for data in draft.changes.events[ledger.seq - run.seq :]:
            ledger.apply(run.id, ledger.seq + 1, run.now, data)
        self._folded = (draft, ledger)
        return ledger
