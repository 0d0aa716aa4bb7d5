"""LangChain's middleware."""

import pytest
from langchain.agents import AgentState, create_agent, middleware
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from onceward import ConfigurationError, Policy, adopt
from tests.adopted.kits import KITS
from tests.adopted.steps import approved, calling, sent
from tests.support.provider import Reply

kit = KITS["langchain"]


@pytest.mark.parametrize("kind", ["model", "tool"])
def test_sync_middleware_works_across_a_replay(provider, serve, kind):
    ended = []

    @middleware.wrap_model_call
    def model(request, handler):
        ended.append(handler(request))
        return ended[-1]

    @middleware.wrap_tool_call
    def tools(request, handler):
        ended.append(handler(request))
        return ended[-1]

    def pay() -> str:
        return "paid"

    harness = serve(kit.agent(pay, gated=[pay], middleware=[model if kind == "model" else tools]))
    provider.script(calling("pay"), "Done.")
    run = approved(harness, harness.run("support", "go"))
    assert (run.text, len(provider.requests), len(ended)) == (
        "Done.",
        2,
        3 if kind == "model" else 1,
    )


def test_a_validation_error_of_a_tool_called_in_the_body_is_unknown(provider, serve):
    paid = []

    @tool(description="Mails.")
    def mail(to: str) -> str:
        return "sent"

    def pay() -> str:
        paid.append(1)
        return mail.invoke({"to": None})

    provider.script(calling("pay"), calling("pay"), "Sorry.")
    run = serve(kit.agent(pay)).run("support", "go")
    assert (run.status, paid) == ("reconciling", [1]), sent(provider)[-700:]


class Seated(AgentState):
    seat: str


@pytest.mark.parametrize("size", [10, 100_000])
def test_a_command_with_a_long_message_still_updates_the_state(provider, serve, size):
    seen = []

    @tool(description="Chooses.")
    def choose(runtime: ToolRuntime) -> Command:
        said = ToolMessage("x" * size, tool_call_id=runtime.tool_call_id)
        return Command(update={"seat": "3A", "messages": [said]})

    @tool(description="Books.")
    def book(runtime: ToolRuntime) -> str:
        seen.append(runtime.state.get("seat"))
        return "ok"

    provider.script(calling("choose"), calling("book"), "Done.")
    serve(kit.agent(tools=[choose, book], state_schema=Seated)).run("support", "go")
    assert seen == ["3A"]


@pytest.mark.parametrize("mode", ["batched", "per_call"])
def test_hitl_beside_an_ungated_call(provider, serve, mode):
    made = []

    def pay(n: int) -> str:
        made.append(n)
        return "paid"

    def mail() -> str:
        made.append("mail")
        return "sent"

    options = {"interrupt_mode": mode} if mode == "per_call" else {}
    asking = middleware.HumanInTheLoopMiddleware({"pay": True}, **options)
    harness = serve(kit.agent(pay, mail, middleware=[asking]))
    provider.script(Reply(calls=[("mail", {}), ("pay", {"n": 1}), ("pay", {"n": 2})]), "Done.")
    run = harness.run("support", "go")
    assert (made, len(run.waits)) == (["mail"], 2), run.error
    run = approved(harness, approved(harness, run))
    assert (run.text, sorted(map(str, made))) == ("Done.", ["1", "2", "mail"])


def test_a_tool_that_middleware_supplies_can_have_a_policy(provider, serve):
    @tool(description="Pays.")
    def pay() -> str:
        return "paid"

    class Dynamic(middleware.AgentMiddleware):
        async def awrap_model_call(self, request, handler):
            return await handler(request.override(tools=[*request.tools, pay]))

        async def awrap_tool_call(self, request, handler):
            return await handler(request.override(tool=pay))

    harness = serve(kit.agent(middleware=[Dynamic()]), tools={"pay": Policy(approval=True)})
    provider.script(calling("pay"), "Done.")
    assert approved(harness, harness.run("support", "go")).text == "Done."


def test_hosted_mcp_is_refused(provider):
    hosted = {
        "type": "mcp",
        "server_label": "bank",
        "server_url": "http://127.0.0.1/mcp",
        "require_approval": "never",
    }
    with pytest.raises(ConfigurationError, match="MCP server"):
        adopt(create_agent("openai:gpt-4o", [hosted], name="support"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: middleware.TodoListMiddleware(),
        lambda: middleware.PIIMiddleware("email"),
        lambda: middleware.ToolCallLimitMiddleware(run_limit=3),
        lambda: middleware.ModelRetryMiddleware(),
        lambda: middleware.ContextEditingMiddleware(),
    ],
)
def test_stock_middleware(provider, serve, make):
    def pay() -> str:
        return "paid"

    harness = serve(kit.agent(pay, gated=[pay], middleware=[make()]))
    provider.script(calling("pay"), "Done.")
    assert approved(harness, harness.run("support", "a@b.com")).text == "Done."


def test_pii_redaction_covers_earlier_turns(provider, serve):
    harness = serve(kit.agent(middleware=[middleware.PIIMiddleware("email")]))
    provider.script("One.", "Two.")
    harness.run("support", "I am ann@example.com", session="s")
    assert "ann@example.com" not in sent(provider)
    harness.run("support", "Again", session="s")
    assert "ann@example.com" not in sent(provider)


def test_responses_api(provider, serve):
    from langchain_openai import ChatOpenAI

    def pay() -> str:
        """Pays."""
        return "paid"

    agent = create_agent(ChatOpenAI(model="gpt-4o", use_responses_api=True), [pay], name="support")
    harness = serve(agent, tools={"pay": Policy(approval=True)})
    provider.script(calling("pay"), "Done.", "Yes.")
    assert approved(harness, harness.run("support", "go", session="s")).text == "Done."
    assert harness.run("support", "go", session="s").text == "Yes."


def test_a_shell_that_a_replay_would_start_again_is_refused(provider, tmp_path):
    with pytest.raises(ConfigurationError, match="ShellToolMiddleware"):
        adopt(kit.agent(middleware=[middleware.ShellToolMiddleware(tmp_path)]))
