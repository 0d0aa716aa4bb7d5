"""An agent's turn: ask the model, make the calls that it wants, and ask again until it answers."""

from collections.abc import Mapping, Sequence
from math import inf
from time import monotonic
from typing import Any

from pydantic import TypeAdapter, ValidationError

from onceward.adapters.providers import resolve_model
from onceward.core import events as ev
from onceward.core.agents import Agent
from onceward.core.caching import cached_property
from onceward.core.codec import too_deep
from onceward.core.commands import explain
from onceward.core.draft import Draft
from onceward.core.errors import ConfigurationError, Failure, OncewardError
from onceward.core.inference import Model, ModelReply, ModelRequest
from onceward.core.limits import (
    DEFAULT_LIMITS,
    JSON_DEPTH,
    MODEL_REQUEST_SECONDS,
    OUTPUT_RETRIES,
    layered,
    positive_seconds,
)
from onceward.core.messages import Message, Text
from onceward.core.moves import end, limit_reached
from onceward.core.outcomes import back_off
from onceward.core.progress import Effect
from onceward.core.results import clean_text, describe_exception
from onceward.core.runs import RunConfig, storable_settings
from onceward.core.tools import Tool, ToolSource
from onceward.service import artifacts, reads
from onceward.tasks.artifact_reader import READER_NAME, artifact_reader, mentions_artifact
from onceward.tasks.builtins import Builtin
from onceward.tasks.driver import AnyTool, Driver, Lacking
from onceward.tasks.hooks import (
    HookRaised,
    HookTimedOut,
    call_hook,
    evaluate,
    hook_seconds,
    keep_traceback,
)
from onceward.tasks.model_attempts import ModelAttempt
from onceward.tasks.runtime import log


