"""A Pydantic AI model as a `Model`: one request, streamed, with every outcome named."""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from typing import Any, cast

from pydantic_ai import direct, models
from pydantic_ai import messages as ai
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.settings import ModelSettings

from onceward.adapters.loop import Loop
from onceward.adapters.pydantic_models.failures import (
    RequestLost,
    classify,
    redact,
    unreadable_file,
)
from onceward.adapters.pydantic_models.prompts import NATIVE_TOOLS, to_messages, to_parameters
from onceward.adapters.pydantic_models.replies import storable, to_reply
from onceward.core.errors import OncewardError
from onceward.core.inference import Listener, Model, ModelRefused, ModelReply, ModelRequest
from onceward.core.messages import File

logger = logging.getLogger(__name__)

SILENCE_SECONDS = 600.0
"""How long a request may bring nothing, unless the setting `timeout` says otherwise. A reasoning
model can think for minutes before its first word."""
_RETRIEVE_SECONDS = 20.0

_loop = Loop("onceward-models")


def adapt(model: object) -> Model:
    if isinstance(model, models.Model):
        return PydanticModel(model, f"{model.system}:{model.model_name}")
    if not isinstance(model, str):
        raise ModelRefused(
            "A model is a name such as 'anthropic:claude-sonnet-4-6', a Pydantic AI model or a "
            f"ScriptedModel, not {type(model).__name__}."
        )
    try:
        return PydanticModel(models.infer_model(model), model)
    except Exception as error:  # each SDK has its own error for a missing key
        raise ModelRefused(redact(f"The model {model!r} cannot be used: {error}")) from None


class PydanticModel(Model):
    def __init__(self, model: models.Model, name: str) -> None:
        self.name = name
        self.context_window = model.context_window
        self._model = model
        self._members = list(_members(model))
        self._streams = all(map(_can_stream, self._members))
        self._narrow = any(each.system in ("openai", "anthropic") for each in self._members)

    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        return _loop.submit(self._request(request, listener))

    def retrieve(self, response_id: str) -> ModelReply | None:
        if not self._stores_responses({}):
            return None
        # Asked to continue a suspended response, Pydantic AI fetches it and creates nothing.
        suspended = ai.ModelResponse(
            [],
            provider_name=self._model.system,
            provider_response_id=response_id,
            state="suspended",
        )
        settings = self._settings({"request_timeout": _RETRIEVE_SECONDS})
        fetch = direct.model_request(self._model, [suspended], model_settings=settings)
        try:
            response = _loop.submit(fetch).result()
            self._check_finished(response)
        except Exception as error:
            logger.info("No reply retrieved from %s: %s", self.name, type(error).__name__)
            return None
        return to_reply(response)

    async def _request(self, request: ModelRequest, listener: Listener) -> ModelReply:
        settings = self._settings(request.settings)
        timeout = settings.get("timeout")
        patience = timeout if isinstance(timeout, int | float) else SILENCE_SECONDS
        silence = asyncio.timeout(None)
        relay = _Relay(listener, silence, patience, self._stores_responses(settings))
        try:
            parameters = to_parameters(request, native_output=self._enforces_schemas(request))
            messages = self._model.prepare_messages(await self._messages(request), parameters)
            options: dict[str, Any] = {
                "model_settings": settings,
                "model_request_parameters": parameters,
            }
            async with silence:
                relay.wait_again()
                if self._streams:
                    async with direct.model_request_stream(self._model, messages, **options) as s:
                        response = await relay.follow(s)
                else:
                    response = await direct.model_request(self._model, messages, **options)
                    relay.say(response.text or "")
            self._check_finished(response)
            return to_reply(response, wants_json=request.output_schema is not None)
        except Exception as error:
            if silence.expired():
                raise RequestLost(f"{self.name} sent nothing for {patience:g} s.") from None
            # No cause: the SDK's error may quote the key.
            raise classify(
                error, model=self.name, replying=relay.replying, secrets=self._secrets()
            ) from None

    async def _messages(self, request: ModelRequest) -> list[ai.ModelMessage]:
        if not any(isinstance(part, File) for m in request.messages for part in m.parts):
            return to_messages(request, any_media=False)
        try:
            return await asyncio.to_thread(to_messages, request, any_media=not self._narrow)
        except OncewardError as error:
            raise unreadable_file(error) from None

    def _settings(self, given: Mapping[str, Any]) -> ModelSettings:
        settings = {**(self._model.settings or {}), **given}
        settings.pop(NATIVE_TOOLS, None)
        if any("max_retries" not in each.unsupported_settings for each in self._members):
            settings["max_retries"] = 0  # applied to a copy of the client, for this request only
        return cast(ModelSettings, settings)

    def _enforces_schemas(self, request: ModelRequest) -> bool:
        if request.tools and not self._narrow:  # others may not take a schema and tools together
            return False
        return all(each.profile.get("supports_json_schema_output") for each in self._members)

    def _stores_responses(self, settings: Mapping[str, Any]) -> bool:
        model, *others = self._members
        return (
            not others
            # By name, so that a fleet on another provider need not import OpenAI's SDK.
            and any(kind.__name__ == "OpenAIResponsesModel" for kind in type(model).__mro__)
            and not model.profile.get("openai_responses_requires_store_false")
            and settings.get("openai_store") is not False
        )

    def _check_finished(self, response: ai.ModelResponse) -> None:
        details = response.provider_details or {}
        if details.get("finish_reason") == "pause_turn":
            raise ModelRefused(
                f"{self.name} paused while running its own tools. Give it fewer uses of them.",
                code="provider_paused",
            )
        if response.state != "complete" or response.finish_reason == "error":
            raise RequestLost(f"The reply from {self.name} ended before it was complete.")
        if response.finish_reason == "content_filter":
            reason = storable(str(details.get("refusal") or "its content filter stopped the reply"))
            raise ModelRefused(f"{self.name} declined: {reason}", code="provider_content_filter")

    def _secrets(self) -> list[str]:
        clients = [getattr(each, "client", None) for each in self._members]
        found = [getattr(c, name, None) for c in clients for name in ("api_key", "auth_token")]
        # A local server's key is often a word such as "none", which is no secret.
        return [key.strip() for key in found if isinstance(key, str) and len(key.strip()) >= 8]


