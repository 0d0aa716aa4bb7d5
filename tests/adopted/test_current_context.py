import asyncio

import pytest

from onceward import Agent, ConfigurationError, Context, Done, current_context, tool
from onceward.testing import Call, Harness, ScriptedModel


def test_tools_and_reconcilers_of_either_style_find_their_own_context():
    seen = []

    @tool
    def plain(ctx: Context) -> None:
        seen.append(current_context() is ctx)
        raise ConnectionError

    @plain.reconciler
    def find(ctx: Context):
        seen.append(current_context() is ctx)
        return Done()

    @tool
    async def awaited(ctx: Context) -> None:
        seen.append(current_context() is ctx is await asyncio.to_thread(current_context))

    model = ScriptedModel([Call("plain"), Call("awaited"), "Done."])
    agent = Agent("a", model=model, tools=[plain, awaited])
    with Harness(agent) as harness:
        assert harness.run(agent, "go").status == "completed"
    assert seen == [True, True, True]


def test_there_is_none_outside_a_call():
    with pytest.raises(ConfigurationError, match="outside any tool"):
        current_context()
