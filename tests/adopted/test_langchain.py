import pytest
from langchain.agents import AgentState, middleware
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime, tool
from langchain_core.messages import ToolMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from onceward import ConfigurationError, adopt
from tests.adopted.kits import KITS
from tests.adopted.steps import approved, calling, sent
from tests.support.provider import Refusal

kit = KITS["langchain"]


class Seated(AgentState):
    seat: str


def test_a_tools_command_changes_the_state_at_a_replay_too(provider, serve):
    chosen = []

    @tool(description="Chooses.")
    def choose(seat: str, runtime: ToolRuntime) -> Command:
        chosen.append(seat)
        said = ToolMessage("chosen", tool_call_id=runtime.tool_call_id)
        return Command(update={"seat": seat, "messages": [said]})

    @tool(description="Books.")
    def book(runtime: ToolRuntime) -> str:
        return f"booked {runtime.state['seat']}"

    asking = middleware.HumanInTheLoopMiddleware({"book": True})
    harness = serve(kit.agent(tools=[choose, book], middleware=[asking], state_schema=Seated))
    provider.script(calling("choose", seat="3A"), calling("book"), "Done.")
    assert approved(harness, harness.run("support", "go")).text == "Done."
    assert (chosen, "booked 3A" in sent(provider)) == (["3A"], True)


def test_middleware_that_retries_tools_never_sees_an_unknown_outcome(provider, serve):
    paid = []

    def pay() -> str:
        paid.append(1)
        raise ConnectionError

    provider.script(calling("pay"))
    retrying = middleware.ToolRetryMiddleware(initial_delay=0)
    run = serve(kit.agent(pay, middleware=[retrying])).run("support", "go")
    assert (run.status, paid) == ("reconciling", [1])


class Count(BaseModel):
    n: int


def test_typed_output_by_way_of_a_tool_is_corrected_and_leaves_a_valid_history(provider, serve):
    provider.script(calling("Count", n="?"), calling("Count", n=2), calling("Count", n=4))
    harness = serve(kit.agent(response_format=ToolStrategy(Count)))
    assert [harness.run("support", "go", session="s").output for _ in "ab"] == [{"n": 2}, {"n": 4}]


def test_its_fallback_takes_over_and_a_replay_takes_the_same_way(provider, serve):
    def pause() -> str:
        return "Go on."

    fallback = middleware.ModelFallbackMiddleware("anthropic:claude-sonnet-4-6")
    harness = serve(kit.agent(pause, gated=[pause], middleware=[fallback]))
    provider.script(Refusal(503, "Down"), calling("pause"), "Done.")
    assert approved(harness, harness.run("support", "go")).text == "Done."
    assert [it.protocol for it in provider.requests] == ["chat", "anthropic", "chat"]


def test_a_tool_that_interrupts_fails_the_run_with_the_remedy(provider, serve):
    def ask() -> str:
        return interrupt("May I?")

    provider.script(calling("ask"))
    error = serve(kit.agent(ask)).run("support", "go").error
    assert (error.code, "approval=True" in error.message) == ("unsupported_by_adoption", True)


def test_a_graph_of_ones_own_is_refused():
    graph = StateGraph(MessagesState).add_node("pay", lambda state: {})
    with pytest.raises(ConfigurationError, match="create_agent"):
        adopt(graph.add_edge(START, "pay").compile(), name="support")
