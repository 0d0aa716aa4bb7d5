"""What an agent's own hooks keep from the model, and values that must be kept whole."""

from dataclasses import dataclass

import agents
import pydantic_ai as ai
import pytest
from langchain.agents import middleware
from pydantic import BaseModel
from pydantic_ai import capabilities

from tests.adopted.kits import KITS
from tests.adopted.steps import approved, calling, sent


def look() -> str:
    return "ann@example.com"


@pytest.mark.parametrize("name", ["pydantic-ai", "langchain", "langchain-pii"])
def test_a_redacted_result_stays_redacted_next_turn(provider, serve, name):
    class Redact(capabilities.AbstractCapability):
        async def after_tool_execute(self, ctx, *, call, tool_def, args, result):
            return "[redacted]"

    @middleware.wrap_tool_call
    async def redact(request, handler):
        return (await handler(request)).model_copy(update={"content": "[redacted]"})

    if name == "pydantic-ai":
        agent = KITS[name].agent(look, capabilities=[Redact()])
    else:
        layer = (
            redact
            if name == "langchain"
            else middleware.PIIMiddleware("email", apply_to_tool_results=True)
        )
        agent = KITS["langchain"].agent(look, middleware=[layer])
    harness = serve(agent)
    provider.script(calling("look"), "Done.", "Yes.")
    assert harness.run("support", "go", session="s").text == "Done."
    assert "ann@" not in sent(provider), "first turn"
    harness.run("support", "more", session="s")
    assert "ann@" not in sent(provider), "second turn"


def test_a_guardrail_is_no_tool_call(provider, serve):
    @agents.input_guardrail
    def polite(ctx, agent, text):
        return agents.GuardrailFunctionOutput(None, False)

    provider.script("Done.")
    harness = serve(KITS["openai-agents"].agent(input_guardrails=[polite]))
    assert harness.run("support", "go").usage.tool_calls == 0


def test_a_guardrail_that_raises_fails_the_run(provider, serve):
    @agents.input_guardrail(run_in_parallel=False)
    def broken(ctx, agent, text):
        raise ValueError("no")

    run = serve(KITS["openai-agents"].agent(input_guardrails=[broken])).run("support", "go")
    assert (run.status, provider.requests) == ("failed", [])


class Order(BaseModel):
    cents: int


@dataclass
class Typed:
    order: Order | None = None


@pytest.mark.parametrize("make", [Typed, dict])
def test_a_model_assigned_to_deps(provider, serve, make):
    seen = []

    def load(deps) -> str:
        (deps if make is dict else vars(deps))["order"] = Order(cents=5)
        return "ok"

    def pay(deps) -> str:
        seen.append((deps if make is dict else vars(deps)).get("order"))
        return "paid"

    harness = serve(KITS["pydantic-ai"].agent(load, pay, gated=[pay]), deps=lambda ctx: make())
    provider.script(calling("load"), calling("pay"), "Done.")
    approved(harness, harness.run("support", "go"))
    assert seen == [Order(cents=5)]


def test_a_large_image_that_cannot_be_kept_is_said_to_be_lost(provider, serve):
    def shot() -> ai.BinaryContent:
        return ai.BinaryContent(b"\x89PNG" + b"x" * 3_300_000, media_type="image/png")

    provider.script(calling("shot"), "Done.")
    serve(KITS["pydantic-ai"].agent(shot)).run("support", "go")
    assert "too large to keep" in sent(provider)


def test_an_event_stream_handler(provider, serve):
    seen = []

    async def handler(ctx, events):
        async for event in events:
            seen.append(type(event).__name__)

    agent = KITS["pydantic-ai"].agent(
        look, gated=[look], capabilities=[capabilities.ProcessEventStream(handler)]
    )
    harness = serve(agent)
    provider.script(calling("look"), "Done.")
    assert approved(harness, harness.run("support", "go")).text == "Done."
    assert "FunctionToolResultEvent" in seen


def guarded(function, verdict):
    guardrail = agents.tool_output_guardrail(lambda data: verdict)
    tool = agents.function_tool(function, tool_output_guardrails=[guardrail])
    return KITS["openai-agents"].agent(tools=[tool])


def test_a_result_that_tripped_a_guardrail_is_withheld_from_the_next_turn(provider, serve):
    harness = serve(guarded(look, agents.ToolGuardrailFunctionOutput.raise_exception()))
    provider.script(calling("look"), "Yes.")
    assert harness.run("support", "go", session="s").error.code == "agent_failed"
    assert harness.run("support", "more", session="s").text == "Yes."
    assert ("ann@" in sent(provider), "The call was made" in sent(provider)) == (False, True)


def test_a_value_that_a_guardrail_needs_and_that_cannot_be_stored_fails_the_run(provider, serve):
    def look() -> object:
        return object()

    provider.script(calling("look"))
    run = serve(guarded(look, agents.ToolGuardrailFunctionOutput.allow())).run("support", "go")
    assert (run.error.code, "did run" in run.error.message) == ("unsupported_by_adoption", True)
