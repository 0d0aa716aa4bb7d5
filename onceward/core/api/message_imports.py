"""Earlier messages that are brought into a session, and the journals that they become."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticSerializationError

from onceward.core.api.commands import Command, Name, Receipt
from onceward.core.api.sizes import at_most, check_field_count, check_size, within
from onceward.core.codec import too_deep
from onceward.core.conversation.messages import (
    Message,
    ProviderPart,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from onceward.core.engine import events as ev
from onceward.core.limits import INPUT_BYTES, JSON_DEPTH

KIND = "import"
"""The kind, and the agent's name, of a run that holds an imported turn."""
MESSAGES_PER_IMPORT = 1000
PARTS_PER_MESSAGE = 1000

_PARTS: dict[str, tuple[type, ...]] = {
    "user": (Text,),
    "assistant": (Text, Thinking, ToolCall, ProviderPart),
    "tool": (ToolResult,),
}


def _from_role_and_content(value: object) -> object:
    if isinstance(value, Mapping) and "content" in value:
        if value.keys() != {"role", "content"}:
            raise ValueError("takes only role and content. Give a Message for anything else")
        return {"role": value["role"], "parts": [{"kind": "text", "text": value["content"]}]}
    return value


def _check_counts(message: object) -> object:
    check_field_count(message)
    parts = message.get("parts") if isinstance(message, Mapping) else getattr(message, "parts", ())
    if isinstance(parts, Collection):
        if len(parts) > PARTS_PER_MESSAGE:
            raise ValueError(f"has {len(parts)} parts, and may have at most {PARTS_PER_MESSAGE}")
        for part in parts:
            check_field_count(part)
    return message


_Messages = Annotated[
    tuple[
        Annotated[Message, BeforeValidator(_from_role_and_content), BeforeValidator(_check_counts)],
        ...,
    ],
    Field(min_length=1, max_length=MESSAGES_PER_IMPORT, fail_fast=True),
    within(INPUT_BYTES, "The list of messages"),
    at_most(MESSAGES_PER_IMPORT),
]


class ImportCommand(Command):
    model_config = ConfigDict(revalidate_instances="always")

    action = "import"
    session: Name
    messages: _Messages

    @model_validator(mode="after")
    def _check_messages(self) -> Self:
        try:
            check_size(len(self.model_dump_json().encode()), what="The list of messages")
        except PydanticSerializationError:
            raise ValueError("messages: must be plain JSON, with no lone surrogate") from None
        if too_deep(self.model_dump(mode="json")):
            raise ValueError(f"messages: nest deeper than {JSON_DEPTH} levels")
        _check_pairs(self.messages)
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class ImportReceipt(Receipt):
    """`run_id` is that of the last turn."""

    session: str
    turns: int


def _check_pairs(messages: Sequence[Message]) -> None:
    unanswered: dict[str, str] = {}
    for number, message in enumerate(messages):
        where = f"messages.{number}"
        if message.role != "tool" and unanswered:
            raise ValueError(f"{where}: comes before the result of an earlier tool call")
        if not any(not isinstance(part, Text) or part.text.strip() for part in message.parts):
            raise ValueError(f"{where}: is empty")
        for part in message.parts:
            if not isinstance(part, _PARTS[message.role]):
                raise ValueError(f"{where}: a {message.role} message cannot import a {part.kind}")
            if isinstance(part, ToolResult) and unanswered.pop(part.call_id, None) != part.tool:
                raise ValueError(f"{where}: has a result whose call_id and tool match no open call")
            if isinstance(part, ToolCall):
                if number == 0 or part.id in unanswered:
                    raise ValueError(
                        f"{where}: a tool call needs a message before it, and its own id"
                    )
                unanswered[part.id] = part.tool
    if unanswered:
        raise ValueError("messages: end before the result of a tool call")


def split_into_turns(messages: Sequence[Message]) -> list[list[Message]]:
    """Each user message begins a turn. So does a greeting that comes before any."""
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "user" or not turns:
            turns.append([])
        turns[-1].append(message)
    return turns


def journal_of(replies: Sequence[Message]) -> list[ev.EventData]:
    """The events that follow a turn's start. There are no admissions: nothing was done here."""
    events: list[ev.EventData] = []
    step, text = 0, None
    effects: dict[str, str] = {}
    for message in replies:
        if message.role == "assistant":
            step, text = step + 1, message.text or text
            events.append(ev.AssistantMessage(str(step), 0, message, KIND))
            effects = {call.id: f"{step}.{index}" for index, call in enumerate(message.calls)}
            events += [
                ev.ToolCalled(effects[c.id], c.id, c.tool, c.arguments) for c in message.calls
            ]
        for part in message.parts:
            if isinstance(part, ToolResult):
                status: ev.ResultStatus = "error" if part.is_error else "ok"
                effect = effects[part.call_id]
                events.append(
                    ev.ToolResulted(effect, part.call_id, part.tool, status, part.content)
                )
    return [*events, ev.TurnEnd("completed", text)]
