"""What the turn loop asks of a language model, whoever serves it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

from pydantic_core import to_jsonable_python

from onceward.core.conversation.messages import Message, ToolCall
from onceward.core.errors import OncewardError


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
    """In a `tool` message, a `File` belongs to the result before it."""
    tools: Sequence[ToolSchema]
    settings: Mapping[str, Any]
    output_schema: dict[str, Any] | None
    """If set, the text of the final reply must be JSON that fits this schema."""
    read_file: Callable[[str], bytes]
    """The bytes of a `File` part, by artifact id. It blocks."""
    timeout: float | None = None
    """The seconds that the caller will wait. No timeout of an SDK's may end the request sooner."""
    cache_key: str | None = None
    """The same for requests that share a prefix. The provider sees only a hash of it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelReply:
    """A count or a price that is not known is None, never zero."""

    message: Message
    input_tokens: int | None = None
    """Including those read from the provider's cache and those written to it."""
    output_tokens: int | None = None
    """Including the reasoning tokens."""
    finish_reason: str | None = None
    """`stop`, `tool_call`, `length` (`max_tokens` or the context window ran out) or
    `content_filter` (a filter stopped the reply, or the model declined)."""
    finish_detail: str | None = None
    """For `length`, the limit that was reached. For `content_filter`, the provider's reason."""
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: Decimal | None = None
    """In US dollars, at list prices."""

    @property
    def cut_off(self) -> frozenset[int]:
        """The positions in `message.calls` of those that may be incomplete, and must never run.

        Valid arguments prove nothing about the last part: some servers close the JSON themselves.
        Parallel calls can stream side by side, so an earlier one may lack its arguments too.
        """
        calls = self.message.calls
        if self.finish_reason == "content_filter":
            return frozenset(range(len(calls)))
        if self.finish_reason != "length" or not calls:
            return frozenset()
        cut = {i for i, c in enumerate(calls) if isinstance(c.arguments, str) or not c.arguments}
        if isinstance(self.message.parts[-1], ToolCall):
            cut.add(len(calls) - 1)
        return frozenset(cut)


class ModelBusy(OncewardError):
    """The provider cannot serve the request now, and it is worth sending again later.

    `may_have_run` is False only if the answer proves that nothing was done (429, 503, 529, no
    connection). After a 500, a gateway's timeout or an error inside a stream, the provider's own
    tools may have run, and some text may have been streamed.
    """

    code = "provider_busy"

    def __init__(
        self,
        message: str,
        *,
        retry_after: float | None = None,
        may_have_run: bool = False,
        rate_limited: bool = False,
    ) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.may_have_run = may_have_run
        self.rate_limited = rate_limited


class ModelRefused(OncewardError):
    """The provider will never take this request: a bad key, an unknown model, too long a prompt."""

    code = "provider_refused"


class ContextOverflow(ModelRefused):
    """The request is too large, for the context window or for the account's rate limit.

    `window` is the most tokens that the prompt may have, and `tokens` is how many it had, each
    only if the provider said.
    """

    code = "provider_context_budget_exhausted"

    def __init__(
        self, message: str, *, window: int | None = None, tokens: int | None = None
    ) -> None:
        super().__init__(message)
        self.window = window
        self.tokens = tokens


class PromptFiltered(ModelRefused):
    """The provider's filter refused something in the prompt, and would refuse it again."""

    code = "provider_content_filter"


class ReplyPending(OncewardError):
    """The provider is still writing the reply that `retrieve` asked for. Ask again shortly."""

    code = "provider_reply_pending"


class Listener(Protocol):
    """Hears a reply as it streams. Its methods never block, and any thread may call them."""

    def on_text(self, delta: str) -> None: ...

    def on_response_id(self, response_id: str) -> None:
        """Called only by a model that can `retrieve` the reply by this id."""


class Model(ABC):
    name: str
    """`provider:model`."""
    context_window: int | None = None
    hidden_retries: bool = False
    """Whether its client may send a request again by itself, which cannot be turned off."""

    @property
    def cooldown_key(self) -> str:
        """Equal for models that share a rate limit: one endpoint, credential and model name.

        It holds no secret, so it may be journalled.
        """
        return self.name

    @abstractmethod
    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        """Send the request exactly once. Cancelling the future aborts the stream.

        The future raises `ModelBusy` or `ModelRefused` for a known outcome. Any other exception
        means that the request is lost.
        """

    def retrieve(
        self,
        response_id: str,
        settings: Mapping[str, Any] | None = None,
        *,
        wants_json: bool = False,
    ) -> ModelReply | None:
        """The finished reply to an earlier request, if the provider still has it.

        `settings` are that request's. Raises `ReplyPending` while the provider is still writing it,
        or is out of reach and will keep it.
        """
        return None

    def cancel(self, response_id: str) -> None:  # noqa: B027
        """Tell the provider to stop writing a reply that nobody will retrieve. It never raises."""

    def render(self, request: ModelRequest) -> dict[str, Any]:
        """The JSON body that `start` would send. It sends nothing, and holds no credential."""
        fields = ("instructions", "messages", "tools", "settings", "output_schema")
        body = {"model": self.name, **{name: getattr(request, name) for name in fields}}
        rendered: dict[str, Any] = to_jsonable_python(body, fallback=repr)
        return rendered
