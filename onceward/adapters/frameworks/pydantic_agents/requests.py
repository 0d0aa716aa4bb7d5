"""Pydantic AI's model requests, sent as those of our own agents are."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import pydantic_ai as ai
from pydantic_ai import durable_exec, models
from pydantic_ai.models.wrapper import WrapperModel

from onceward.adapters.frameworks import shared
from onceward.adapters.frameworks.pydantic_agents.passes import Pass
from onceward.adapters.providers.pydantic_models.failures import classify
from onceward.adapters.providers.pydantic_models.model import PydanticModel
from onceward.adapters.providers.pydantic_models.prompts import to_response
from onceward.adapters.providers.pydantic_models.replies import to_reply
from onceward.core.adopted.hosts import PASSED_OVER, Host, Request
from onceward.core.conversation.inference import Listener, ModelReply, ModelRequest
from onceward.core.engine.events import AssistantMessage


@dataclass(slots=True)
class _Attempt:
    request: ModelRequest
    listener: Listener
    reply: ModelReply | None = None
    response: ai.ModelResponse | None = None


_ATTEMPT: ContextVar[_Attempt | None] = ContextVar("onceward_model_attempt", default=None)


async def request(
    current: Pass, params: durable_exec.ModelRequestParams, handle: Callable[[Any], Awaitable[Any]]
) -> ai.ModelResponse:
    host = current.host
    report_answers(host, params.messages)
    if any(isinstance(it, ai.MCPServerTool) for it in params.model_request_parameters.native_tools):
        raise shared.hosted_mcp()  # A function has given it since `adopt` looked.
    if not current.has_asked:
        offered = [it.name for it in params.model_request_parameters.function_tools]
        host.check_policies(offered, complete=not current.varies)
    current.has_asked = True
    current.gated.clear()

    async def send(request: ModelRequest, listener: Listener) -> ModelReply:
        _ATTEMPT.set(attempt := _Attempt(request, listener))
        try:
            result = await handle(_with_notices(params, host.notices))
        except ai.ModelAPIError as error:  # From one of the agent's own wrappers, around ours.
            raise classify(error, model=name, attempted=False, replying=False, keys=()) from None
        response: ai.ModelResponse = getattr(result, "response", result)
        if attempt.reply and attempt.response and response.parts == attempt.response.parts:
            return attempt.reply
        return to_reply(response)  # One of the agent's own wrappers has answered, or changed it.

    name = (params.model_id or current.model).partition("#")[0]
    key = None
    if params.model_id is None and isinstance(model := params.run_context.model, models.Model):
        key = PydanticModel(model, name).cooldown_key
    asked = Request(model=name, send=send, cooldown_key=key, falls_back=current.falls_back)
    reply = await host.request(asked)
    if reply.finish_reason == PASSED_OVER:
        raise ai.ModelAPIError(name, reply.finish_detail or "")
    return _response(reply)


def _with_notices(params: Any, notices: Mapping[str, str]) -> Any:
    def noticed(part: Any) -> Any:
        notice = notices.get(getattr(part, "tool_call_id", ""))
        if notice and isinstance(part, ai.ToolReturnPart | ai.RetryPromptPart):
            said: Any = part.content
            said = f"{notice}\n{said}" if isinstance(said, str) else [notice, said]
            return replace(part, content=said)
        return part

    if not notices:
        return params
    messages = [replace(it, parts=[*map(noticed, it.parts)]) for it in params.messages]
    return replace(params, messages=messages)


def _response(reply: AssistantMessage | ModelReply) -> ai.ModelResponse:
    response = to_response(reply.message)
    response.usage = ai.RequestUsage(
        input_tokens=reply.input_tokens or 0,
        output_tokens=reply.output_tokens or 0,
        cache_read_tokens=reply.cached_tokens or 0,
    )
    if reply.message.calls:  # A call that was cut off is refused at its admission.
        response.finish_reason = "tool_call"
    return response


def report_answers(host: Host, messages: Sequence[ai.ModelMessage]) -> None:
    for message in reversed(messages if host.untold else ()):
        if isinstance(message, ai.ModelResponse) and message.tool_calls:
            return
        for part in message.parts:
            if isinstance(part, ai.ToolReturnPart):
                failed = part.outcome != "success"
                host.told(part.tool_call_id, part.model_response_str(), is_error=failed)
            elif isinstance(part, ai.RetryPromptPart):
                host.told(part.tool_call_id, part.model_response(), is_error=True)


def wrapper_for(model: models.Model) -> models.Model | None:
    return _Watched(model) if _ATTEMPT.get() else None


class _Watched(WrapperModel):
    """Streams the reply to the run's readers, whether or not the agent asked for a stream."""

    async def request(
        self,
        messages: list[ai.ModelMessage],
        model_settings: ai.ModelSettings | None,
        model_request_parameters: models.ModelRequestParameters,
    ) -> ai.ModelResponse:
        attempt, model = _ATTEMPT.get(), self.wrapped
        assert attempt is not None
        ours = PydanticModel(model, f"{model.system}:{model.model_name}")
        request = replace(attempt.request, settings=model_settings or {})
        built = (messages, model_request_parameters, None)
        attempt.reply = await ours.send(request, attempt.listener, built)
        attempt.response = _response(attempt.reply)
        return replace(attempt.response, parts=list(attempt.response.parts))

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ai.ModelMessage],
        model_settings: ai.ModelSettings | None,
        model_request_parameters: models.ModelRequestParameters,
        run_context: ai.RunContext[Any] | None = None,
    ) -> AsyncIterator[models.StreamedResponse]:
        response = await self.request(messages, model_settings, model_request_parameters)
        yield models.CompletedStreamedResponse(
            response, model_request_parameters=model_request_parameters, replay_events=True
        )
