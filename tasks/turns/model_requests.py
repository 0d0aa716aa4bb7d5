"""Making a turn's model requests: for its steps, and for a summary of its history."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from math import inf
from typing import Any

from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation import tool_sets
from onceward.core.conversation.estimates import estimate_tokens
from onceward.core.conversation.inference import Model, ModelBusy, ModelRequest, ToolSchema
from onceward.core.conversation.messages import Message
from onceward.core.conversation.tool_sets import ToolSet
from onceward.core.definitions.gates import Gate
from onceward.core.engine import events as ev
from onceward.core.engine.progress import Effect
from onceward.core.engine.runs import RunConfig
from onceward.core.engine.transcript import Transcript
from onceward.core.errors import OncewardError
from onceward.models.turns.tool_sets import keep as keep_tool_set
from onceward.models.turns.tool_sets import keep_with_run
from onceward.service import artifacts
from onceward.tasks.engine import gates
from onceward.tasks.engine.execution import Execution
from onceward.tasks.turns import model_choice
from onceward.tasks.turns.conversation import Conversation
from onceward.tasks.turns.model_attempts import Alternatives, ModelAttempt
from onceward.tasks.turns.model_memory import memory_of

_SUMMARY_SECONDS = 120.0
"""The user's turn waits behind it."""


