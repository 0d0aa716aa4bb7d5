"""Carrying OpenTelemetry's trace context from a command to its run.

OpenTelemetry is imported only by a process that has already given it a tracer provider.
"""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.trace import Tracer

_LONGEST_HEADER = 1024  # A command takes no more.


def tracer() -> "Tracer | None":
    """None unless the application has set up tracing."""
    if "opentelemetry.trace" not in sys.modules:
        return None
    from opentelemetry import trace

    provider = trace.get_tracer_provider()
    unset = isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider)
    return None if unset else provider.get_tracer("onceward")


def current_trace() -> dict[str, str]:
    """The current span as W3C headers. Baggage is left out, since it may hold anything."""
    if tracer() is None:
        return {}
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    headers: dict[str, str] = {}
    TraceContextTextMapPropagator().inject(headers)
    return {name: value for name, value in headers.items() if len(value) <= _LONGEST_HEADER}


def parent_from(headers: Mapping[str, str]) -> "Context | None":
    """Malformed headers start a new trace. With none, the current span is the parent."""
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator().extract(headers) if headers else None


@contextmanager
def submitting(agent: str, headers: dict[str, str]) -> Iterator[dict[str, str]]:
    """A span around a submit. It yields the headers for the run, whose spans descend from it."""
    if (active := tracer()) is None:
        yield headers
        return
    from opentelemetry.trace import SpanKind, StatusCode

    with active.start_as_current_span(
        f"submit {agent}",
        parent_from(headers),
        SpanKind.PRODUCER,
        {"gen_ai.agent.name": agent},
        # An error's message may quote the command.
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield current_trace()
        except Exception as error:
            span.set_attribute("error.type", getattr(error, "code", type(error).__name__))
            span.set_status(StatusCode.ERROR)
            raise
