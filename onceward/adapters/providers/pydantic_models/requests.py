"""Fitting a request to one model: its settings, its history and the form of its answer."""

import asyncio
import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from pydantic_ai import messages as ai
from pydantic_ai import models
from pydantic_ai.settings import ModelSettings

from onceward.adapters.providers.pydantic_models import omissions
from onceward.adapters.providers.pydantic_models.endpoints import base_url, is_openai, speaks
from onceward.adapters.providers.pydantic_models.failures import unreadable_file
from onceward.adapters.providers.pydantic_models.prompts import (
    NATIVE_TOOLS,
    to_messages,
    to_parameters,
)
from onceward.adapters.providers.pydantic_models.repairs import Reader, repaired
from onceward.core.conversation.inference import ModelRequest
from onceward.core.conversation.messages import File, Message
from onceward.core.errors import OncewardError
from onceward.core.limits import KIB, MIB

_SDK_TIMEOUT_SECONDS = 600
_IMAGE_BYTES = {"anthropic": 3840 * KIB, "bedrock": 3840 * KIB}  # 5 MiB once it is base64
_MISTRAL_FAMILY = re.compile(r"[sx]tral", re.IGNORECASE)


class Requests:
    def __init__(self, model: models.Model, members: Sequence[models.Model]) -> None:
        self._model = model
        self._members = members
        self._is_openai = all(map(is_openai, members))
        self.reader = Reader(
            origins=[(each.system, base_url(each)) for each in members],
            chat_completions=all(speaks(each, "OpenAIChatModel") for each in members),
            needs_tools=any(speaks(each, "BedrockConverseModel") for each in members),
            needs_answers=any(_MISTRAL_FAMILY.search(each.model_name) for each in members),
            binds_thinking=any(m.profile.get("anthropic_binds_thinking_blocks") for m in members),
            any_media=not any(each.system in ("openai", "anthropic") for each in members),
            image_bytes=min(_IMAGE_BYTES.get(each.system, 15 * MIB) for each in members),
        )

    def settings(self, request: ModelRequest) -> ModelSettings:
        own = self._model.settings or {}
        settings: dict[str, Any] = {**own, **request.settings}
        settings.pop(NATIVE_TOOLS, None)
        if not any("cache" in (each.settings or {}) for each in self._members):
            settings.setdefault("cache", True)
        # Some compatible servers refuse a field that they do not know.
        if self._is_openai and request.cache_key and settings.get("cache"):
            key = hashlib.sha256(request.cache_key.encode()).hexdigest()[:32]
            settings.setdefault("openai_prompt_cache_key", key)
        if self._takes("max_retries"):
            settings["max_retries"] = 0  # applied to a copy of the client, for this request only
        if self._takes("timeout") and (request.timeout or 0) > _SDK_TIMEOUT_SECONDS:
            settings.setdefault("timeout", request.timeout)
        return cast(ModelSettings, settings)

    async def build(
        self, request: ModelRequest, omitted: Collection[omissions.Omission]
    ) -> tuple[list[ai.ModelMessage], models.ModelRequestParameters, str | None]:
        """What to send, and the prefix that the reply's thinking will be bound to, if any."""
        tools = {tool.name for tool in request.tools}
        history = repaired(omissions.omitting(request.messages, omitted), self.reader, tools)
        parameters = to_parameters(request, native_output=self._enforces_schemas(request))
        if not self.reader.binds_thinking:
            return await self._prepared(history, request, parameters), parameters, None
        shown, prefix = omissions.with_valid_thinking(history, request)
        messages = await self._prepared(shown, request, parameters)
        # Pydantic AI may add to the system prompt, as it does once a tool has returned an image.
        if added := [p.content for p in messages[0].parts if isinstance(p, ai.SystemPromptPart)]:
            whole = replace(request, instructions="".join([*added, request.instructions]))
            shown, prefix = omissions.with_valid_thinking(history, whole)
            messages = await self._prepared(shown, request, parameters)
        return messages, parameters, prefix

    def stores_responses(self, settings: Mapping[str, Any]) -> bool:
        model, *others = self._members
        return (
            not others
            and speaks(model, "OpenAIResponsesModel")
            and not model.profile.get("openai_responses_requires_store_false")
            and {**(self._model.settings or {}), **settings}.get("openai_store") is not False
        )

    async def _prepared(
        self,
        history: Sequence[Message],
        request: ModelRequest,
        parameters: models.ModelRequestParameters,
    ) -> list[ai.ModelMessage]:
        if any(isinstance(part, File) for message in history for part in message.parts):
            try:
                messages = await asyncio.to_thread(to_messages, history, request, self.reader)
            except OncewardError as error:
                raise unreadable_file(error) from None
        else:
            messages = to_messages(history, request, self.reader)
        return self._model.prepare_messages(messages, parameters)

    def _takes(self, setting: str) -> bool:
        return any(setting not in each.unsupported_settings for each in self._members)

    def _enforces_schemas(self, request: ModelRequest) -> bool:
        # A compatible server holds every token to the schema, so no tool is ever called.
        together = all(is_openai(each) or each.system == "anthropic" for each in self._members)
        if request.tools and not together:
            return False
        return all(each.profile.get("supports_json_schema_output") for each in self._members)
