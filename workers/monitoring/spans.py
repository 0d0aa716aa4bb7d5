"""OpenTelemetry spans by the GenAI conventions. They hold names, ids and counts, never content.

Imported only once the application has set up tracing.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind, StatusCode, Tracer
from opentelemetry.util.types import AttributeValue

from onceward.adapters.tracing import parent_from
from onceward.core.conversation.inference import ModelRequest
from onceward.core.engine.outcomes import Aborted, Declined, NotStarted, Outcome, Replied, Unknown
from onceward.core.engine.refusals import TurnedAway
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.observer import Executing, Observer
from onceward.tasks.turns.model_attempts import ModelAttempt

_FLUSH_SECONDS = 3.0
# Where Pydantic AI's prefix is not the conventions' name for the provider.
_PROVIDERS = {
    "openai-chat": "openai",
    "openai-responses": "openai",
    "azure": "azure.ai.openai",
    "bedrock": "aws.bedrock",
    "mistral": "mistral_ai",
    "google": "gcp.gemini",
    "google-gla": "gcp.gemini",
    "google-cloud": "gcp.vertex_ai",
    "google-vertex": "gcp.vertex_ai",
    "xai": "x_ai",
}
_SETTINGS = (
    "max_tokens",
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "frequency_penalty",
    "presence_penalty",
)
_USAGE = {
    "input_tokens": "gen_ai.usage.input_tokens",
    "output_tokens": "gen_ai.usage.output_tokens",
    "cached_tokens": "gen_ai.usage.cache_read.input_tokens",
    "cache_write_tokens": "gen_ai.usage.cache_creation.input_tokens",
    "reasoning_tokens": "gen_ai.usage.reasoning.output_tokens",
}


class Spans(Observer):
    """One `invoke_agent` for each claim of a run, and below it one span for each attempt."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer

    @contextmanager
    def executing(self, execution: Executing) -> Iterator[None]:
        run = execution.draft.run
        attributes: dict[str, str | bool] = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": run.agent,
            "gen_ai.conversation.id": run.session_id,
            "onceward.run.id": run.id,
            "onceward.run.kind": run.kind,
            "onceward.takeover": run.lease_until is not None,
        }
        parent = parent_from(run.spec.trace)
        span = self._tracer.start_span(f"invoke_agent {run.agent}", parent, attributes=attributes)
        try:
            with trace.use_span(span, record_exception=False, set_status_on_exception=False):
                yield
        finally:
            # A run that is left to others comes back every second. Unended, it exports nothing.
            if execution.claimed:
                _end_execution(span, execution)

    @contextmanager
    def dispatching(self, execution: Executing, attempt: Attempt) -> Iterator[None]:
        named: dict[str, AttributeValue]
        if call := execution.draft.progress.effects[attempt.effect].call:
            operation, subject, kind = "execute_tool", attempt.name, SpanKind.INTERNAL
            named = {
                "gen_ai.tool.name": subject,
                "gen_ai.tool.call.id": call.call_id,
                "gen_ai.tool.type": "function",
            }
        else:
            provider, subject = _route(attempt.name)
            operation, kind = "chat", SpanKind.CLIENT
            named = {"gen_ai.provider.name": provider, "gen_ai.request.model": subject}
            if isinstance(attempt, ModelAttempt):
                named |= _request_attributes(attempt.request)
        attributes: dict[str, AttributeValue] = {
            "gen_ai.operation.name": operation,
            **named,
            "onceward.run.id": execution.run_id,
            "onceward.effect": attempt.effect,
            "onceward.attempt": attempt.number,
            "onceward.recovery": attempt.recovery,
        }
        span = self._tracer.start_span(f"{operation} {subject}", kind=kind, attributes=attributes)
        attempt.future.add_done_callback(lambda done: _end_attempt(span, attempt, done.result()))
        with trace.use_span(span, record_exception=False, set_status_on_exception=False):
            yield

    def flush(self) -> None:
        """Export what is buffered. A collector that is away must not hold up the exit."""
        if flush := getattr(trace.get_tracer_provider(), "force_flush", None):
            thread = threading.Thread(target=flush, name="onceward-spans", daemon=True)
            thread.start()
            thread.join(_FLUSH_SECONDS)


def _route(model: str) -> tuple[str, str]:
    provider, _, name = model.partition(":")
    return _PROVIDERS.get(provider, provider), name or provider


def _request_attributes(request: ModelRequest) -> dict[str, AttributeValue]:
    settings = {name: request.settings.get(name) for name in _SETTINGS}
    found: dict[str, AttributeValue] = {
        f"gen_ai.request.{name}": value
        for name, value in settings.items()
        if isinstance(value, int | float)
    }
    return found | ({"gen_ai.output.type": "json"} if request.output_schema else {})


def _end_execution(span: Span, execution: Executing) -> None:
    run, end = execution.draft.run, execution.draft.progress.end
    span.set_attributes({"onceward.run.status": run.status, "onceward.epoch": run.epoch})
    if run.config and run.config.model:
        provider, model = _route(run.config.model)
        span.set_attributes({"gen_ai.provider.name": provider, "gen_ai.request.model": model})
    _end(span, end.error.code if end and end.error and run.status == "failed" else None)


def _end_attempt(span: Span, attempt: Attempt, outcome: Outcome) -> None:
    # A tool that returns after its timeout did so too late for its run.
    error = _error(attempt.outcome or outcome)
    if isinstance(outcome, Replied):
        reply = outcome.reply
        for name, attribute in _USAGE.items():
            if (tokens := getattr(reply, name)) is not None:
                span.set_attribute(attribute, tokens)
        if reply.cost is not None:
            span.set_attribute("onceward.cost", float(reply.cost))
        if attempt.response_id:
            span.set_attribute("gen_ai.response.id", attempt.response_id)
        if reply.finish_reason:
            span.set_attribute("gen_ai.response.finish_reasons", [reply.finish_reason])
    _end(span, error)


def _error(outcome: Outcome) -> str | None:
    match outcome:
        case Declined():
            return outcome.code
        case TurnedAway():
            return outcome.error.code
        case Unknown():
            return outcome.cause
        case Aborted():
            return "stopped"
        case NotStarted():
            return "not_started"
    return None


def _end(span: Span, error: str | None) -> None:
    if error:
        span.set_attribute("error.type", error)
        span.set_status(StatusCode.ERROR)
    span.end()
