"""The conversation, derived from a journal."""

from onceward.core.conversation.messages import File, Message, Part, ToolResult
from onceward.core.engine import events as ev

_SPOKEN = (ev.TurnStart, ev.UserMessage, ev.AssistantMessage)
MESSAGE_EVENTS = (*_SPOKEN, ev.ToolResulted)


class Transcript:
    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._for_model: list[Message] = []
        self._results: dict[int, ev.ToolResulted] = {}
        self.image_sizes: dict[str, int] = {}
        """Of the images that tools returned, by artifact id."""

    def apply(self, data: object) -> None:
        if isinstance(data, ev.ToolResulted) and (data.call_id or self._has_blank_id()):
            self._results[int(data.effect.partition(".")[2])] = data
            for image in data.images:
                self.image_sizes[image.artifact_id] = image.size
        elif isinstance(data, _SPOKEN):
            if self._results:
                results = self._tool_message(images=False)
                self._messages += results
                self._for_model += self._tool_message(images=True) if self.image_sizes else results
                self._results.clear()
            self._messages.append(data.message)
            if data.message.parts:
                self._for_model.append(data.message)

    @property
    def opening(self) -> Message:
        return self._messages[0]

    @property
    def messages(self) -> list[Message]:
        return self._messages + self._tool_message(images=False)

    @property
    def for_model(self) -> list[Message]:
        """With each image after the result that it belongs to, and with no empty reply."""
        return self._for_model + self._tool_message(images=True)

    def _has_blank_id(self) -> bool:
        """Otherwise a call with no id is replayed code's own, which no model asked for."""
        return bool(self._messages) and any(not call.id for call in self._messages[-1].calls)

    def _tool_message(self, *, images: bool) -> list[Message]:
        """Results stand in the order of their calls, whatever order they arrived in."""
        parts: list[Part] = []
        for _, result in sorted(self._results.items()):
            parts.append(ToolResult(result.call_id, result.tool, result.for_model, result.is_error))
            if images:
                parts += [File(image.artifact_id, image.media_type) for image in result.images]
        return [Message("tool", tuple(parts))] if parts else []
