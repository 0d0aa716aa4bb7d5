"""LangChain's model requests."""

import copy
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

import pydantic_ai as ai
from langchain_core import messages as lc
from langchain_core.language_models import BaseChatModel
from pydantic_core import to_jsonable_python

from onceward.adapters.frameworks import sdk_requests, shared
from onceward.adapters.frameworks.langchain_agents import tools
from onceward.adapters.frameworks.langchain_agents.passes import PASS, Pass
from onceward.adapters.providers.pydantic_models.failures import RequestLost
from onceward.adapters.providers.pydantic_models.replies import storable
from onceward.core.adopted.hosts import PASSED_OVER, Host, Request
from onceward.core.conversation.inference import Listener, ModelReply, ModelRequest
from onceward.core.conversation.messages import Part, Text, Thinking, ToolCall
from onceward.core.engine.events import AssistantMessage

_OPAQUE = "langchain"
_CLIENTS = ("root_async_client", "_async_client")
_ENDINGS = ("finish_reason", "stop_reason", "stopReason", "status")

Handler = Callable[[Any], Awaitable[Any]]


class ModelFailed(Exception):
    """For `ModelFallbackMiddleware` to catch."""


@dataclass(frozen=True, slots=True)
class _Composed:
    """What `create_agent` expects of its composed middleware."""

    model_response: Any
    commands: list[Any] = field(default_factory=list)


def checked(model: object) -> Any:
    if not isinstance(model, BaseChatModel):
        raise shared.refusal(f"give it a chat model itself, not a {type(model).__name__}.")
    if getattr(model, "mcp_servers", None):
        raise shared.hosted_mcp()
    return model


def check_tools(offered: Sequence[Any]) -> None:
    if any(isinstance(it, dict) and it.get("type") in ("mcp", "mcp_toolset") for it in offered):
        raise shared.hosted_mcp()


def name_of(model: Any) -> str:
    known = model._get_ls_params()
    return f"{known.get('ls_provider', 'langchain')}:{known.get('ls_model_name', model._llm_type)}"


def innermost(theirs: Any) -> Callable[[Any, Handler], Awaitable[Any]]:
    async def middleware(request: Any, handler: Handler) -> Any:
        async def ours(request: Any) -> Any:
            current = PASS.get()
            check_tools(request.tools)
            if not current.has_asked:
                current.has_asked = True
                names = [it.name for it in request.tools if not isinstance(it, dict)]
                current.host.check_policies(names, complete=False)
            offered = [*request.tools, *tools.own(current.host)]
            model = _hosted(current, checked(request.model))
            return await handler(request.override(model=model, tools=offered))

        return _Composed(await ours(request)) if theirs is None else await theirs(request, ours)

    return middleware


def report_answers(host: Host, messages: Sequence[Any]) -> None:
    for message in reversed(messages if host.untold else ()):
        if isinstance(message, lc.ToolMessage):
            host.told(message.tool_call_id, message.text, is_error=message.status == "error")


def _hosted(current: Pass, model: Any) -> Any:
    """A copy of the model, to which the agent binds its tools as usual."""
    name, clients = name_of(model), sdk_requests.sdk_clients(model, _CLIENTS)

    async def ainvoke(messages: Any, config: Any = None, **options: Any) -> lc.AIMessage:
        async def send(_: ModelRequest, listener: Listener) -> ModelReply:
            exchange = sdk_requests.Exchange(name, clients, listener)
            async with exchange.watching():
                stream = _once(model, clients).astream(noticed, config, **options)
                return await _follow(exchange, name, stream, is_watched=bool(clients))

        report_answers(current.host, messages)
        noticed = [_with_notice(it, current.host.notices) for it in messages]
        current.gated.clear()
        key = sdk_requests.cooldown_key(name, clients)
        asked = Request(model=name, send=send, cooldown_key=key, falls_back=current.falls_back)
        reply = await current.host.request(asked)
        if reply.finish_reason == PASSED_OVER:
            raise ModelFailed(reply.finish_detail)
        return _message(reply)

    own = copy.copy(model)
    vars(own)["ainvoke"] = ainvoke
    return own


def _with_notice(message: Any, notices: Mapping[str, str]) -> Any:
    if not (notice := isinstance(message, lc.ToolMessage) and notices.get(message.tool_call_id)):
        return message
    said, first = message.content, {"type": "text", "text": notice}
    content = [first, *said] if isinstance(said, list) else f"{notice}\n{said}"
    return message.model_copy(update={"content": content})


def _once(model: Any, clients: dict[str, Any]) -> Any:
    own = sdk_requests.without_retries(model, clients)
    if "root_async_client" in clients:
        vars(own).update(async_client=own.root_async_client.chat.completions, stream_usage=True)
    return own


async def _follow(
    exchange: sdk_requests.Exchange, name: str, stream: Any, *, is_watched: bool
) -> ModelReply:
    chunks = []
    async with aclosing(stream):
        async for chunk in stream:
            chunks.append(chunk)
            exchange.say(chunk.text)
    whole = chunks[0] + chunks[1:] if len(chunks) > 1 else chunks[0]
    about = whole.response_metadata
    ending = (about.get("incomplete_details") or {}).get("reason")
    ending = ending or next(filter(None, map(about.get, _ENDINGS)), None)
    if is_watched and not (ending or exchange.is_whole):
        raise RequestLost(f"The reply from {name} ended before it was complete.")
    parts: list[Part] = [
        Thinking(storable(it["reasoning"]))
        for it in whole.content_blocks
        if it["type"] == "reasoning" and it.get("reasoning")
    ]
    parts += [Text(storable(str(whole.text)))] if whole.text else []
    # LangChain closes the JSON of a call that was cut off, so the chunks' own text is read.
    for number, call in enumerate(getattr(whole, "tool_call_chunks", None) or whole.tool_calls):
        call_id = call["id"] or f"call_{number}"
        parts.append(sdk_requests.tool_call(call_id, call["name"] or "", call["args"]))
    kept = {"content", "additional_kwargs", "response_metadata", "usage_metadata", "id"}
    opaque = to_jsonable_python({name: getattr(whole, name) for name in kept}, fallback=str)
    return exchange.reply(parts, {_OPAQUE: opaque}, ending, _usage(whole.usage_metadata or {}))


def _usage(used: Any) -> ai.RequestUsage:
    read = used.get("input_token_details") or {}
    return ai.RequestUsage(
        input_tokens=used.get("input_tokens", 0),
        output_tokens=used.get("output_tokens", 0),
        cache_read_tokens=read.get("cache_read") or 0,
        cache_write_tokens=read.get("cache_creation") or 0,
        output_reasoning_tokens=(used.get("output_token_details") or {}).get("reasoning") or 0,
    )


def _message(reply: AssistantMessage) -> lc.AIMessage:
    """A call whose arguments are no JSON object still goes to its admission, to be refused."""
    kept = copy.deepcopy((reply.message.opaque or {}).get(_OPAQUE)) or {
        "content": reply.message.text
    }
    # Messages with one id replace each other, and a server may give every reply the same.
    kept["id"] = kept.get("id") if str(kept.get("id")).startswith("resp_") else None
    return lc.AIMessage(**kept, tool_calls=[_call(it) for it in reply.message.calls])


def _call(call: ToolCall) -> dict[str, Any]:
    arguments = copy.deepcopy(call.arguments) if isinstance(call.arguments, dict) else {}
    return {"id": call.id, "name": call.tool, "args": arguments}
