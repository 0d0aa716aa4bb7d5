"""Rebuilding a model request from the journal, by the functions that made it."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from onceward.adapters.providers.fallbacks import alternatives
from onceward.adapters.providers.resolving import resolve_model
from onceward.core.api.views import SentRequest
from onceward.core.conversation import tool_sets
from onceward.core.conversation.history import Window
from onceward.core.conversation.inference import (
    Listener,
    Model,
    ModelRefused,
    ModelReply,
    ModelRequest,
)
from onceward.core.definitions.agents import Agent, is_model
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.draft import Draft
from onceward.core.engine.progress import SUMMARY_STEP
from onceward.core.engine.runs import RunConfig
from onceward.core.errors import InvalidCommand, NotFound, OncewardError
from onceward.core.turns import prompts
from onceward.models.db.tx import Tx
from onceward.models.engine import journal
from onceward.models.sessions import copies
from onceward.models.turns import history as history_rows
from onceward.models.turns import tool_sets as tool_set_rows
from onceward.service import artifacts, history
from onceward.service.access import Owner, owned_run
from onceward.service.backend import Backend
from onceward.service.reads import check_count


@dataclass(slots=True)
class _Rebuilt:
    admitted: ev.ModelRequested
    draft: Draft
    """The run as it stood at the admission."""
    config: RunConfig
    gaps: list[str] = field(default_factory=list)


class _Unavailable(Model):
    """Stands in for a model that cannot be had here, to render a request in no provider's form."""

    def __init__(self, name: str) -> None:
        self.name = name

    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        raise ModelRefused(f"{self.name} is not available here.")


def sent(
    backend: Backend,
    owner: Owner,
    run_id: str,
    step: int | None,
    attempt: int | None,
    agent: Agent | None,
) -> SentRequest:
    for name, value, least in (("step", step, SUMMARY_STEP), ("attempt", attempt, 1)):
        if value is not None:
            check_count(name, value, least, journal.LAST_SEQ)
    if not isinstance(agent, Agent | None):
        raise InvalidCommand("agent: must be the run's Agent object, or None.")

    def work(tx: Tx) -> tuple[_Rebuilt, ModelRequest]:
        found = _find(tx, owner, run_id, step, attempt)
        if needs.REPLAY in found.config.needs and found.admitted.effect != str(SUMMARY_STEP):
            raise InvalidCommand(
                "An adopted agent's framework makes its requests, so they cannot be rebuilt. "
                "Use that framework's own tracing."
            )
        return found, _request(tx, backend, found)

    found, request = backend.read(work)
    admitted, config = found.admitted, found.config
    if not (request.step == SUMMARY_STEP and config.history.summary_model):
        given = agent.model_settings if agent else {}
        live = {name: given[name] for name in config.live_settings if name in given}
        request = replace(request, settings=live | config.model_settings)
        if absent := [name for name in config.live_settings if name not in live]:
            found.gaps.append(
                f"These settings are not stored: {', '.join(absent)}. Give the agent."
            )
    model = _model(found, agent)
    return SentRequest(
        step=request.step,
        attempt=admitted.attempt,
        model=admitted.model,
        body=(model or _Unavailable(admitted.model)).render(request),
        gaps=found.gaps,
    )


def _find(tx: Tx, owner: Owner, run_id: str, step: int | None, attempt: int | None) -> _Rebuilt:
    run = owned_run(tx, owner, run_id)
    events = journal.read(tx, run.id)
    made = [(n, e.data) for n, e in enumerate(events) if isinstance(e.data, ev.ModelRequested)]
    for n, data in reversed(made):
        if run.config and step in (None, int(data.effect)) and attempt in (None, data.attempt):
            return _Rebuilt(data, Draft(run, events[:n]), run.config)
    if not made:
        raise NotFound(f"Run {run.id} has made no model request.")
    last = made[-1][1]
    raise NotFound(
        f"Run {run.id} made no such request. Its last was attempt {last.attempt} at step "
        f"{last.effect}."
    )


def _request(tx: Tx, backend: Backend, found: _Rebuilt) -> ModelRequest:
    run, progress, config = found.draft.run, found.draft.progress, found.config
    bounds, past, window = config.history, prompts.Past(), progress.window or Window()
    request = ModelRequest(
        step=progress.step,
        instructions=config.instructions,
        messages=(),
        tools=(),
        settings={},
        output_schema=None,
        read_file=lambda artifact_id: artifacts.read(backend, run.owner, artifact_id),
    )
    if history.has_history(run, bounds, None):
        window = progress.window or history.inherited(tx, run, bounds)
        past = history.shown(tx, run, window, history.recent_turns(tx, run, bounds))
        if history_rows.oldest(tx, run) > 1:
            found.gaps.append("Retention has removed earlier turns, which it may have shown.")
        latest = copies.turns(tx, run.session_id, range(run.position - 1, run.position + 1), 2)
        if len(latest) == 2 and not any(turn.shown for turn in latest):
            found.gaps.append("Earlier turns, which it may have shown, were replaced or retried.")
    if progress.step == SUMMARY_STEP:
        instructions, messages = history.summary_request(tx, run, bounds, window)
        return replace(request, instructions=instructions, messages=messages)
    digest = progress.tool_set or config.tool_set
    schemas = tool_set_rows.find(tx, run.id, digest) if digest else None
    if schemas is None:
        found.gaps.append("An earlier release kept no record of its tools or its history window.")
    return replace(
        request,
        messages=prompts.messages_of(past, progress.transcript, window, run.position),
        tools=tool_sets.decode(schemas) if schemas else (),
        output_schema=config.output_schema,
        cache_key=run.session_id,
    )


def _model(found: _Rebuilt, agent: Agent | None) -> Model | None:
    name, config = found.admitted.model, found.config
    given: Sequence[object] = (agent.model, *agent.fallback_models) if agent else ()
    objects = [
        m for it in given if is_model(it) for m in alternatives(it) if not isinstance(m, str)
    ]
    named = (config.model_by_name and config.model, config.history.summary_model)
    try:
        if name in (*named, *config.fallbacks_by_name):
            return resolve_model(name)
        if model := next((m for m in map(resolve_model, objects) if m.name == name), None):
            return model
        why = "The model was an object. Give an agent that has it."
    except OncewardError as error:
        why = error.message
    found.gaps.append(f"The body is not in the provider's format. {why}")
    return None
