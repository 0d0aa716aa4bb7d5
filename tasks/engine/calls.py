"""Starting a tool call: validation, approval, limits, and then an admission."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakMethod

from onceward.core.definitions.signatures import INVALID_HEADING, invalid_arguments
from onceward.core.definitions.tools import Tool
from onceward.core.definitions.waiting_tools import WaitingTool
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.edits import edit_of
from onceward.core.engine.moves import limit_reached
from onceward.core.engine.outcomes import give_denial, give_error, give_result
from onceward.core.engine.progress import Effect, Progress
from onceward.core.engine.results import describe_exception, encode_result
from onceward.core.engine.waits import Approval
from onceward.core.errors import ToolError
from onceward.core.numbers import maybe_rounded
from onceward.tasks.engine import gates
from onceward.tasks.engine.application.call import Call
from onceward.tasks.engine.builtins import Builtin, call_builtin
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.hooks import (
    HookRaised,
    HookTimedOut,
    await_call,
    hook_seconds,
    keep_traceback,
)
from onceward.tasks.engine.tool_attempts import ToolAttempt

ToolFor = Callable[[ev.ToolCalled], Tool[..., Any] | Builtin[Any] | None]


class Calls:
    def __init__(self, execution: Execution, tool_for: "WeakMethod[ToolFor]") -> None:
        """A cycle through the driver would leave every execution to the garbage collector."""
        self._execution = execution
        self._tool_for = tool_for
        self._asked_ahead: tuple[Progress, str] | None = None

    def start(self, effect: Effect) -> None:
        try:
            self._ask_ahead(effect)
            if not effect.wait:
                self._start(effect)
        except HookTimedOut as error:
            self._execution.draft.add(ev.RunFailing(error.failure))

    def admit(self, effect: Effect, tool: Tool[..., Any], arguments: Mapping[str, Any]) -> None:
        execution = self._execution
        attempt = ToolAttempt(
            execution.runtime,
            effect,
            tool,
            arguments,
            lambda: execution.context(effect.id, tool.timeout),
            execution.encode_result,
        )
        gates.admit(execution, effect, attempt, tool.gates)

    def validate(self, tool: Tool[..., Any], call: ev.ToolCalled) -> dict[str, Any]:
        """Raises `ToolError` or `HookTimedOut`."""
        if not tool.has_validators:
            return tool.validate(call.arguments)
        execution, label = self._execution, f"validator of tool {tool.name}"
        seconds = hook_seconds(execution, tool.timeout)

        def validate(running: Call[dict[str, Any]]) -> dict[str, Any]:
            running.begin()
            return tool.validate(call.arguments)

        try:
            return await_call(execution, label, seconds, validate)
        except HookRaised as raised:
            error = raised.error
            cause = error.__cause__ if isinstance(error, ToolError) else error
            if cause is not None:
                keep_traceback(execution, label, cause)
            if isinstance(error, ToolError):
                raise error from None
            raise invalid_arguments([((), describe_exception(error))]) from None

    def lacks_approval(
        self, effect: Effect, tool: Tool[..., Any], arguments: Mapping[str, Any]
    ) -> bool:
        """Whether, as things stand now, a person has yet to approve the call.

        If the predicate raises, one must. Raises `HookTimedOut`.
        """
        if effect.approval and effect.approval.outcome == "approved":
            return False
        if isinstance(tool.approval, bool):
            return tool.approval
        execution, label = self._execution, f"approval predicate of tool {tool.name}"
        seconds = hook_seconds(execution, tool.timeout)
        context = execution.context(effect.id, seconds)
        patience = execution.runtime.settings.hook_seconds

        def ask(call: Call[bool]) -> bool:
            answer = call.evaluate(lambda: tool.needs_approval(context, arguments), patience)
            return bool(call.finish(answer))

        try:
            return await_call(execution, label, seconds, ask)
        except HookRaised as raised:
            keep_traceback(execution, label, raised.error)
            return True

    def _start(self, effect: Effect) -> None:
        draft, call = self._execution.draft, effect.call
        assert call is not None and draft.run.config is not None
        tool = self._tool(call)
        if tool is None:
            names = ", ".join(draft.run.config.tools) or "none"
            message = f"There is no tool named {call.tool!r}. The tools are: {names}."
            give_error(draft, effect, "unknown_tool", message)
            return
        if effect.approval and effect.approval.outcome != "approved":
            give_denial(draft, effect, effect.approval)
            return
        if isinstance(tool, Tool) and effect.approval and effect.approval.value:
            self._edit(effect, tool, effect.approval)
            return
        try:
            if isinstance(tool, Builtin):
                tool.prepare(self._execution)
                arguments = tool.validate(call.arguments)
            else:
                arguments = self.validate(tool, call)
                if draft.run.config.model:  # Without one, no float has crossed a provider.
                    _refuse_rounded(call, arguments)
        except ToolError as error:
            code = "invalid_arguments" if error.code == ToolError.code else error.code
            give_error(draft, effect, code, error.message)
            return
        if isinstance(tool, Builtin):
            call_builtin(self._execution, effect, tool, arguments)
        elif isinstance(tool, WaitingTool):
            self._wait(effect, tool, arguments)
        elif self._was_abandoned(tool, arguments):
            message = "The same call was made before, and its outcome is unknown. Do not repeat it."
            give_error(draft, effect, "repeats_abandoned_call", message)
        elif self.lacks_approval(effect, tool, arguments):
            self._ask_for_approval(effect, tool)
        elif failure := limit_reached(draft, effect):
            draft.add(ev.RunFailing(failure))
        else:
            self.admit(effect, tool, arguments)

    def _tool(self, call: ev.ToolCalled) -> Tool[..., Any] | Builtin[Any] | None:
        tool_for = self._tool_for()
        return tool_for(call) if tool_for else None

    def _ask_ahead(self, starting: Effect) -> None:
        """Ask for a reply's approvals at once, so that a person can see them together.

        This never lets a call through: each is screened again at its admission.
        """
        progress, step = self._execution.draft.progress, starting.id.partition(".")[0]
        asked = self._asked_ahead
        if len(progress.effects) < 2 or (asked and asked[0] is progress and asked[1] == step):
            return
        self._asked_ahead = (progress, step)
        for effect in list(progress.effects.values()):
            call = effect.call
            if call is None or effect.attempt or effect.wait or effect.answer:
                continue
            tool = self._tool(call)
            if isinstance(tool, Tool) and tool.approval:
                with suppress(ToolError):  # Invalid arguments are answered in their turn.
                    if self.lacks_approval(effect, tool, self.validate(tool, call)):
                        self._ask_for_approval(effect, tool)

    def _ask_for_approval(
        self, effect: Effect, tool: Tool[..., Any], problem: str | None = None
    ) -> None:
        draft, call = self._execution.draft, effect.call
        assert call is not None
        if effect.attempt:  # The first release heeds a denial only before the first admission.
            draft.require(needs.LATE_APPROVAL)
        approval = Approval(call.tool, call.arguments, problem, expires_in=tool.approval_expires)
        draft.wait(effect.id, approval, tool.schema.parameters)

    def _edit(self, effect: Effect, tool: Tool[..., Any], approval: ev.WaitEnd) -> None:
        """Changes that the tool refuses go back to the person, and never to the model."""
        assert effect.call is not None
        edit = edit_of(effect.call, approval)
        edited = replace(effect.call, arguments=edit.arguments)
        try:
            _refuse_rounded(edited, self.validate(tool, edited))
        except ToolError as error:
            problems = error.message.removeprefix(INVALID_HEADING).replace("\n- ", " ").strip()
            self._ask_for_approval(effect, tool, f"The tool refused the changes: {problems}")
        else:
            self._execution.draft.add(edit)

    def _wait(self, effect: Effect, tool: WaitingTool, arguments: Mapping[str, Any]) -> None:
        draft = self._execution.draft
        if effect.answer is None:
            draft.require(tool.need)
            draft.wait(effect.id, tool.begin(arguments))
            return
        try:
            give_result(draft, effect, "ok", encode_result(tool.finish(effect.answer)))
        except ToolError as error:
            give_error(draft, effect, error.code, error.message)

    def _was_abandoned(self, tool: Tool[..., Any], arguments: Mapping[str, Any]) -> bool:
        """Validated arguments are compared, so that respelling a call does not make it another."""
        for call in list(self._execution.draft.progress.abandoned):
            with suppress(ToolError):
                if call.tool == tool.name and self.validate(tool, call) == arguments:
                    return True
        return False


def _refuse_rounded(call: ev.ToolCalled, arguments: object) -> None:
    if (number := maybe_rounded(call.arguments, arguments)) is not None:
        problem = f"{number} may have been rounded on its way. Send all its digits as a string"
        raise invalid_arguments([((), problem)])
