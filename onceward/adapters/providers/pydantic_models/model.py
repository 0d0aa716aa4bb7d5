"""A Pydantic AI model as a `Model`: one request, streamed, with every outcome named."""

import asyncio
import logging
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from anyio.to_thread import current_default_thread_limiter
from pydantic_ai import direct, models
from pydantic_ai import messages as ai
from pydantic_ai.settings import ModelSettings

from onceward.adapters.event_loop import Loop
from onceward.adapters.providers.pydantic_models import endpoints, omissions
from onceward.adapters.providers.pydantic_models.bodies import send_as_built
from onceward.adapters.providers.pydantic_models.failures import (
    PartRefused,
    RequestLost,
    classify,
    may_pass,
    redact,
    too_large,
    unfinished,
)
from onceward.adapters.providers.pydantic_models.replies import to_reply
from onceward.adapters.providers.pydantic_models.requests import Requests
from onceward.adapters.providers.pydantic_models.streams import Relay, ReplyTooLarge
from onceward.adapters.providers.pydantic_models.taps import Tap, can_tap, tapped
from onceward.adapters.providers.pydantic_models.tool_schemas import fit_once
from onceward.core.conversation.inference import (
    Listener,
    Model,
    ModelBusy,
    ModelRefused,
    ModelReply,
    ModelRequest,
    ReplyPending,
)
from onceward.core.errors import OncewardError

logger = logging.getLogger(__name__)

SILENCE_SECONDS = 600.0
"""How long a request may bring nothing, unless it or the setting `timeout` says otherwise. A
reasoning model can think for minutes before its first word."""
_RETRIEVE_SECONDS = 20.0
_STREAM_THREADS = 1000

_loop = Loop("onceward-models")

Built = tuple[list[ai.ModelMessage], models.ModelRequestParameters, str | None]


def adapt(model: object) -> Model:
    if isinstance(model, models.Model):
        return PydanticModel(model, f"{model.system}:{model.model_name}")
    if not isinstance(model, str):
        raise ModelRefused(
            "A model is a name such as 'anthropic:claude-sonnet-4-6', a Pydantic AI model or a "
            f"ScriptedModel, not {type(model).__name__}."
        )
    try:
        return PydanticModel(send_as_built(fit_once(models.infer_model(model))), model)
    except Exception as error:  # each SDK has its own error for a missing key
        raise ModelRefused(redact(f"The model {model!r} cannot be used: {error}")) from None


