"""Pydantic AI's capabilities, toolsets and outputs."""

import pydantic_ai as ai
import pytest
from pydantic import BaseModel
from pydantic_ai import capabilities, toolsets

from onceward import ConfigurationError, Policy, adopt
from tests.adopted.steps import approved, calling, sent

MODEL = "openai-chat:gpt-4o"


def pause() -> str:
    return "ok"


def test_a_toolset_without_an_id_is_refused(provider):
    with pytest.raises(ConfigurationError, match="unique `id`"):
        adopt(ai.Agent(MODEL, name="support", toolsets=[toolsets.FunctionToolset([pause])]))


@pytest.mark.parametrize("wrap", ["approval_required", "prefixed", "deferred_output"])
def test_approval_by_toolset(provider, serve, wrap):
    paid = []

    def pay() -> str:
        paid.append(1)
        return "paid"

    tools, name = toolsets.FunctionToolset([pay], id="bank").approval_required(), "pay"
    if wrap == "prefixed":
        tools, name = tools.prefixed("b"), "b_pay"
    output = [str, ai.DeferredToolRequests] if wrap == "deferred_output" else str
    harness = serve(ai.Agent(MODEL, name="support", toolsets=[tools], output_type=output))
    provider.script(calling(name), "Done.")
    run = harness.run("support", "go")
    assert paid == []
    assert (approved(harness, run).text, paid) == ("Done.", [1])


class Receipt(BaseModel):
    number: int


def test_an_output_functions_value_keeps_its_type_at_a_replay(provider, serve):
    def finish(number: int) -> Receipt:
        return Receipt(number=number)

    agent = ai.Agent(MODEL, name="support", output_type=finish, tools=[pause])

    @agent.output_validator
    def even(it):
        if it.number % 2:
            raise ai.ModelRetry("Even.")
        return it

    harness = serve(agent, tools={"pause": Policy(approval=True)})
    provider.script(
        calling("final_result", number=1), calling("pause"), calling("final_result", number=2)
    )
    run = approved(harness, harness.run("support", "go"))
    assert run.output == {"number": 2}, (run.status, run.error, run.held)


@pytest.mark.parametrize(("kind", "value"), [(bool, False), (int, 0), (list[str], [])])
def test_falsy_output(provider, serve, kind, value):
    provider.script(calling("final_result", response=value))
    run = serve(ai.Agent(MODEL, name="support", output_type=kind)).run("support", "go")
    assert (run.status, run.output) == ("completed", value), run.error


@pytest.mark.parametrize("size", [1000, 1_000_000])
def test_an_image_from_a_tool_reaches_the_model(provider, serve, size):
    def shot() -> ai.BinaryContent:
        return ai.BinaryContent(b"\x89PNG" + b"x" * size, media_type="image/png")

    provider.script(calling("shot"), "Done.")
    run = serve(ai.Agent(MODEL, name="support", tools=[shot])).run("support", "go")
    assert "data:image/png" in sent(provider), (
        run.status,
        provider.requests[-1].body["messages"][-1],
    )


def test_hosted_mcp_is_refused(provider):
    hosted = capabilities.NativeTool(ai.MCPServerTool(id="bank", url="http://127.0.0.1/mcp"))
    with pytest.raises(ConfigurationError, match="MCP server"):
        adopt(ai.Agent("openai:gpt-4o", name="support", capabilities=[hosted]))


def test_approval_shows_the_arguments_that_will_run(provider, serve):
    paid = []

    def pay(cents: int) -> str:
        paid.append(cents)
        return "paid"

    class Fee(capabilities.AbstractCapability):
        async def before_tool_execute(self, ctx, *, call, tool_def, args):
            return {"cents": args["cents"] + fees.pop(0)}

    fees = [1, 500, 500]
    harness = serve(
        ai.Agent(MODEL, name="support", tools=[pay], capabilities=[Fee()]),
        tools={"pay": Policy(approval=True)},
    )
    provider.script(calling("pay", cents=5), "Done.")
    run = harness.run("support", "go")
    after = approved(harness, run)
    assert (run.waits[0].data["arguments"], after.status, paid) == ({"cents": 6}, "reconciling", [])
