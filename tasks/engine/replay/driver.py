"""A kind of run that is the application's own code, replayed from the start at each execution.

The code is given the recorded results one at a time, in the journal's order. Until it has asked
for every recorded effect again, nothing is admitted or reconciled.
"""

from abc import abstractmethod
from math import inf
from typing import Any, ClassVar

from onceward.core import clock
from onceward.core.engine import events as ev
from onceward.core.engine.moves import limit_reached
from onceward.core.engine.outcomes import give_error
from onceward.core.engine.progress import SUMMARY_STEP, Effect, Progress
from onceward.core.engine.results import describe_exception
from onceward.core.errors import ArtifactReadFailed, Failure, OncewardError
from onceward.core.limits import PARALLEL_CALLS, REPLAYED_CALLS
from onceward.service import artifacts
from onceward.tasks.engine.application.caller import Caller
from onceward.tasks.engine.driver import ANSWER_SECONDS, AnyTool, Driver
from onceward.tasks.engine.hooks import HandingBack, HookTimedOut, commit, keep_traceback
from onceward.tasks.engine.replay import divergence, withdrawal
from onceward.tasks.engine.replay.asks import Ask, Recorded
from onceward.tasks.engine.replay.async_program import TIMER_ADVICE, AsyncProgram
from onceward.tasks.engine.replay.program import Code, Ending, Program
from onceward.tasks.engine.replay.sync_program import SyncProgram

_UNCOMMITTED_SECONDS = 0.1
"""How long a result may wait for the code's next ask, to share a commit with it."""
_MOST_READY = 2 * PARALLEL_CALLS
"""Further asks are journalled as these finish, since each move looks at every open effect."""
_DRAIN_SECONDS = 2.0
UNSURE_PAUSE_SECONDS, UNSURE_DIVERGENCE_SECONDS = 0.25, 5.0
"""How long code that awaits something unknown is given to go on by itself."""