class PydanticModel(Model):
    def __init__(self, model: models.Model, name: str) -> None:
        self.name = name
        self.context_window = model.context_window
        self._model = model
        self._members = list(endpoints.members(model))
        self._requests = Requests(model, self._members)
        self.reader = self._requests.reader
        self._streams = all(map(endpoints.can_stream, self._members))
        # A wrapper or a subclass may change the text, as one that redacts it does.
        self._is_stock = self._members == [model] and type(model).__module__.startswith(
            "pydantic_ai."
        )
        self._tappable = all(map(can_tap, self._members))
        self.hidden_retries = len(self._members) > 1 or endpoints.retries_by_itself(
            self._members[0]
        )

    @property
    def cooldown_key(self) -> str:
        return f"{self.name}@{'+'.join(map(endpoints.account, self._members))}"

    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        return _loop.submit(self.send(request, listener))

    def render(self, request: ModelRequest) -> dict[str, Any]:
        if not self._tappable:
            return super().render(request)
        return _loop.submit(self._render(request)).result()

    def retrieve(
        self,
        response_id: str,
        settings: Mapping[str, Any] | None = None,
        *,
        wants_json: bool = False,
    ) -> ModelReply | None:
        if not self._requests.stores_responses({}):
            return None
        # Asked to continue a suspended response, Pydantic AI fetches it and creates nothing.
        once = ModelSettings(request_timeout=_RETRIEVE_SECONDS, max_retries=0)
        suspended = [self._suspended(response_id)]
        fetch = direct.model_request(self._model, suspended, model_settings=once)
        try:
            response = _loop.submit(fetch).result()
        except Exception as error:
            logger.info("No reply retrieved from %s: %s", self.name, type(error).__name__)
            # What dropped the stream may well fail this too, and the reply is being paid for.
            background = {**(self._model.settings or {}), **(settings or {})}.get(
                "openai_background"
            )
            if background and may_pass(error):
                raise ReplyPending(f"{self.name} could not be asked for its reply.") from None
            return None
        if response.state == "suspended":
            raise ReplyPending(f"{self.name} is still writing its reply.")
        if unfinished(response, self.name):
            return None
        return to_reply(response, wants_json=wants_json)

    def cancel(self, response_id: str) -> None:
        _loop.submit(self._cancel(response_id)).result()

    async def send(
        self, request: ModelRequest, listener: Listener, built: Built | None = None
    ) -> ModelReply:
        """What Pydantic AI's own loop has `built` takes the place of the request's content."""
        settings = self._requests.settings(request)
        timeout = settings.get("timeout")
        usual = max(SILENCE_SECONDS, request.timeout or 0)
        patience = timeout if isinstance(timeout, int | float) else usual
        relay = Relay(listener, patience, retrievable=self._requests.stores_responses(settings))
        if not settings.get("openai_background"):
            return await self._exchange(request, settings, relay, built)
        # Hanging up does not stop a background response, and only its id can.
        exchange = asyncio.create_task(self._exchange(request, settings, relay, built))
        exchange.add_done_callback(lambda _: relay.named.set())
        try:
            return await asyncio.shield(exchange)
        except (asyncio.CancelledError, ModelRefused):
            relay.listener = None
            with suppress(TimeoutError):
                await asyncio.wait_for(relay.named.wait(), _RETRIEVE_SECONDS)
            exchange.cancel()
            await asyncio.gather(exchange, return_exceptions=True)
            if relay.response_id:
                await self._cancel(relay.response_id)
            raise

    async def _exchange(
        self, request: ModelRequest, settings: ModelSettings, relay: Relay, built: Built | None
    ) -> ModelReply:
        # botocore holds one of these threads for each open stream, and by default there are 40.
        current_default_thread_limiter().total_tokens = _STREAM_THREADS
        tap = Tap(read_timeout=relay.patience, ahead=relay if self._is_stock else None)
        tap.attempted = settings.get("openai_transport") == "websocket"  # which no hook sees
        omitted = omissions.refused_in(request.messages)
        try:
            messages, parameters, prefix = built or await self._requests.build(request, omitted)
            async with tapped(self._members, tap), relay.silence:
                relay.wait_again()
                response = await self._send(messages, settings, parameters, relay, tap)
            if failure := unfinished(response, self.name):
                raise failure
            wants_json = request.output_schema is not None
            reply = to_reply(response, wants_json=wants_json, max_tokens=settings.get("max_tokens"))
            return replace(reply, message=omissions.marked(reply.message, prefix, omitted))
        except Exception as error:
            failure = self._failure(error, relay, tap)
        if isinstance(failure, PartRefused) and omissions.learn(request.messages, failure.omission):
            # The next try is the turn's, so that it is journalled like any other.
            failure = ModelBusy(f"{failure.message} Trying without earlier {failure.omission}.")
        raise failure from None  # No cause: the SDK's error may quote the key.

    async def _send(
        self,
        messages: list[ai.ModelMessage],
        settings: ModelSettings,
        parameters: models.ModelRequestParameters,
        relay: Relay,
        tap: Tap,
    ) -> ai.ModelResponse:
        options: dict[str, Any] = {
            "model_settings": settings,
            "model_request_parameters": parameters,
        }
        if not self._streams:
            response = await direct.model_request(self._model, messages, **options)
            relay.say(response.text or "")
            return response
        async with direct.model_request_stream(self._model, messages, **options) as stream:
            response = await relay.follow(stream)
        # Pydantic AI takes a Chat Completions or Bedrock stream that just stops for a finished one.
        said = (response.provider_details or {}).keys() & {"finish_reason", "refusal"}
        ended = getattr(stream, "_has_finish_reason", response.provider_name != "bedrock")
        if not (said or ended or tap.done):
            response.state = "incomplete"
        return response

    def _failure(self, error: Exception, relay: Relay, tap: Tap) -> OncewardError:
        if relay.silence.expired():
            return RequestLost(f"{self.name} sent nothing for {relay.patience:g} s.")
        if tap.too_large or isinstance(error, ReplyTooLarge):
            return too_large(self.name)
        return classify(
            error,
            model=self.name,
            attempted=tap.attempted or relay.replying or not self._tappable,
            replying=relay.replying,
            keys=[key for each in self._members for key in endpoints.keys(each)],
        )

    async def _render(self, request: ModelRequest) -> dict[str, Any]:
        tap, relay = Tap(dry_run=True), Relay(None, SILENCE_SECONDS, retrievable=False)
        settings = self._requests.settings(request)
        cast(dict[str, Any], settings).pop("openai_transport", None)
        try:
            messages, parameters, _ = await self._requests.build(request, ())
            async with tapped(self._members, tap):
                await self._send(messages, settings, parameters, relay, tap)
        except Exception as error:
            if tap.body is None:
                raise self._failure(error, relay, tap) from None
        assert tap.body is not None
        return tap.body

    async def _cancel(self, response_id: str) -> None:
        try:
            async with asyncio.timeout(_RETRIEVE_SECONDS):
                await self._members[0].cancel_suspended_response(self._suspended(response_id))
        except Exception as error:
            logger.info("A reply of %s was not cancelled: %s", self.name, type(error).__name__)

    def _suspended(self, response_id: str) -> ai.ModelResponse:
        return ai.ModelResponse(
            [],
            provider_name=self._model.system,
            provider_response_id=response_id,
            provider_details={"background": True},
            state="suspended",
        )
