"""Whole messages in the SDK's format: those that a browser is given, and the one that it sends."""

from base64 import b64decode
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal
from urllib.parse import unquote_to_bytes

from pydantic import BaseModel, Field, StrictBool

from onceward.core.api.commands import Attachment, Name, build
from onceward.core.chat.answers import Chunk
from onceward.core.chat.replaced import is_notice
from onceward.core.conversation.messages import File, Message, Text
from onceward.core.errors import InvalidCommand

UIMessage = dict[str, Any]

_TOOL_STATES = {
    "tool-input-available": "input-available",
    "tool-approval-request": "approval-requested",
    "tool-output-available": "output-available",
    "tool-output-error": "output-error",
    "tool-output-denied": "output-denied",
}


class Decided(BaseModel):
    id: Name
    approved: StrictBool | None = None
    reason: str | None = None


class SentPart(BaseModel):
    """The fields that are read, of any type of part."""

    type: str
    text: str = ""
    url: str = ""
    mediaType: str = ""
    filename: str | None = None
    toolCallId: str = ""
    state: str = ""
    approval: Decided | None = None
    output: Any = None


class SentMessage(BaseModel):
    id: Name
    role: Literal["user", "assistant"]
    parts: Annotated[list[SentPart], Field(max_length=10_000)]

    @property
    def text(self) -> str:
        return "\n\n".join(part.text for part in self.parts if part.type == "text")


def attachment_of(part: SentPart) -> Attachment:
    """Only a data URL: fetching any other would let a browser aim the server."""
    header, comma, payload = part.url.partition(",")
    if not (comma and header.lower().startswith("data:")):
        raise InvalidCommand("messages: a file's url must be a data: URL, or a file of this chat.")
    data = unquote_to_bytes(payload.encode(errors="replace"))
    if header.lower().endswith(";base64"):
        header = header[: -len(";base64")]
        try:
            data = b64decode(data, validate=True)
        except ValueError:
            raise InvalidCommand("messages: a file's data: URL is not valid base64.") from None
    media_type = part.mediaType or header[len("data:") :] or "application/octet-stream"
    return build(Attachment, data=data, media_type=media_type, name=part.filename or None)


def user_message(id: str, message: Message, files_url: str) -> UIMessage:
    files = [
        {"type": "file", "url": f"{files_url}/{it.artifact_id}", "mediaType": it.media_type}
        | ({"filename": it.name} if it.name else {})
        for it in message.parts
        if isinstance(it, File)
    ]
    texts = [it.text for it in message.parts if isinstance(it, Text) and not is_notice(it)]
    parts = [*files, *({"type": "text", "text": text} for text in texts)]
    return {"id": id, "role": "user", "parts": parts}


def assistant_message(chunks: Iterable[Chunk]) -> UIMessage:
    """What the SDK makes of these chunks. Each text comes in one piece."""
    message: UIMessage = {"role": "assistant"}
    parts: dict[object, dict[str, Any]] = {}
    for number, chunk in enumerate(chunks):
        fields = dict(chunk)
        kind = fields.pop("type")
        message["id"] = fields.get("messageId") or message["id"]
        message["metadata"] = fields.get("messageMetadata") or message["metadata"]
        if kind == "start-step":
            parts[number] = {"type": "step-start"}
        elif kind in ("text-delta", "reasoning-delta"):
            name = kind.removesuffix("-delta")
            parts[number] = {"type": name, "text": chunk["delta"], "state": "done"}
        elif kind == "file" or kind.startswith("data-"):
            parts[kind, chunk.get("id", number)] = chunk
        elif state := _TOOL_STATES.get(kind):
            part = parts.setdefault(chunk["toolCallId"], {"type": f"tool-{chunk.get('toolName')}"})
            fields.pop("toolName", None)
            if approval_id := fields.pop("approvalId", None):
                part["approval"] = {"id": approval_id}
            if state == "output-denied":
                part["approval"]["approved"] = False
            part.update(fields, state=state)
    return message | {"parts": list(parts.values())}


class Continuation:
    """Leaves out the chunks that would add again what the browser's copy of a message has."""

    def __init__(self, parts: Sequence[SentPart]) -> None:
        self._steps_known = sum(part.type == "step-start" for part in parts)
        self._files = {part.url for part in parts if part.type == "file"}
        self._calls = {part.toolCallId: part.state for part in parts}
        self._last_calls = set[str]()
        for part in parts:
            self._last_calls = set() if part.type == "step-start" else self._last_calls
            self._last_calls.add(part.toolCallId)
        self._step = 0

    def keeps(self, chunk: Chunk) -> bool:
        kind: str = chunk["type"]
        self._step += kind == "start-step"
        if kind == "file":
            return chunk["url"] not in self._files
        if kind == "tool-input-available":
            # The SDK looks for the call in the last step alone. There it must be sent again, to
            # end `approval-responded`, or the SDK would go on sending the response.
            return chunk["toolCallId"] in self._last_calls or chunk["toolCallId"] not in self._calls
        if kind == "tool-approval-request":
            return self._calls.get(chunk["toolCallId"]) != "output-denied"
        if kind.startswith(("text-", "reasoning-")) or kind.endswith("-step"):
            return self._step > self._steps_known
        return True
