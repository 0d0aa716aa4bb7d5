"""Messages as the journal stores them: lists of typed parts, in no provider's format.

`opaque` holds what a provider needs back on the next request and nobody else reads, such as the
signature of a thinking block. It is plain JSON.
"""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    opaque: dict[str, Any] | None = None
    kind: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class Thinking:
    text: str
    opaque: dict[str, Any] | None = None
    kind: Literal["thinking"] = "thinking"


@dataclass(frozen=True, slots=True)
class ToolCall:
    """`arguments` is the raw text where the model did not send a JSON object."""

    id: str
    tool: str
    arguments: dict[str, Any] | str
    opaque: dict[str, Any] | None = None
    kind: Literal["tool_call"] = "tool_call"


@dataclass(frozen=True, slots=True)
class ToolResult:
    call_id: str
    tool: str
    content: str
    is_error: bool = False
    kind: Literal["tool_result"] = "tool_result"


@dataclass(frozen=True, slots=True)
class File:
    """An image or a document, whose bytes are an artifact."""

    artifact_id: str
    media_type: str
    name: str | None = None
    kind: Literal["file"] = "file"


@dataclass(frozen=True, slots=True)
class ProviderPart:
    """A part that only its provider understands, such as a provider-side search."""

    opaque: dict[str, Any]
    kind: Literal["provider"] = "provider"


Part = Annotated[
    Text | Thinking | ToolCall | ToolResult | File | ProviderPart, Field(discriminator="kind")
]


@dataclass(frozen=True, slots=True)
class Message:
    """A `tool` message holds the results of one reply's calls, in the order of the calls."""

    role: Literal["user", "assistant", "tool"]
    parts: tuple[Part, ...]
    partial: bool = False
    opaque: dict[str, Any] | None = None
    version: Literal[1] = 1

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]