class Turn(Driver):
    @cached_property
    def agent(self) -> Agent:
        name = self.draft.run.agent
        if name not in self.execution.runtime.fleet.agents:
            raise Lacking
        return self.execution.runtime.fleet.agents[name]

    def builtins(self) -> Sequence[Builtin[Any]]:
        return self.execution.runtime.builtins(self.agent, self.draft.run)

    def offer_tools(self) -> Mapping[str, AnyTool]:
        tools: list[AnyTool] = [artifact_reader(self.execution.runtime.backend)]
        for item in self.agent.tools:
            if isinstance(item, Tool):
                tools.append(item)
            elif isinstance(item, ToolSource):
                try:
                    tools[1:1] = item.tools()  # A server's tool never displaces the agent's own.
                except Exception as error:
                    raise Lacking(f"those of a server ({describe_exception(error)})") from None
        return {tool.name: tool for tool in (*tools, *self.builtins())}

    def prepare(self) -> None:
        self.draft.freeze(self.configure())

    def configure(self) -> RunConfig:
        agent, chosen = self.agent, self._chosen_model
        instructions = agent.instructions
        if callable(instructions):
            instructions = self._evaluate("instructions", instructions)
        if not isinstance(instructions, str):
            raise ConfigurationError(f"The instructions of agent {agent.name!r} are not text.")
        return RunConfig(
            model=chosen if isinstance(chosen, str) else resolve_model(chosen).name,
            model_by_name=isinstance(chosen, str),
            instructions=clean_text(instructions),
            tools=tuple(self.tools),
            model_settings=storable_settings(agent.model_settings),
            output_schema=agent._output_schema,
            limits=layered(self.draft.run.spec.limits, agent.limits, DEFAULT_LIMITS),
            history=agent.history,
            hold_for=positive_seconds("hold_for", agent.hold_for) if agent.hold_for else None,
            model_recovery=agent.model_recovery,
            parallel_tools=agent.parallel_tools,
        )

    def proceed(self) -> None:
        progress = self.draft.progress
        if progress.answer is None:
            self.draft.add(ev.StepStart(progress.step + 1))
        else:
            self.conclude(progress.answer)

    @staticmethod
    def wind_up(draft: Draft) -> None:
        """If the model was to be asked next, the journal shows that the Stop fenced that."""
        progress = draft.progress
        between_steps = not (progress.effects or progress.finished or progress.failure)
        if draft.run.stopped and between_steps and progress.answer is None:
            draft.add(ev.StepStart(progress.step + 1))
        end(draft)

    def conclude(self, text: str) -> None:
        """The model has answered. End the turn, or send an invalid output back."""
        adapter = self.agent._output if self.config.output_schema else None
        if adapter is None:
            end(self.draft)
            return
        try:
            output = self._parse_output(adapter, text)
        except HookTimedOut as error:
            self.draft.add(ev.RunFailing(error.failure))
        except HookRaised as raised:
            cause = raised.error
            problem = (
                explain(cause) if isinstance(cause, ValidationError) else describe_exception(cause)
            )
            if self.draft.progress.corrections < OUTPUT_RETRIES:
                request = Text(f"That does not fit the schema. {problem} Answer with JSON alone.")
                self.draft.add(ev.UserMessage(Message("user", (request,))))
            else:
                message = f"The model's answer does not fit output_type. {problem}"
                self.draft.add(ev.RunFailing(Failure("output_invalid", message)))
        else:
            end(self.draft, output)

    def _parse_output(self, adapter: TypeAdapter[Any], text: str) -> object:
        def parse() -> object:
            output = adapter.dump_python(adapter.validate_json(_unfenced(text)), mode="json")
            if too_deep(output):
                raise ValueError(f"It nests deeper than {JSON_DEPTH} levels.")
            return output

        if not self.agent._output_has_validators:
            try:
                return parse()
            except Exception as error:
                raise HookRaised(error) from None
        execution, label = self.execution, f"output validator of agent {self.agent.name}"
        try:
            return call_hook(execution, label, hook_seconds(execution, inf), parse)
        except HookRaised as raised:
            if not isinstance(raised.error, ValidationError):
                keep_traceback(execution, label, raised.error)
            raise

    def start(self, effect: Effect) -> None:
        if effect.call:
            super().start(effect)
        elif failure := limit_reached(self.draft, effect):
            self.draft.add(ev.RunFailing(failure))
        else:
            self._ask_model(effect)

    def retrieve(self, effect: Effect) -> ModelReply | None:
        try:
            model = self.model
        except OncewardError:
            return None
        try:
            return model.retrieve(effect.response_id or "")
        except Exception as error:
            log.warning("Run %s: retrieving a reply raised %s", self.draft.run.id, type(error))
            return None

    @cached_property
    def model(self) -> Model:
        return resolve_model(self.config.model if self.config.model_by_name else self._chosen_model)

    @cached_property
    def _chosen_model(self) -> object:
        model = self.agent.model
        return self._evaluate("model", model) if _is_function(model) else model

    @cached_property
    def _history(self) -> list[Message]:
        backend, window = self.execution.runtime.backend, self.model.context_window
        return reads.history_of(backend, self.draft.run, self.config.history, window)

    def _ask_model(self, effect: Effect) -> None:
        execution, draft, config = self.execution, self.draft, self.config
        try:
            model = self.model
        except OncewardError as error:
            draft.add(ev.RunFailing(Failure(error.code, error.message)))
            return
        cooling = execution.runtime.cooldowns.get(model.name, 0) - monotonic()
        if cooling > 0 and effect.answer is None:
            back_off(draft, effect, cooling, f"{model.name} asked the fleet to wait.")
            return
        messages = self._history + draft.progress.transcript.messages
        hidden = None if self._offers_reader() else READER_NAME
        backend, owner = execution.runtime.backend, draft.run.owner
        request = ModelRequest(
            step=draft.progress.step,
            instructions=config.instructions,
            messages=messages,
            tools=[self.tools[name].schema for name in config.tools if name != hidden],
            settings={**self.agent.model_settings, **config.model_settings},
            output_schema=config.output_schema,
            read_file=lambda artifact_id: artifacts.read(backend, owner, artifact_id),
        )
        time_left = (config.limits.seconds or MODEL_REQUEST_SECONDS) - draft.run.active_seconds
        attempt = ModelAttempt(
            execution.runtime,
            draft.run.id,
            effect,
            model,
            request,
            recovery=config.model_recovery,
            timeout=min(MODEL_REQUEST_SECONDS, time_left),
            on_news=execution.ring,
        )
        execution.admit(effect, attempt)

    def _offers_reader(self) -> bool:
        """The reader is shown only once there is something to read."""
        if self.tools[READER_NAME] is not artifact_reader(self.execution.runtime.backend):
            return True
        return self.draft.progress.spilled or self._history_has_artifact

    @cached_property
    def _history_has_artifact(self) -> bool:
        return mentions_artifact(self._history)

    def _evaluate(self, what: str, function: Any) -> Any:
        return evaluate(self.execution, self.agent, what, function)


def _is_function(model: object) -> bool:
    return callable(model) and not isinstance(model, Model)


def _unfenced(text: str) -> str:
    """Models that are merely prompted for JSON tend to wrap it in a code fence."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        return text[3:-3].removeprefix("json")
    return text
