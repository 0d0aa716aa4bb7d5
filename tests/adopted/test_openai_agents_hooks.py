"""Guardrails, predicates and inner agents of the OpenAI Agents SDK."""

import asyncio
import time

import agents
import pytest
from pydantic import BaseModel

from tests.adopted.kits import KITS
from tests.adopted.steps import approved, calling, sent
from tests.support.provider import Reply

kit = KITS["openai-agents"]


def pause() -> str:
    return "ok"


@pytest.mark.parametrize("how", ["guardrail", "max_turns"])
def test_an_inner_agent_that_fails_after_paying_is_not_told_as_try_again(provider, serve, how):
    paid = []

    def pay() -> str:
        paid.append(1)
        return "paid"

    @agents.output_guardrail
    def trips(ctx, agent, output):
        return agents.GuardrailFunctionOutput(None, True)

    inner = kit.agent(pay, name="billing", output_guardrails=[trips])
    as_tool = inner.as_tool("ask", "Asks.", **({"max_turns": 1} if how == "max_turns" else {}))
    once = [calling("ask", input="Pay"), calling("pay"), *(["Paid."] if how == "guardrail" else [])]
    provider.script(*once, *once, "Sorry.")
    run = serve(kit.agent(tools=[as_tool])).run("support", "go")
    assert (run.error.code, paid) == ("agent_failed", [1])


@pytest.mark.parametrize("jitter", [False, True])
def test_parallel_inner_agents_keep_their_own_replies_at_a_replay(provider, serve, jitter):
    passes = []

    def make(name, delays):
        async def instructions(ctx, agent):
            if jitter:  # As a look-up in a database would.
                await asyncio.to_thread(time.sleep, delays[len(passes) > 1])
            return name

        return agents.Agent(name, model=kit.model, instructions=instructions).as_tool(name, "Asks.")

    outer = kit.agent(pause, gated=[pause])
    outer.tools += [make("french", (0, 0.15)), make("german", (0.15, 0))]
    harness = serve(outer, deps=lambda ctx: passes.append(1))
    provider.script("Bonjour", when="to french")
    provider.script("Hallo", when="to german")
    both = Reply(
        calls=[("french", {"input": "to french"}, "fr"), ("german", {"input": "to german"}, "de")]
    )
    provider.script(both, calling("pause"), "Done.", when="go!")
    run = approved(harness, harness.run("support", "go!"))
    got = {
        it["call_id"]: it["output"]
        for it in provider.requests[-1].body["input"]
        if it.get("type") == "function_call_output"
    }
    assert (run.text, got.get("fr"), got.get("de")) == ("Done.", "Bonjour", "Hallo"), run.held


class Receipt(BaseModel):
    number: int


def test_stop_on_first_tool_keeps_typed_output(provider, serve):
    def pay() -> Receipt:
        return Receipt(number=7)

    provider.script(calling("pay"))
    run = serve(kit.agent(pay, output=Receipt, tool_use_behavior="stop_on_first_tool")).run(
        "support", "go"
    )
    assert run.output == {"number": 7}, (run.text, run.error)


def test_a_tool_output_guardrail_sees_the_tools_value(provider, serve):
    @agents.tool_output_guardrail
    def no_secrets(data):
        if isinstance(data.output, dict) and "ssn" in data.output:
            return agents.ToolGuardrailFunctionOutput.reject_content("Withheld.")
        return agents.ToolGuardrailFunctionOutput.allow()

    @agents.function_tool(tool_output_guardrails=[no_secrets])
    def look() -> dict:
        return {"ssn": "123-45"}

    agent = kit.agent(tools=[look])
    provider.script(calling("look"), "Done.", calling("look"), "Done.")
    asyncio.run(kit.alone(agent.clone(model=kit.model), "go"))
    assert "123-45" not in sent(provider), "bare"
    serve(agent).run("support", "go")
    assert "123-45" not in sent(provider), "adopted"


def test_what_a_tool_guardrail_withheld_is_not_sent_next_turn(provider, serve):
    @agents.tool_output_guardrail
    def no_secrets(data):
        return agents.ToolGuardrailFunctionOutput.reject_content("Withheld.")

    @agents.function_tool(tool_output_guardrails=[no_secrets])
    def look() -> str:
        return "ssn 123-45"

    harness = serve(kit.agent(tools=[look]))
    provider.script(calling("look"), "Done.", "Yes.")
    harness.run("support", "go", session="s")
    assert "123-45" not in sent(provider), "first turn"
    harness.run("support", "more", session="s")
    assert "123-45" not in sent(provider), "second turn"


@pytest.mark.parametrize("trips", [False, True])
def test_a_slow_parallel_input_guardrail(provider, serve, trips):
    paid = []

    def pay() -> str:
        paid.append(1)
        return "paid"

    @agents.input_guardrail
    async def slow(ctx, agent, text):
        await asyncio.sleep(0.4)
        return agents.GuardrailFunctionOutput(None, trips)

    provider.script(calling("pay"), "Done.")
    harness = serve(kit.agent(pay, gated=[pay], input_guardrails=[slow]))
    run = harness.run("support", "go")
    if trips:
        assert (run.status, paid) == ("failed", [])
    else:
        assert (approved(harness, run).text, paid) == ("Done.", [1])


@pytest.mark.parametrize("arguments", [{}, {"live": "true"}], ids=["default", "coerced"])
def test_its_own_approval_predicate_is_as_strict_as_the_bare_sdks(provider, serve, arguments):
    paid = []

    async def asks(ctx, params, call_id):
        return params.get("live") is True

    @agents.function_tool(needs_approval=asks, strict_mode=False)
    def pay(live: bool = True) -> str:
        paid.append(live)
        return "paid"

    async def bare():
        result = agents.Runner.run_streamed(kit.agent(tools=[pay]), "go")
        async for _ in result.stream_events():
            pass
        return len(result.interruptions)

    provider.script(calling("pay", **arguments), calling("pay", **arguments), "Done.")
    assert (asyncio.run(bare()), paid) == (1, []), "bare"
    run = serve(kit.agent(tools=[pay])).run("support", "go")
    assert (len(run.waits), paid) == (1, []), "adopted"
