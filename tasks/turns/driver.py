"""An agent's turn: ask the model, make the calls that it wants, and ask again until it answers."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from onceward.adapters.providers.fallbacks import alternatives
from onceward.adapters.providers.resolving import resolve_model
from onceward.core.api.commands import explain
from onceward.core.caching import cached_property
from onceward.core.conversation.inference import Model, ModelReply, ReplyPending, ToolSchema
from onceward.core.conversation.messages import Message, Text
from onceward.core.definitions.agents import Agent
from onceward.core.definitions.tools import Tool
from onceward.core.engine import events as ev
from onceward.core.engine import needs, replies
from onceward.core.engine.draft import Draft
from onceward.core.engine.moves import end, limit_reached
from onceward.core.engine.outcomes import refuse_cut_off_calls
from onceward.core.engine.progress import SUMMARY_STEP, Effect
from onceward.core.engine.results import clean_text, describe_exception
from onceward.core.engine.runs import RunConfig, storable_settings
from onceward.core.errors import ConfigurationError, Failure, OncewardError
from onceward.core.limits import DEFAULT_LIMITS, OUTPUT_RETRIES, layered, positive_seconds
from onceward.tasks.engine.builtins import Builtin
from onceward.tasks.engine.driver import AnyTool, Driver, Lacking
from onceward.tasks.engine.hooks import HookRaised, HookTimedOut, evaluate
from onceward.tasks.engine.runtime import log
from onceward.tasks.turns.artifact_reader import READER_NAME, artifact_reader
from onceward.tasks.turns.conversation import Conversation
from onceward.tasks.turns.given_tools import with_given_tools
from onceward.tasks.turns.model_requests import ModelRequests
from onceward.tasks.turns.tool_sources import ServerTools
from onceward.tasks.turns.typed_answers import parse_output


class Turn(Driver):
    _tools_vary = False
    _tools_error: OncewardError | None = None

    @cached_property
    def agent(self) -> Agent:
        name = self.draft.run.agent
        if name in self.execution.runtime.fleet.workflows:
            raise Lacking(needs.as_reason(f"{name!r} is a workflow, and the run needs an agent."))
        if name not in self.execution.runtime.fleet.agents:
            raise Lacking
        agent = self.execution.runtime.fleet.agents[name]
        if callable(agent.tools):
            self._tools_vary = True
            agent, self._tools_error = with_given_tools(self.execution, agent)
        return agent

    def builtins(self) -> Sequence[Builtin[Any]]:
        return self.builtins_of(self.agent, self.draft.run)

    def offer_tools(self) -> Mapping[str, AnyTool]:
        run = self.draft.run
        if run.config or self.draft.progress.copied_steps:
            self.check_loop((run.config or run.spec).needs)
        own: list[AnyTool] = [it for it in self.agent._listed_tools if isinstance(it, Tool)]
        own += self.builtins()
        self._own_names = {tool.name for tool in own}
        self._servers = ServerTools(self.execution, self.agent._listed_tools)
        reader = artifact_reader(self.execution.runtime.backend)
        tools: tuple[AnyTool, ...] = (reader, *self._servers.beside(self._own_names), *own)
        return {tool.name: tool for tool in tools}

    def check_loop(self, stated: Collection[str]) -> None:
        """A deploy may give an agent's name to one of another framework."""
        if needs.REPLAY in stated:
            raise Lacking(self.another_loop())

    def another_loop(self) -> str:
        name = self.agent.name
        return needs.as_reason(f"The run needs the agent {name!r} of the framework that began it.")

    @property
    def is_gated(self) -> bool:
        return bool(self.agent._all_gates) or super().is_gated

    def prepare(self) -> None:
        self.draft.freeze(self.configure())

    def configure(self) -> RunConfig:
        if self._tools_error:
            raise self._tools_error
        self._servers.check_names(self._own_names)
        agent, chosen = self.agent, self._chosen_model
        instructions = agent.instructions
        if callable(instructions):
            instructions = self._evaluate("instructions", instructions)
        if not isinstance(instructions, str):
            raise ConfigurationError(f"The instructions of agent {agent.name!r} are not text.")
        settings, models = storable_settings(agent.model_settings), self._alternatives(chosen)
        return RunConfig(
            model=_name_of(chosen),
            model_by_name=isinstance(chosen, str),
            fallbacks=tuple(map(_name_of, models)) if len(models) > 1 else (),
            fallbacks_by_name=tuple(model for model in models[1:] if isinstance(model, str)),
            instructions=clean_text(instructions),
            tools=tuple(self.tools),
            model_settings=settings,
            live_settings=tuple(name for name in agent.model_settings if name not in settings),
            output_schema=agent._output_schema,
            limits=layered(self.draft.run.spec.limits, agent.limits, DEFAULT_LIMITS),
            history=agent.history,
            hold_for=positive_seconds("hold_for", agent.hold_for) if agent.hold_for else None,
            model_recovery=agent.model_recovery,
            parallel_tools=agent.parallel_tools,
        )

    def proceed(self) -> None:
        draft, progress = self.draft, self.draft.progress
        if progress.step == SUMMARY_STEP and self._summary_due():
            draft.require(needs.SUMMARY)
            draft.add(ev.StepStart(SUMMARY_STEP))
        elif self._withheld_history():
            draft.add(ev.StepStart(progress.step + 1))
        elif failure := replies.failure_of(progress):
            draft.add(ev.RunFailing(failure))
        elif progress.answer is None:
            draft.add(ev.StepStart(progress.step + 1))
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
        reply = self.draft.progress.reply
        if adapter is None:
            if failure := replies.empty_turn(self.draft.progress):
                self.draft.add(ev.RunFailing(failure))
            else:
                end(self.draft)
            return
        if reply and reply.finish_reason == "length":  # What is left of it may well be valid.
            self.draft.add(ev.UserMessage(Message("user", (Text(replies.ask_for_less(reply)),))))
            return
        try:
            output = parse_output(self.execution, self.agent, adapter, text)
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

    def start(self, effect: Effect) -> None:
        if effect.call:
            if not refuse_cut_off_calls(self.draft):
                super().start(effect)
        elif failure := limit_reached(self.draft, effect):
            self.draft.add(ev.RunFailing(failure))
        elif isinstance(requests := self._requests(), Failure):
            self.draft.add(ev.RunFailing(requests))
        elif effect.is_summary:
            requests.summarise(effect)
        else:
            requests.ask(effect)

    def retrieve(self, effect: Effect) -> ModelReply | None:
        """Raises `ReplyPending`."""
        model = self._model_asked()
        try:
            if model is None:
                return None
            typed = self.config.output_schema is not None
            return model.retrieve(effect.response_id or "", self._settings, wants_json=typed)
        except ReplyPending:
            raise
        except Exception as error:
            log.warning("Run %s: retrieving a reply raised %s", self.draft.run.id, type(error))
            return None

    def cancel_reply(self, effect: Effect) -> None:
        if effect.response_id and (model := self._model_asked()):
            model.cancel(effect.response_id)

    @cached_property
    def model(self) -> Model:
        return resolve_model(self._model_given)

    def fallback_models(self) -> Sequence[object]:
        return self.agent.fallback_models

    @property
    def _model_given(self) -> object:
        return self.config.model if self.config.model_by_name else self._chosen_model

    @cached_property
    def _chosen_model(self) -> object:
        model = self.agent.model
        return self._evaluate("model", model) if _is_function(model) else model

    def _alternatives(self, first: object) -> list[object]:
        return [each for model in (first, *self.fallback_models()) for each in alternatives(model)]

    @cached_property
    def _models(self) -> list[Model]:
        """A deploy adds no model to a run that has begun."""
        models = [self.model]
        given = self._alternatives(self._model_given)
        if len(given) > 1 and self.config.fallbacks:
            known = [given[0], *(m for m in given[1:] if _name_of(m) in self.config.fallbacks)]
            models = [resolve_model(model) for model in known]
        hiding = [model.name for model in models if model.hidden_retries]
        if hiding and self.config.model_recovery == "hold":
            raise ConfigurationError(
                f"The client of {hiding[0]} sends a request again by itself, so "
                "model_recovery='hold' cannot be kept. Give it a client with retries turned off."
            )
        return models

    def _model_asked(self) -> Model | None:
        try:
            return self._models[self.draft.progress.model_index]
        except (OncewardError, IndexError):
            return None

    def _requests(self) -> ModelRequests | Failure:
        try:
            return self._model_requests
        except OncewardError as error:
            return Failure(error.code, error.message)

    @property
    def _settings(self) -> dict[str, Any]:
        return {**self.agent.model_settings, **self.config.model_settings}

    @cached_property
    def _model_requests(self) -> ModelRequests:
        tools, names = self.tools, self.config.tools
        ours = tools[READER_NAME] is artifact_reader(self.execution.runtime.backend)

        # No method: a cycle through `self` would leave every execution to the garbage collector.
        def schemas(has_artifact: bool) -> list[ToolSchema]:
            """The reader is shown only once there is something to read."""
            hidden = READER_NAME if ours and not has_artifact else None
            return [tools[name].schema for name in names if name != hidden]

        return ModelRequests(
            self.execution,
            self._models,
            self._settings,
            schemas,
            self.agent.gates,
            tools_vary=self._tools_vary,
        )

    def _conversation(self) -> Conversation | None:
        if isinstance(requests := self._requests(), Failure):
            return None
        requests.conversation.open(self._models[0])
        return requests.conversation

    def _summary_due(self) -> bool:
        conversation = self._conversation() if self.config.history.summary else None
        return conversation is not None and conversation.summary_due

    def _withheld_history(self) -> bool:
        """Some providers answer a prompt that their filter refuses with an empty reply."""
        reply = self.draft.progress.reply
        if reply is None or reply.finish_reason != "content_filter" or reply.message.parts:
            return False
        conversation = self._conversation()
        return conversation is not None and conversation.withhold()

    def _evaluate(self, what: str, function: Any) -> Any:
        return evaluate(self.execution, self.agent, what, function)


def _name_of(model: object) -> str:
    return model if isinstance(model, str) else resolve_model(model).name


def _is_function(model: object) -> bool:
    return callable(model) and not isinstance(model, Model)
