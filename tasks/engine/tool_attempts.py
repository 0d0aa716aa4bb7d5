"""One attempt at a call of one of the application's tools."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from onceward.core import clock
from onceward.core.credentials import without_credentials
from onceward.core.definitions.context import Context
from onceward.core.definitions.pending import Pending
from onceward.core.definitions.tools import Tool
from onceward.core.engine.outcomes import Declined, Deferred, NotStarted, Outcome, Returned, Unknown
from onceward.core.engine.progress import Effect
from onceward.core.engine.recovery import strictest
from onceward.core.engine.results import Encoded, clean_text, describe_exception, encode_result
from onceward.core.engine.tracebacks import class_name
from onceward.core.errors import ToolError
from onceward.tasks.engine.application.call import Call, NotBegun
from onceward.tasks.engine.application.caller import note_failure, note_timeout
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.runtime import Runtime

_SLOW_HOOKS = 3
"""So many admissions may run out inside `around_tool` before the call fails."""


class ToolAttempt(Attempt):
    def __init__(
        self,
        runtime: Runtime,
        effect: Effect,
        tool: Tool[..., Any],
        arguments: Mapping[str, Any],
        context: Callable[[], Context],
        encode: Callable[[Tool[..., Any], object], Encoded],
    ) -> None:
        super().__init__(effect, tool.name, strictest(effect.recovery, tool.recovery), tool.timeout)
        self._runtime = runtime
        self.tool = tool
        self.arguments = arguments
        self._context, self._encode = context, encode
        self._is_step = effect.is_step
        self._run_out = effect.attempt - effect.tries
        self._call: Call[Outcome] | None = None

    @property
    def alive(self) -> bool:
        return self._call is not None and self._call.alive

    def abandon(self) -> None:
        """After a timeout, what it awaits is cancelled. Any other may yet give its result."""
        super().abandon()
        if self._call and self.outcome is not None:
            self._runtime.caller.abandon(self._call)

    def time_out(self) -> Outcome | None:
        """The timeout runs from when the tool began, and one that never did is not unknown."""
        call, now = self._call, clock.now()
        assert call is not None
        if not call.begun and now <= self.dispatch_by:
            self.times_out_at = min(now + self.timeout, self.dispatch_by)
            return None
        if call.withdraw():
            outcome = self._not_begun(call)
            if isinstance(outcome, Declined):
                self.note = note_timeout(call, self.effect, self.number)
            self._runtime.caller.abandon(call)
            self.finish(outcome)
            return outcome
        if (left := call.seconds_left) > 0:
            self.times_out_at = now + left
            return None
        self.note = note_timeout(call, self.effect, self.number)
        return super().time_out()

    def invoke(self, call: Call[Outcome], context: Context) -> Any:
        return call.invoke(lambda: self.tool.invoke(context, self.arguments), self.tool.style)

    def _launch(self) -> None:
        context = self._context()
        self.times_out_at = min(self.times_out_at, self.dispatch_by)
        self._call = self._runtime.caller.start(
            f"tool {self.name}",
            self.timeout,
            lambda call: self._run(call, context),
            lambda call: self.finish(call.value),
            begin_by=self.dispatch_by,
        )

    def _run(self, call: Call[Outcome], context: Context) -> Outcome:
        outcome: Outcome | None = None
        try:
            with call.inside(self._runtime.fleet.around_tool, context):
                try:
                    outcome = self._returned(self.invoke(call, context), context)
                except NotBegun:
                    outcome = self._not_begun(call)
                except BaseException as error:
                    # Judged here, before `around_tool` can swallow or replace it.
                    outcome = Unknown("exception", type(error).__name__)  # Reading it may raise.
                    outcome = self._failed(call, error)
                    raise
        except BaseException as error:
            return self._after_hook(call, outcome, error)
        assert outcome is not None
        return outcome

    def _returned(self, value: object, context: Context) -> Returned:
        if isinstance(value, Pending) and not self._is_step:
            return Deferred(encode_result(repr(value)), value.seconds, context.effect_key)
        return Returned(self._encode(self.tool, value))

    def _not_begun(self, call: Call[Outcome]) -> Outcome:
        window = self._runtime.settings.dispatch_seconds
        hook_was_slow = call.hook_seconds > window / 2 and not call.waiting_for_loop
        if hook_was_slow and self._run_out >= _SLOW_HOOKS - 1:
            message = f"The tool was not run: around_tool must enter within {window:g} s."
            return Declined(message, "tool_not_run")
        return NotStarted()

    def _failed(self, call: Call[Outcome], error: BaseException) -> Outcome:
        if call.abandoned and not isinstance(error, Exception):
            return Unknown("timeout", "")
        self.note = self.note or note_failure(call.label, error, self.effect, self.number)
        if isinstance(error, ToolError):
            # A subclass may never have called its base's `__init__`.
            said = error.message if hasattr(error, "message") else describe_exception(error)
            message = without_credentials(clean_text(str(said)))
            declined = Declined(message, clean_text(str(error.code)), class_name(type(error)))
        elif self.recovery == "read_only" or isinstance(error, self.tool.fails_with):
            declined = Declined(describe_exception(error), raised=class_name(type(error)))
        else:  # Told that this had failed, the model might well do it a second time.
            return Unknown("exception", describe_exception(error))
        declined = replace(declined, opaque=self.tool._opaque_of_failure)
        if self.recovery == "read_only":
            return declined
        if call.abandoned and call.awaited:  # It may be no more than its reply to being cancelled.
            return Unknown("timeout", "")
        if call.started.off_the_loop:
            detail = f"{declined.message} A thread or process that it started was still at work."
            return Unknown("exception", detail)
        return declined

    def _after_hook(
        self, call: Call[Outcome], outcome: Outcome | None, error: BaseException
    ) -> Outcome:
        if outcome is not None and not isinstance(outcome, Returned):
            return outcome
        if outcome is None and call.abandoned:
            return NotStarted()
        label = f"around_tool hook of {call.label}"
        self.note = self.note or note_failure(label, error, self.effect, self.number)
        if outcome is None:
            return Declined(f"The tool was not run: {describe_exception(error)}", "tool_not_run")
        if self.recovery == "read_only":
            return outcome
        # The hook may have been committing the tool's work, so the result proves nothing.
        return Unknown("exception", f"around_tool raised {describe_exception(error)}")
