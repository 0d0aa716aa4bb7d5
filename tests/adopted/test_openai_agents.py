import asyncio

import agents
import pytest

from onceward import ConfigurationError, Policy, adopt
from tests.adopted.kits import KITS
from tests.adopted.steps import approved, calling, sent

kit = KITS["openai-agents"]


@pytest.fixture
def billing(provider):
    def pay() -> str:
        paid.append(1)
        return "paid"

    paid = []
    return kit.agent(pay, gated=[pay], name="billing", instructions="Handle money."), paid


@pytest.mark.parametrize("wrap", [lambda it: it, agents.handoff], ids=["agent", "handoff"])
def test_the_tools_of_an_agent_that_is_handed_to_are_admitted(billing, provider, serve, wrap):
    other, paid = billing
    harness = serve(kit.agent(handoffs=[wrap(other)]), tools={"pay": Policy(timeout=30)})
    provider.script(calling("transfer_to_billing"), calling("pay"), "Done.", "Yes.")
    run = harness.run("support", "go", session="s")
    assert (paid, "Handle money." in sent(provider)) == ([], True)
    assert (approved(harness, run).text, paid, len(provider.requests)) == ("Done.", [1], 3)
    assert harness.run("support", "Sure?", session="s").text == "Yes."


def test_an_agent_used_as_a_tool_has_each_of_its_calls_admitted(billing, provider, serve):
    other, paid = billing
    harness = serve(kit.agent(tools=[other.as_tool("ask_billing", "Asks.")]))
    provider.script(calling("ask_billing", input="Pay"), calling("pay"), "Inner.", "Done.", "Yes.")
    run = approved(harness, harness.run("support", "go", session="s"))
    assert (run.text, paid, run.usage.requests, len(provider.requests)) == ("Done.", [1], 4, 4)
    assert harness.run("support", "Sure?", session="s").text == "Yes."
    assert (sent(provider).count("Inner."), '"pay"' in sent(provider)) == (1, False)


@pytest.mark.parametrize("trips", [False, True])
def test_a_guardrail_is_asked_once_and_may_fail_the_run(billing, provider, serve, trips):
    (agent, paid), asked = billing, []

    @agents.input_guardrail(run_in_parallel=False)
    def polite(ctx, agent, text):
        asked.append(1)
        return agents.GuardrailFunctionOutput(None, trips)

    harness = serve(agent.clone(input_guardrails=[polite]))
    provider.script(calling("pay"), "Done.")
    run = harness.run("billing", "go")
    if trips:
        assert ("InputGuardrailTripwire" in run.error.message, provider.requests) == (True, [])
    else:
        assert (approved(harness, run).text, asked, paid) == ("Done.", [1], [1])


def test_its_own_timeout_is_an_unknown_outcome(provider, serve):
    @agents.function_tool(timeout=0.1)
    async def pay() -> str:
        await asyncio.sleep(30)

    provider.script(calling("pay"))
    assert "timed out" in serve(kit.agent(tools=[pay])).run("support", "go").held[0].message


def test_a_shell_behind_a_handoff_is_refused(provider):
    other = kit.agent(name="admin", tools=[agents.LocalShellTool(lambda _: "")])
    with pytest.raises(ConfigurationError, match=r"LocalShellTool of 'admin'.*function tool"):
        adopt(kit.agent(handoffs=[other]))


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"run_config": agents.RunConfig(model="gpt-4o")}, "Give that model to the agent"),
        ({"on_stream": print}, "Remove on_stream="),
        ({"conversation_id": "conv_1"}, "Remove its conversation_id="),
    ],
)
def test_an_agent_as_a_tool_may_not_go_round_the_journal(billing, options, remedy):
    with pytest.raises(ConfigurationError, match=f"'ask_billing'.*{remedy}"):
        adopt(kit.agent(tools=[billing[0].as_tool("ask_billing", "Asks.", **options)]))