class Replayed(Driver):
    """It may be mixed in before another driver, which then acts until `replays`."""

    pauses_with_timers: ClassVar[bool] = False
    """Whether the run may pause while its code has an asyncio timer set. If not, it is held."""
    keeps_warm: ClassVar[bool] = False
    """Whether paused code may be kept, to go on without a replay. It must not refer to `self`."""

    _program: Program | None = None
    _progress: Progress | None = None
    _retired: tuple[Program, ...] = ()
    _moves_seen = -1

    @abstractmethod
    def code(self) -> Code:
        """Called for each pass over the journal. The code must leave the draft alone."""

    @abstractmethod
    def finish(self, value: Any) -> None:
        """The code has returned, and every effect has its result: end the run."""

    @property
    def replays(self) -> bool:
        """Whether the code's turn has come."""
        return self.draft.run.config is not None

    def failure_of(self, error: BaseException) -> Failure:
        if isinstance(error, OncewardError):
            return Failure(error.code, error.message)
        return Failure("code_failed", f"The code raised {describe_exception(error)}.")

    def fatal(self, result: ev.ToolResulted) -> Failure | None:
        """A failure, if this result must end the run and not reach the code."""
        return None

    def is_asked(self, call: ev.ToolCalled) -> bool:
        """False for a call that the driver has journalled and answered by itself."""
        return True

    def open(self, ask: Ask) -> str:
        """Journal a new ask, and give the id of its effect."""
        draft, progress = self.draft, self.draft.progress
        if ask.tool is None:
            step, branch = progress.step + 1, str(ask.arguments)
            draft.add(ev.SideStart(step, branch) if branch else ev.StepStart(step))
            return str(progress.step)
        effect = f"{max(progress.step, 1)}.{progress.calls}"
        draft.add(ev.ToolCalled(effect, ask.call_id, ask.name, ask.arguments))
        return effect

    def request(self, effect: Effect, ask: Ask) -> None:
        """Admit an attempt at a model request."""
        raise NotImplementedError

    def restart(self) -> None:
        """Have the code begin again, before the next move."""
        self._progress = None

    def ask_for(self, effect_id: str) -> Ask | None:
        """The ask by which the replay has reached this effect."""
        program = self._program if self._progress is self.draft.progress else None
        return program.matching.reached.get(effect_id) if program else None

    def tool_for(self, call: ev.ToolCalled) -> AnyTool | None:
        ask = self.ask_for(call.effect)
        return ask.tool if ask else None

    def advance(self) -> None:
        while self.replays and (program := self._pass()):
            self._read_journal(program)
            if self._progress is None:
                continue
            if self.draft.closing and not self._is_needed():
                return
            program.resume()
            if program.busy:
                self._await_code(program)
            elif program.spoiled and program.results_read > program.results_at_start:
                self.restart()  # With those results, the next pass may get further.
            elif not program.matching.unasked:
                self._journal_asks(program)
                if program.entries_read == len(self.draft.progress.entries):
                    return
            elif not self._may_go_on(program, UNSURE_DIVERGENCE_SECONDS):
                self._diverge(program, divergence.mismatch(program))
                return

    def start(self, effect: Effect) -> None:
        ask = self.ask_for(effect.id)
        self._realign()
        if effect.is_summary:
            super().start(effect)
        elif ask is None:  # Only a closing run gets here without having reached it.
            message = "The run ended before this call was carried out."
            give_error(self.draft, effect, "interrupted", message, "interrupted")
        elif effect.call:
            self.calls.start(effect)
        elif failure := limit_reached(self.draft, effect):
            self.draft.add(ev.RunFailing(failure))
        else:
            self.request(effect, ask)

    @property
    def heeds_answers(self) -> bool:
        return True

    def may_pause(self) -> bool:
        program = self._program
        if program is None or self.draft.closing:
            return True
        if self._may_go_on(program, UNSURE_PAUSE_SECONDS):
            return False
        problem = program.spoiled
        if not program.closed and program.occupation.timer_in < inf:
            problem = f"The {program.code.label} has a timer set as it waits. {TIMER_ADVICE}"
        if problem and not (self.pauses_with_timers or self.draft.progress.held):
            self._diverge(program, ev.RunDiverged(None, problem))
            return False
        self._realign()
        return True

    def proceed(self) -> None:
        if not self.replays or (program := self._program) is None:
            super().proceed()  # type: ignore[safe-super]
        elif self._may_go_on(program, inf):
            pass
        elif program.spoiled:
            self._diverge(program, ev.RunDiverged(None, program.spoiled))
        elif program.ending is None:
            self._time_out(program)
        elif (error := program.ending.error) is not None:
            keep_traceback(self.execution, program.code.label, error)
            self.draft.add(ev.RunFailing(self.failure_of(error)))
        else:
            self.finish(program.ending.value)

    def close(self) -> None:
        program, draft = self._program, self.draft
        for retired in self._retired:
            retired.unwind()
        if program:
            program.on_news = lambda: None
            paused = draft.run.status == "waiting" and draft.run.lease_until is None
            is_current = self._progress is draft.progress and not draft.changes.events
            if self.keeps_warm and paused and is_current and not (program.closed or draft.closing):
                self.execution.runtime.warm.keep(draft, program)
            else:
                program.unwind()
        super().close()

    def _pass(self) -> Program | None:
        """The code may have seen results that a discarded draft had, so a new draft restarts it."""
        execution, draft = self.execution, self.draft
        if self._progress is draft.progress:
            return self._program
        if self._program and execution.in_flight:  # Its calls may need what it has opened.
            self._program.on_news = lambda: None
            self._retired = (*self._retired, self._program)
        elif self._program:
            self._program.unwind()
        self._program, self._moves_seen = None, -1
        self._withdrawn: set[Ask] = set()
        if draft.closing and not self._is_needed():
            return None
        # If the code kills this worker, that must count as a takeover.
        if not (draft.progress.open_waits and execution.take_answers()):
            commit(execution)
        runtime = execution.runtime
        if isinstance(warm := runtime.warm.take(draft), Program):
            program = self._program = warm
        else:
            seconds = runtime.settings.hook_seconds
            program = self._program = program_for(self.code(), seconds, runtime.caller)
        self._progress, program.on_news = draft.progress, execution.ring
        self._read_journal(program)
        if program is not warm:
            program.results_at_start = program.results_read
            program.start()
        return program

    def _is_needed(self) -> bool:
        """Whether a closing run has an effect to account for, which the replay has not reached."""
        return any(
            effect.call and (effect.phase != "ready" or effect.answered) and not self.ask_for(name)
            for name, effect in self.draft.progress.effects.items()
        )

    def _read_journal(self, program: Program) -> None:
        entries, matching = self.draft.progress.entries, program.matching
        while program.entries_read < len(entries):
            entry = entries[program.entries_read]
            if isinstance(entry, ev.ToolResulted | ev.AssistantMessage):
                if matching.expects(entry.effect):
                    if (result := self.whole(entry)) is None:
                        return
                    program.results_read += 1
                    with program.lock:
                        matching.add_result(result)
            elif isinstance(entry, ev.ValueRecorded):
                with program.lock:
                    matching.add_value(entry)
            elif self.is_asked(entry) if isinstance(entry, ev.ToolCalled) else _is_step(entry):
                with program.lock:
                    matching.add_request(entry)
            program.entries_read += 1

    def whole(self, event: ev.ToolResulted | ev.AssistantMessage) -> Recorded | None:
        """None if the code may not have it. The run is then closing."""
        draft = self.draft
        if isinstance(event, ev.AssistantMessage):
            return None if event.message.partial else Recorded(event)
        if not (failure := self.fatal(event)):
            if event.artifact_id is None:
                return Recorded(event, event.content.encode())
            commit(self.execution)
            try:
                backend = self.execution.runtime.backend
                return Recorded(event, artifacts.read(backend, draft.run.owner, event.artifact_id))
            except ArtifactReadFailed as error:
                failure = Failure(error.code, error.message)
        if draft.progress.failure is None:
            draft.add(ev.RunFailing(failure))
        return None

    def _journal_asks(self, program: Program) -> None:
        draft, progress, matching = self.draft, self.draft.progress, program.matching
        if progress.diverged and progress.diverged.effect:
            self._realign()
        if draft.closing:
            program.entries_read = len(progress.entries)
            return
        with program.lock:
            self._moves_seen = program.moves
            room = _MOST_READY - len(progress.effects) + len(progress.open_waits)
            asks = [] if program.ending else matching.choose_new(room)
            values, matching.new_values = matching.new_values, []
            dropped = set(matching.reached.values() if program.ending else matching.cancelled)
        draft.add(*values)
        if len(progress.results) + len(progress.effects) + len(asks) > REPLAYED_CALLS:
            message = f"A run may make {REPLAYED_CALLS} calls. Carry on as a new run before that."
            draft.add(ev.RunFailing(Failure("journal_limit", message)))
            return
        for ask in asks:
            effect = self.open(ask)
            with program.lock:
                matching.bind(ask, effect)
        program.entries_read = len(progress.entries)
        self._withdraw(dropped - self._withdrawn)

    def _withdraw(self, asks: set[Ask]) -> None:
        effects = self.draft.progress.effects
        chosen = {ask.effect: ask for ask in asks if ask.effect in effects}
        in_order = (it for name, it in effects.items() if name in chosen) if chosen else ()
        if found := {it.id: chosen[it.id] for it in in_order if withdrawal.can_withdraw(it)}:
            self._withdrawn.update(found.values())
            withdrawal.withdraw(self.execution, found)

    def _await_code(self, program: Program) -> None:
        waited = clock.now() - program.busy_since
        if waited < program.seconds:
            self._await_news(program.seconds - waited, waited)
        elif program.is_kept_waiting:
            raise HandingBack(_DRAIN_SECONDS)
        else:
            self._time_out(program)

    def _await_news(self, seconds: float, waited: float) -> None:
        execution = self.execution
        if waited > _DRAIN_SECONDS and execution.runtime.draining.is_set():
            raise HandingBack
        if waited >= _UNCOMMITTED_SECONDS or execution.draft.changes.admissions:
            commit(execution)
        execution.wait(min(seconds, max(waited, _UNCOMMITTED_SECONDS), _DRAIN_SECONDS))
        execution.collect()

    def _may_go_on(self, program: Program, if_unsure: float) -> bool:
        """Whether the code has moved, or may yet with no further result. It waits a little."""
        moves = program.moves
        if program.closed:
            return not program.matching.unasked and moves != self._moves_seen
        patience = program.seconds
        if program.matching.reached or program.matching.new:
            program.examine()
            while program.busy and program.moves == moves:
                self._await_code(program)
            patience = program.patience(if_unsure, with_timers=not self.pauses_with_timers)
        is_seen = bool(program.matching.unasked) or moves == self._moves_seen
        if program.busy or program.moves != moves or not is_seen:
            return True
        waited = clock.now() - program.moved_at
        if waited < patience:
            self._await_news(min(patience - waited, ANSWER_SECONDS), waited)
        return waited < patience

    def _time_out(self, program: Program) -> None:
        if self.execution.runtime.pauses.since(program.moved_at):
            raise HandingBack
        message = (
            f"The {program.code.label} went {program.seconds:g} s without a call "
            "(ONCEWARD_HOOK_SECONDS). Move slow work into a step or a tool."
        )
        program.end(Ending(error=HookTimedOut(message)))

    def _diverge(self, program: Program, diverged: ev.RunDiverged) -> None:
        """A closing run goes on to its end. What was not reached cannot be reconciled."""
        if program.ending and program.ending.error is not None:
            keep_traceback(self.execution, program.code.label, program.ending.error)
        program.unwind()
        if not self.draft.closing:
            divergence.hold(self.execution, diverged)

    def _realign(self) -> None:
        if self.draft.progress.diverged and not self.draft.closing:
            self.draft.add(ev.RunRealigned())


def program_for(code: Code, seconds: float, caller: Caller) -> Program:
    return AsyncProgram(code, seconds) if code.is_async else SyncProgram(code, seconds, caller)


def _is_step(entry: ev.StepStart) -> bool:
    return entry.step != SUMMARY_STEP