class _Relay:
    """Passes one reply to its listener as it arrives."""

    def __init__(
        self, listener: Listener, silence: asyncio.Timeout, patience: float, retrievable: bool
    ) -> None:
        self.replying = False
        self._listener = listener
        self._silence = silence
        self._patience = patience
        self._owes_id = retrievable
        self._half = ""

    def wait_again(self) -> None:
        self._silence.reschedule(asyncio.get_running_loop().time() + self._patience)

    async def follow(self, stream: models.StreamedResponse) -> ai.ModelResponse:
        # The id is in the first chunk, which is in hand but yields no event of its own.
        asyncio.get_running_loop().call_soon(self._announce, stream)
        async for event in stream:
            self.replying = True
            self.wait_again()
            self._announce(stream)
            match event:
                case (
                    ai.PartStartEvent(part=ai.TextPart(content=text))
                    | ai.PartDeltaEvent(delta=ai.TextPartDelta(content_delta=text))
                ):
                    self.say(text)
        if self._half:
            self._listener.on_text(storable(self._half))
        response = stream.get()
        # Pydantic AI takes a Chat Completions stream that just stops for a finished one.
        if not getattr(stream, "_has_finish_reason", True) and response.finish_reason == "stop":
            response.state = "incomplete"
        return response

    def say(self, text: str) -> None:
        text, self._half = self._half + text, ""
        if "\ud800" <= text[-1:] <= "\udbff":  # the rest of this character is in the next delta
            text, self._half = text[:-1], text[-1]
        if text:
            self._listener.on_text(storable(text))

    def _announce(self, stream: models.StreamedResponse) -> None:
        if self._owes_id and stream.provider_response_id:
            self._owes_id = False
            self._listener.on_response_id(stream.provider_response_id)


def _members(model: models.Model) -> Iterator[models.Model]:
    """The models that really send requests, behind any wrappers and fallbacks."""
    if isinstance(model, WrapperModel):
        yield from _members(model.wrapped)
    elif isinstance(model, FallbackModel):
        for each in model.models:
            yield from _members(each)
    else:
        yield model


def _can_stream(model: models.Model) -> bool:
    if isinstance(model, FunctionModel):
        return model.stream_function is not None
    return type(model).request_stream is not models.Model.request_stream
