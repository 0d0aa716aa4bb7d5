"""Agents that the client's and the router's tests share."""

from concurrent.futures import Future
from queue import SimpleQueue

from onceward import Agent, tool
from onceward.core.conversation.inference import Model, ModelReply
from onceward.core.conversation.messages import Message, Text
from onceward.testing import Call, ScriptedModel


@tool(recovery="idempotent", approval=True)
def refund(cents: int) -> str:
    return f"refunded {cents}"


@tool(recovery="read_only")
def look() -> str:
    return "seen"


PLAIN = Agent("plain", model=ScriptedModel(["Hello."]))
CAREFUL = Agent("careful", model=ScriptedModel([Call(refund, cents=5), "Done."]), tools=[refund])


def busy(calls):
    return Agent("busy", model=ScriptedModel([*[Call(look)] * calls, "Done."]), tools=[look])


class Puppet(Model):
    """A model whose every word the test says."""

    name = "puppet"

    def __init__(self):
        self._requests = SimpleQueue()

    def start(self, request, listener):
        future = Future()
        self._requests.put((listener, future))
        return future

    def await_request(self):
        self._listener, self._future = self._requests.get(timeout=60)

    def say(self, text):
        self._listener.on_text(text)

    def finish(self, text):
        self._future.set_result(ModelReply(message=Message("assistant", (Text(text),))))

    def break_off(self):
        self._future.set_exception(ConnectionError("cut"))


def speaking(rig):
    """A run whose model has been asked, and the puppet that answers."""
    puppet = Puppet()
    agent = Agent("puppet", model=puppet)
    node, run_id = rig.node(agent), rig.submit(agent)
    rig.in_background(node.execute, run_id)
    puppet.await_request()
    return puppet, run_id, node
