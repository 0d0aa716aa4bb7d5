"""The SDK's model requests."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

import agents
import pydantic_ai as ai
from agents.models import get_default_model
from openai.types.responses import ResponseOutputItem
from pydantic import TypeAdapter

from onceward.adapters.frameworks import sdk_requests
from onceward.adapters.frameworks.openai_agents.tools import BRANCH
from onceward.adapters.providers.pydantic_models.failures import RequestLost
from onceward.adapters.providers.pydantic_models.replies import storable
from onceward.core.adopted.hosts import Host, Request
from onceward.core.conversation.inference import Listener, ModelReply, ModelRequest
from onceward.core.conversation.messages import Part, Text, Thinking

_OPAQUE = "openai_agents"
_ITEMS: TypeAdapter[list[Any]] = TypeAdapter(list[ResponseOutputItem])


def name_of(model: object) -> str:
    name = model if isinstance(model, str | None) else getattr(model, "model", type(model).__name__)
    provider, _, name = str(name or get_default_model()).removeprefix("litellm/").rpartition("/")
    return f"{provider or 'openai'}:{name}"


def report_answers(host: Host, items: str | Sequence[Any]) -> None:
    for item in reversed(items if host.untold and not isinstance(items, str) else ()):
        if isinstance(item, dict) and item.get("type") == "function_call_output":
            host.told(item["call_id"], _text_of(item["output"]))


def _text_of(output: Any) -> str:
    if isinstance(output, list):
        return "\n".join(
            it.get("text") or f"[{it['type'].removeprefix('input_')}]" for it in output
        )
    return str(output)


class HostedModel(agents.Model):
    def __init__(self, host: Host, model: agents.Model, *, aside: bool) -> None:
        self._host, self._aside, self._name = host, aside, name_of(model)
        self._clients = sdk_requests.sdk_clients(model, ["_client"])
        self._model: Any = sdk_requests.without_retries(model, self._clients)
        self.model = getattr(model, "model", None)

    async def get_response(self, *args: Any, **kwargs: Any) -> agents.ModelResponse:
        if not self._aside:
            report_answers(self._host, kwargs["input"])
        if not isinstance(kwargs["input"], str):
            kwargs["input"] = [_sendable(it, self._host.notices) for it in kwargs["input"]]
        if kwargs["model_settings"].include_usage is None:  # Or a stream would not be counted.
            kwargs["model_settings"] = replace(kwargs["model_settings"], include_usage=True)

        async def send(_: ModelRequest, listener: Listener) -> ModelReply:
            exchange = sdk_requests.Exchange(self._name, self._clients, listener)
            async with exchange.watching():
                return await self._exchange(exchange, args, kwargs)

        key = sdk_requests.cooldown_key(self._name, self._clients)
        branch = (BRANCH.get() or "aside") if self._aside else ""
        asked = Request(model=self._name, send=send, cooldown_key=key, branch=branch)
        reply = await self._host.request(asked)
        used = (reply.input_tokens or 0, reply.output_tokens or 0)
        usage = agents.Usage(
            requests=1, input_tokens=used[0], output_tokens=used[1], total_tokens=sum(used)
        )
        kept = (reply.message.opaque or {}).get(_OPAQUE) or [_message(reply.message.text)]
        return agents.ModelResponse(_ITEMS.validate_python(kept), usage, None)

    def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        raise NotImplementedError

    async def _exchange(
        self, exchange: sdk_requests.Exchange, args: Any, kwargs: Any
    ) -> ModelReply:
        response, ending = None, None
        try:
            async with aclosing(self._model.stream_response(*args, **kwargs)) as events:
                async for event in events:
                    exchange.say(event.delta if event.type == "response.output_text.delta" else "")
                    if event.type in ("response.completed", "response.incomplete"):
                        response = event.response
                        ending = response.incomplete_details and response.incomplete_details.reason
        except NotImplementedError:
            response = await self._model.get_response(*args, **kwargs)
        except agents.ModelBehaviorError:  # It is how the SDK reports a reply that was cut off.
            if not (ending or exchange.finish_reason == "length"):
                raise
        is_chat = bool(self._clients) and isinstance(self._model, agents.OpenAIChatCompletionsModel)
        if not (exchange.finish_reason or (exchange.is_whole if is_chat else response)):
            raise RequestLost(f"The reply from {self._name} ended before it was complete.")
        items = response.output if response else []
        if any(
            it.type == "refusal" for item in items for it in getattr(item, "content", None) or ()
        ):
            ending = "refusal"
        kept = [item.model_dump(mode="json", exclude_none=True, warnings=False) for item in items]
        usage = _usage(response and response.usage)
        return exchange.reply(list(_parts(items)), {_OPAQUE: kept}, ending, usage)


def _sendable(item: Any, notices: Mapping[str, str]) -> Any:
    kind = item.get("type") if isinstance(item, dict) else None
    if kind == "function_call_output" and (notice := notices.get(item["call_id"])):
        said, first = item["output"], {"type": "input_text", "text": notice}
        return {**item, "output": [first, *said] if isinstance(said, list) else f"{notice}\n{said}"}
    # A provider may refuse a history in which a call's arguments are no JSON object.
    if kind == "function_call" and isinstance(
        sdk_requests.tool_call("", "", item["arguments"]).arguments, str
    ):
        return {**item, "arguments": "{}"}
    return item


def _parts(items: Sequence[Any]) -> Iterator[Part]:
    for item in items:
        if item.type == "message":
            yield from (Text(storable(it.text)) for it in item.content if it.type == "output_text")
        elif item.type == "reasoning":
            yield from (Thinking(storable(it.text)) for it in item.summary)
        elif item.type == "function_call":
            yield sdk_requests.tool_call(item.call_id, item.name, item.arguments)


def _usage(usage: Any) -> ai.RequestUsage:
    if usage is None:
        return ai.RequestUsage()
    return ai.RequestUsage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=getattr(usage.input_tokens_details, "cached_tokens", 0) or 0,
        output_reasoning_tokens=getattr(usage.output_tokens_details, "reasoning_tokens", 0) or 0,
    )


def _message(text: str) -> dict[str, Any]:
    """For a reply with nothing in it, or one that an operator gave."""
    content = [{"type": "output_text", "text": text, "annotations": []}]
    shape = {"id": "__fake_id__", "type": "message", "role": "assistant", "status": "completed"}
    return {**shape, "content": content}
