"""A fleet that sets up the real OpenTelemetry SDK, as an application would."""

import json
import os
import signal

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    SpanExporter,
    SpanExportResult,
)

from onceward import Agent, Context, Fleet, ToolError, tool
from onceward.core.conversation.inference import ModelReply
from onceward.testing import Call, ScriptedModel
from tests.support.world import World

SECRET = "swordfish"


class ToWorld(SpanExporter):
    def __init__(self, world):
        self._world = world

    def export(self, spans):
        for span in spans:
            self._world.record("spans", json.loads(span.to_json()))
        return SpanExportResult.SUCCESS


def provider_for(world):
    """It exports only when it is flushed, and does not flush by itself at exit."""
    provider = TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(ToWorld(world), schedule_delay_millis=600_000))
    return provider


@tool(recovery="idempotent")
def charge(ctx: Context, card: str) -> str:
    if ctx.epoch == 1:
        trace.get_tracer_provider().force_flush()
        os.kill(os.getpid(), signal.SIGKILL)
    with trace.get_tracer("shop").start_as_current_span("call the bank"):
        return f"Charged {card}"


@tool
async def decline(card: str) -> str:
    with trace.get_tracer("shop").start_as_current_span("call the other bank"):
        pass
    raise ToolError(f"Declined {card}")


class Counting(ScriptedModel):
    def _reply(self, request):
        reply = super()._reply(request)
        return ModelReply(
            message=reply.message, input_tokens=11, output_tokens=7, finish_reason="stop"
        )


model = Counting([Call(charge, card=SECRET), Call(decline, card=SECRET), SECRET], name="tiny")
fleet = Fleet(
    [Agent("teller", model=model, instructions=SECRET, tools=[charge, decline])],
    on_start=lambda: trace.set_tracer_provider(provider_for(World())),
)
