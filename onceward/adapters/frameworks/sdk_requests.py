"""One request through a framework's own model object, with every outcome named as ours are."""

import copy
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from hashlib import sha256
from typing import Any

import pydantic_ai as ai

from onceward.adapters.providers.pydantic_models.failures import classify, too_large
from onceward.adapters.providers.pydantic_models.replies import cost_of, parsed_arguments, storable
from onceward.adapters.providers.pydantic_models.streams import REPLY_CHARACTERS
from onceward.adapters.providers.pydantic_models.taps import Tap, tap_client, tapped
from onceward.core.conversation.inference import Listener, ModelRefused, ModelReply
from onceward.core.conversation.messages import Message, Part, ToolCall
from onceward.core.errors import OncewardError

_UNSENT = ("ConnectError", "ConnectTimeout", "PoolTimeout")
_LIMITS = {
    "length": "max_tokens or the context window",
    "max_tokens": "max_tokens",
    "max_output_tokens": "max_tokens",
    "model_context_window_exceeded": "the context window",
}
_FILTERS = ("content_filter", "refusal", "safety", "guardrail_intervened")


def sdk_clients(model: object, names: Sequence[str]) -> dict[str, Any]:
    """Those of these attributes that are OpenAI's or Anthropic's async clients."""
    found = {name: getattr(model, name, None) for name in names}
    return {name: it for name, it in found.items() if hasattr(it, "with_options")}


def without_retries(model: Any, clients: dict[str, Any]) -> Any:
    """A copy that sends each request once, so that each is an admitted effect."""
    own = copy.copy(model)
    for name, client in clients.items():
        vars(own)[name] = client.with_options(max_retries=0)
    return own


def cooldown_key(name: str, clients: dict[str, Any]) -> str:
    known = [(str(it.base_url), str(it.api_key)) for it in clients.values()]
    return f"{name}@{sha256(ascii(known).encode()).hexdigest()[:16]}"


class Exchange:
    def __init__(self, name: str, clients: dict[str, Any], listener: Listener) -> None:
        self._name, self._clients, self._listener = name, list(clients.values()), listener
        self._tap, self._said = Tap(), 0
        self.replying = False

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        for client in self._clients:
            tap_client(client._client)
        try:
            async with tapped((), self._tap):
                yield
        except Exception as error:
            raise self._named(error) from None  # No cause: the SDK's error may quote the key.

    @property
    def finish_reason(self) -> str | None:
        """As the bytes of a Chat Completions stream gave it. Some frameworks do not pass it on."""
        return self._tap.finish_reason

    @property
    def is_whole(self) -> bool:
        """Some servers that speak Chat Completions give no reason, and only say that they end."""
        return self._tap.done

    def say(self, text: str) -> None:
        self.replying, self._said = True, self._said + len(text)
        if self._said > REPLY_CHARACTERS:
            raise too_large(self._name)
        if text:
            self._listener.on_text(storable(text))

    def reply(
        self,
        parts: Sequence[Part],
        opaque: dict[str, Any],
        ending: str | None,
        usage: ai.RequestUsage,
    ) -> ModelReply:
        """`ending` is the provider's own word for why it stopped."""
        said, detail = (self.finish_reason or ending or "").lower(), None
        reason = "tool_call" if any(isinstance(it, ToolCall) for it in parts) else "stop"
        if said in _LIMITS:
            reason, detail = "length", _LIMITS[said]
        elif said in _FILTERS:
            reason, detail = "content_filter", said
        provider, _, model = self._name.partition(":")
        priced = ai.ModelResponse([], usage=usage, model_name=model, provider_name=provider)
        counted = bool(usage.input_tokens)
        return ModelReply(
            message=Message("assistant", tuple(parts), opaque=storable(opaque)),
            input_tokens=usage.input_tokens or None,
            output_tokens=usage.output_tokens if counted else None,
            finish_reason=reason,
            finish_detail=detail,
            cached_tokens=usage.cache_read_tokens if counted else None,
            reasoning_tokens=(usage.output_reasoning_tokens or 0) if counted else None,
            cost=cost_of(priced),
        )

    def _named(self, error: Exception) -> OncewardError:
        if isinstance(error, OncewardError):
            return error
        if self._tap.too_large:
            return too_large(self._name)
        keys = [key for it in self._clients if isinstance(key := it.api_key, str) and key]
        attempted = self._tap.attempted or self.replying or not self._clients
        for cause in _causes(error):
            if type(cause).__name__ in _UNSENT:
                error, attempted = ai.ModelConnectionError(self._name, str(error)), False
                break
            status, body = getattr(cause, "status_code", None), getattr(cause, "body", None)
            if isinstance(status, int) and status >= 400:
                if "insufficient_quota" in str(body):
                    return ModelRefused(f"{self._name} refused the request: insufficient_quota")
                headers = getattr(getattr(cause, "response", None), "headers", None)
                error = ai.ModelHTTPError(status, self._name, body or str(cause), headers=headers)
                break
        replying = self.replying
        return classify(error, model=self._name, attempted=attempted, replying=replying, keys=keys)


def tool_call(call_id: str, name: str, arguments: Any) -> ToolCall:
    return ToolCall(call_id, name, storable(parsed_arguments(storable(arguments))))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(8):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__
