"""Starting a tool call: validation, approval, limits, and then an admission."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from onceward.core import events as ev
from onceward.core.errors import ToolError
from onceward.core.moves import limit_reached
from onceward.core.outcomes import give_error, next_wait_id
from onceward.core.progress import Effect, Progress
from onceward.core.tools import Tool
from onceward.tasks.builtins import Builtin, call_builtin
from onceward.tasks.execution import Execution
from onceward.tasks.tool_attempts import ToolAttempt


class Calls:
    def __init__(
        self, execution: Execution, tools: Mapping[str, Tool[..., Any] | Builtin[Any]]
    ) -> None:
        self._execution = execution
        self._tools = tools
        self._screened: tuple[Progress, str] | None = None

    def start(self, effect: Effect) -> None:
        draft, call = self._execution.draft, effect.call
        assert call is not None and draft.run.config is not None
        self._ask_for_approvals(effect)
        if effect.wait:
            return
        tool = self._tool(call)
        if tool is None:
            names = ", ".join(draft.run.config.tools) or "none"
            message = f"There is no tool named {call.tool!r}. The tools are: {names}."
            give_error(draft, effect, "unknown_tool", message)
            return
        try:
            arguments = tool.validate(call.arguments)
        except ToolError as error:
            code = "invalid_arguments" if error.code == ToolError.code else error.code
            give_error(draft, effect, code, error.message)
            return
        if isinstance(tool, Builtin):
            call_builtin(self._execution, effect, tool, arguments)
        elif effect.attempt == 0 and effect.answer and effect.answer.outcome != "approved":
            self._deny(effect, effect.answer)
        elif self._was_abandoned(tool, arguments):
            message = "The same call was made before, and its outcome is unknown. Do not repeat it."
            give_error(draft, effect, "repeats_abandoned_call", message)
        elif failure := limit_reached(draft, effect):
            draft.add(ev.RunFailing(failure))
        else:
            self.admit(effect, tool, arguments)

    def admit(self, effect: Effect, tool: Tool[..., Any], arguments: Mapping[str, Any]) -> None:
        execution = self._execution
        attempt = ToolAttempt(
            execution.runtime,
            effect,
            tool,
            arguments,
            lambda: execution.context(effect.id, tool.timeout),
        )
        execution.admit(effect, attempt)

    def _tool(self, call: ev.ToolCalled) -> Tool[..., Any] | Builtin[Any] | None:
        config = self._execution.draft.run.config
        return self._tools.get(call.tool) if config and call.tool in config.tools else None

    def _ask_for_approvals(self, starting: Effect) -> None:
        """Ask for all of a reply's approvals at once, so that a person can see them together."""
        draft, step = self._execution.draft, starting.id.partition(".")[0]
        if self._screened and self._screened[0] is draft.progress and self._screened[1] == step:
            return
        self._screened = (draft.progress, step)
        for effect in list(draft.progress.effects.values()):
            call = effect.call
            if call is None or effect.attempt or effect.wait or effect.answer:
                continue
            tool = self._tool(call)
            if isinstance(tool, Tool):
                with suppress(ToolError):  # Invalid arguments are answered in their turn.
                    context = self._execution.context(effect.id, tool.timeout)
                    if tool.needs_approval(context, tool.validate(call.arguments)):
                        data = {"tool": call.tool, "arguments": call.arguments}
                        wait_id, seconds = next_wait_id(draft), tool.approval_expires
                        draft.add(ev.WaitStart(wait_id, "approval", effect.id, data, seconds))

    def _deny(self, effect: Effect, answer: ev.WaitEnd) -> None:
        if answer.outcome == "elapsed":
            code, message = (
                "approval_expired",
                "Nobody approved this call in time. It was not made.",
            )
        else:
            code, message = "approval_denied", "A person denied this call. It was not made."
        if answer.reason:
            message += f" Their reason: {answer.reason}"
        give_error(self._execution.draft, effect, code, message, "denied")

    def _was_abandoned(self, tool: Tool[..., Any], arguments: Mapping[str, Any]) -> bool:
        """Validated arguments are compared, so that respelling a call does not make it another."""
        for call in self._execution.draft.progress.abandoned:
            with suppress(ToolError):
                if call.tool == tool.name and tool.validate(call.arguments) == arguments:
                    return True
        return False
