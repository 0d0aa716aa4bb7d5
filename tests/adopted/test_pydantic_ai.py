import asyncio

import pydantic_ai as ai
import pytest
from pydantic import BaseModel
from pydantic_ai import capabilities, toolsets

from onceward import ConfigurationError, Policy, adopt
from tests.adopted.steps import approved, calling, sent
from tests.support.provider import Refusal

MODEL = "openai-chat:gpt-4o"


@pytest.fixture
def agent(provider):
    return ai.Agent(MODEL, name="support", system_prompt="Be kind.")


def test_its_own_timeout_is_an_unknown_outcome(agent, provider, serve):
    @agent.tool_plain(timeout=0.1)
    async def pay() -> str:
        await asyncio.sleep(30)

    provider.script(calling("pay"))
    assert "timed out" in serve(agent).run("support", "go").held[0].message


def test_model_retry_is_a_known_failure_and_a_tool_may_ask_for_approval(agent, provider, serve):
    paid = []

    @agent.tool
    def pay(ctx: ai.RunContext[None], cents: int) -> str:
        if cents < 0:
            raise ai.ModelRetry("Give a positive sum.")
        if not ctx.tool_call_approved:
            raise ai.ApprovalRequired
        paid.append(cents)
        return "paid"

    provider.script(calling("pay", cents=-1), calling("pay", cents=1), "Done.")
    harness = serve(agent)
    run = harness.run("support", "go")
    assert (paid, "positive sum" in sent(provider)) == ([], True)
    assert (approved(harness, run).text, paid, len(provider.requests)) == ("Done.", [1], 3)


class Count(BaseModel):
    n: int


def test_an_output_validator_has_the_model_try_again(provider, serve):
    agent = ai.Agent(MODEL, name="support", output_type=Count, system_prompt="Be kind.")

    @agent.output_validator
    def even(count: Count) -> Count:
        if count.n % 2:
            raise ai.ModelRetry("Make it even.")
        return count

    provider.script(*(calling("final_result", n=n) for n in (1, 2, 4)))
    harness = serve(agent)
    assert [harness.run("support", "go", session="s").output for _ in "ab"] == [{"n": 2}, {"n": 4}]
    assert (sent(provider).count("Be kind."), "Make it even." in sent(provider, 1)) == (1, True)


def test_an_output_function_is_not_run_again_by_a_crash(provider, serve):
    mailed = []

    def send_mail(text: str) -> str:
        if not text:
            raise ai.ModelRetry("Say something.")
        mailed.append(text)
        return "Sent."

    agent = ai.Agent(MODEL, name="support", output_type=send_mail)
    gated = serve(agent, tools={"send_mail": Policy(approval=lambda text: bool(text))})
    provider.script(*(calling("final_result", text=it) for it in ("", "Hi", "Hello")))
    assert (approved(gated, gated.run("support", "go")).text, mailed.pop()) == ("Sent.", "Hi")
    harness = serve(agent)
    harness.crash_at("after dispatch final_result")
    run = harness.run("support", "go")
    assert ([it.tool for it in run.held], mailed) == (["final_result"], ["Hello"])


def test_an_agent_that_a_tool_runs_is_part_of_that_call(agent, provider, serve):
    inner = ai.Agent(MODEL)

    @agent.tool_plain
    async def consult() -> str:
        async with inner.run_stream("Well?") as result:
            return await result.get_output()

    agent.tool_plain(name="pause")(lambda: "Go on.")
    provider.script(calling("consult"), "Advice.", calling("pause"), "Done.")
    harness = serve(agent, tools={"pause": Policy(approval=True)})
    assert approved(harness, harness.run("support", "go")).text == "Done."
    assert ("Advice." in sent(provider), len(provider.requests)) == (True, 4)


def test_its_fallback_takes_over_and_a_replay_takes_the_same_way(provider, serve):
    fallback = capabilities.ModelFallback("anthropic:claude-sonnet-4-6")
    agent = ai.Agent(MODEL, name="support", capabilities=[fallback])
    agent.tool_plain(name="pause", requires_approval=True)(lambda: "Go on.")
    provider.script(Refusal(503, "Down"), calling("pause"), "Done.")
    harness = serve(agent)
    assert approved(harness, harness.run("support", "go")).text == "Done."
    assert [it.protocol for it in provider.requests[:2]] == ["chat", "anthropic"]
    assert len(provider.requests) == 3


def test_a_toolset_whose_calls_would_not_be_admitted_is_refused(provider):
    external = toolsets.ExternalToolset([ai.ToolDefinition(name="pay")])
    with pytest.raises(ConfigurationError, match=r"ExternalToolset.*FunctionToolset"):
        adopt(ai.Agent(MODEL, name="support", toolsets=[external]))
