"""The conversation, derived from a journal."""

from onceward.core import events as ev
from onceward.core.messages import Message, ToolResult

MESSAGE_EVENTS = (ev.TurnStart, ev.UserMessage, ev.AssistantMessage, ev.ToolResulted)


class Transcript:
    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._results: dict[int, ToolResult] = {}

    def apply(self, data: object) -> None:
        if isinstance(data, ev.ToolResulted):
            index = int(data.effect.partition(".")[2])
            self._results[index] = ToolResult(data.call_id, data.tool, data.content, data.is_error)
        elif isinstance(data, ev.TurnStart | ev.UserMessage | ev.AssistantMessage):
            self._messages += [*self._tool_message(), data.message]
            self._results.clear()

    @property
    def messages(self) -> list[Message]:
        return self._messages + self._tool_message()

    def _tool_message(self) -> list[Message]:
        """Results stand in the order of their calls, whatever order they arrived in."""
        results = tuple(self._results[index] for index in sorted(self._results))
        return [Message("tool", results)] if results else []