class ModelRequests:
    def __init__(
        self,
        execution: Execution,
        models: Sequence[Model],
        settings: Mapping[str, Any],
        schemas: Callable[[bool], Sequence[ToolSchema]],
        gates: Sequence[Gate],
        *,
        tools_vary: bool,
    ) -> None:
        """`schemas` gives the tools to offer, if told whether there is an artifact to read."""
        self._execution = execution
        self._models = models
        self._settings = settings
        self._schemas = schemas
        self._gates, self._tools_vary = gates, tools_vary
        self._offers: dict[bool, tuple[Sequence[ToolSchema], ToolSet]] = {}
        self.conversation = Conversation(execution, self._config.history)

    @property
    def _config(self) -> RunConfig:
        config = self._execution.draft.run.config
        assert config is not None
        return config

    def ask(self, effect: Effect) -> None:
        draft, conversation, config = self._execution.draft, self.conversation, self._config
        runtime = self._execution.runtime
        conversation.open(self._models[0])
        if effect.refusal:
            self._apply_remedy(effect.refusal)
        ready = model_choice.choose(self._execution, effect, self._models)
        if not ready:
            return
        messages, window = conversation.messages(), conversation.window
        schemas, tool_set = self._offer(draft.progress.spilled or conversation.mentions_artifact)
        shared = None if self._tools_vary else tool_set.digest
        if shared is None:
            self._execution.with_next_commit(lambda tx: keep_with_run(tx, draft.run.id, tool_set))
        elif shared not in memory_of(runtime).tool_sets:
            self._execution.with_next_commit(lambda tx: keep_tool_set(tx, tool_set))
        if draft.progress.step == 1 and effect.attempt == 0:
            draft.freeze(replace(config, tool_set=tool_set.digest))
        elif tool_set.digest != (draft.progress.tool_set or config.tool_set):
            draft.add(ev.ToolsOffered(tool_set.digest))
        request = self._request(
            config.instructions, messages, self._settings, inf, schemas, config.output_schema
        )
        cooling = any(model_choice.seconds_cooling(runtime, model) > 0 for model in self._models)
        alternatives = Alternatives(
            remedy=lambda code: conversation.remedy_for(code, window, messages),
            fallback=len(ready) > 1,
            several=len(self._models) > 1,
            others_busy=cooling or any(effect.passed_over.values()),
        )
        self._admit(effect, ready[0], request, config.model_recovery, alternatives, shared)

    def opening(self) -> list[Message]:
        """The history and the turn's message, for a loop that keeps its own transcript."""
        own = Transcript()
        own.apply(ev.UserMessage(self._execution.draft.progress.transcript.opening))
        self.conversation.open(self._models[0])
        self._opening = self.conversation.messages(own)
        return deepcopy(self._opening)  # Its hooks may change them, and other turns share them.

    def bare_request(self) -> ModelRequest:
        return self._request("", [], {}, inf)

    def send(self, effect: Effect, model: Model, *, aside: bool) -> bool:
        """Admit a request that such a loop has made. False if its opening has had to change."""
        conversation, window = self.conversation, self.conversation.window
        if effect.refusal:
            self._apply_remedy(effect.refusal)
        if conversation.window != window:
            return False
        if model_choice.choose(self._execution, effect, [model]):
            shown = self._opening
            remedies = Alternatives(
                remedy=lambda code: conversation.remedy_for(code, window, shown)
            )
            # The loop sends its own messages. These are what its tokens are estimated from.
            since = self._execution.draft.progress.transcript.messages[1:]
            request = self._request("", [*shown, *since], {}, inf)
            recovery = self._config.model_recovery
            chosen = Alternatives() if aside else remedies
            self._admit(effect, model, request, recovery, chosen, aside=aside)
        return True

    def summarise(self, effect: Effect) -> None:
        """One try. Whatever keeps it from being made, the turn goes on without."""
        execution, name = self._execution, self._config.history.summary_model
        self.conversation.open(self._models[0])
        try:
            model = resolve_model(name) if name else self._models[0]
        except OncewardError as error:
            self._skip_summary(effect, name or "", error.message)
            return
        if effect.attempt:
            self._skip_summary(effect, model.name, "Its request was lost.")
        elif model_choice.seconds_cooling(execution.runtime, model) > 0:
            self._skip_summary(effect, model.name, "The provider asked the fleet to wait.")
        else:
            seconds = min(_SUMMARY_SECONDS, self._seconds_left() / 2)
            instructions, messages = self.conversation.summary_request()
            request = self._request(instructions, messages, {} if name else self._settings, seconds)
            self._admit(effect, model, replace(request, cache_key=None), "retry", Alternatives())

    def _skip_summary(self, effect: Effect, model: str, reason: str) -> None:
        self._execution.draft.add(ev.HistorySummary(effect.id, effect.attempt, None, model, reason))

    def _apply_remedy(self, refusal: ev.ModelTurnedAway) -> None:
        progress = self._execution.draft.progress
        if refusal.remedy == "shorten":
            model = self._models[min(progress.model_index, len(self._models) - 1)]
            fixed = len(self._config.instructions.encode()) + len(self._offer(True)[1].text)
            self.conversation.shorten(model, fixed, refusal.context_tokens)
        elif refusal.remedy == "withhold":
            self.conversation.withhold()
        elif refusal.remedy == "drop_files":
            self.conversation.drop_files()
        elif refusal.code not in (None, ModelBusy.code):
            self.conversation.restore()

    def _offer(self, reader: bool) -> tuple[Sequence[ToolSchema], ToolSet]:
        if reader not in self._offers:
            schemas = self._schemas(reader)
            self._offers[reader] = (schemas, tool_sets.encode(schemas))
        return self._offers[reader]

    def _seconds_left(self) -> float:
        return (self._config.limits.seconds or inf) - self._execution.draft.run.active_seconds

    def _request(
        self,
        instructions: str,
        messages: list[Message],
        settings: Mapping[str, Any],
        most: float,
        tools: Sequence[ToolSchema] = (),
        output_schema: dict[str, Any] | None = None,
    ) -> ModelRequest:
        runtime, draft = self._execution.runtime, self._execution.draft
        backend, owner = runtime.backend, draft.run.owner
        return ModelRequest(
            step=draft.progress.step,
            instructions=instructions,
            messages=messages,
            tools=tools,
            settings=settings,
            output_schema=output_schema,
            read_file=lambda artifact_id: artifacts.read(backend, owner, artifact_id),
            timeout=min(most, runtime.settings.model_request_seconds, self._seconds_left()),
            cache_key=draft.run.session_id,
        )

    def _admit(
        self,
        effect: Effect,
        model: Model,
        request: ModelRequest,
        recovery: str,
        alternatives: Alternatives,
        tool_set: str | None = None,
        *,
        aside: bool = False,
    ) -> None:
        execution = self._execution
        attempt = ModelAttempt(
            execution.runtime,
            execution.run_id,
            effect,
            model,
            request,
            recovery=recovery,
            alternatives=alternatives,
            tool_set=tool_set,
            on_news=execution.ring,
            aside=aside,
        )
        # With another model to go to, a refusal costs the turn less than a wait would.
        pace = None if alternatives.fallback else model_choice.pace_for(execution.runtime, model)
        counted = any(gate.kind == "rate" and gate.unit == "tokens" for gate in self._gates)
        tokens = estimate_tokens(request) if counted else 0
        gates.admit(execution, effect, attempt, self._gates, tokens=tokens, pace=pace)
