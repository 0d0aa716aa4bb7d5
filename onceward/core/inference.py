"""What the turn loop asks of a language model, whoever serves it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

from onceward.core.errors import OncewardError
from onceward.core.messages import Message


@dataclass(frozen=True, slots=True)
class ToolSchema:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelRequest:
    step: int
    """The step's number in its turn, from 1."""
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolSchema]
    settings: Mapping[str, Any]
    output_schema: dict[str, Any] | None
    """If set, the text of the final reply must be JSON that fits this schema."""
    read_file: Callable[[str], bytes]
    """The bytes of a `File` part, by artifact id. It blocks."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelReply:
    message: Message
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None


class ModelBusy(OncewardError):
    """The provider turned the request away for now (429, 5xx, no connection). It did nothing."""

    code = "provider_busy"

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ModelRefused(OncewardError):
    """The provider will never take this request: a bad key, an unknown model, too long a prompt."""

    code = "provider_refused"


class Listener(Protocol):
    """Hears a reply as it streams. Its methods never block, and any thread may call them."""

    def on_text(self, delta: str) -> None: ...

    def on_response_id(self, response_id: str) -> None:
        """Called only by a model that can `retrieve` the reply by this id."""


class Model(ABC):
    name: str
    """`provider:model`. The fleet shares one cool-down for each name."""
    context_window: int | None = None

    @abstractmethod
    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        """Send the request exactly once. Cancelling the future aborts the stream.

        The future raises `ModelBusy` or `ModelRefused` for a known outcome. Any other exception
        means that the request is lost.
        """

    def retrieve(self, response_id: str) -> ModelReply | None:
        """The finished reply to an earlier request, if the provider still has it."""
        return None
