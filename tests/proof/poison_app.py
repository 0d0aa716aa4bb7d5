"""A fleet with a tool that kills whichever process runs it."""

import os
import signal

from onceward import Agent, Context, Fleet, tool
from onceward.testing import Call, ScriptedModel
from tests.support.waiting import until
from tests.support.world import World


@tool(recovery="read_only")
def explode() -> str:
    World().record("explosions", os.getpid())
    os.kill(os.getpid(), signal.SIGKILL)


@tool
def linger(ctx: Context, topic: str) -> str:
    World().record(topic, os.getpid())
    World().pass_gate(topic)
    return "lingered"


@tool
def await_stop(ctx: Context) -> str:
    World().record("awaiting", os.getpid())
    until(lambda: ctx.stopping, timeout=110)
    return "heard"


def reply(request):
    text = request.messages[-1].text
    calls = {"explode": Call(explode), "await stop": Call(await_stop), "hello": "hello"}
    return calls.get(text, Call(linger, topic=text))


agent = Agent("mixed", model=ScriptedModel([reply, "done"]), tools=[explode, linger, await_stop])
fleet = Fleet([agent], on_start=lambda: World().record("starts", os.getpid()))
