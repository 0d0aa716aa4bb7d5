"""One agent that does whatever its message names. It runs on workers, and counts in the world."""

import threading
from concurrent.futures import Future

from onceward import Agent, Context, Fleet, Pending, ToolError, ask_user, tool
from onceward.core.conversation.inference import Model, ModelRefused, ModelReply
from onceward.core.conversation.messages import Message, Text, Thinking, ToolCall
from tests.support.world import World

TOOLS = ("pay", "refund", "mail", "look", "broken", "export", "report", "hang")


@tool
def pay(ctx: Context) -> dict:
    ctx.progress("Paying")
    World().record("pay")
    return {"paid": 5}


@tool(approval=True)
def refund() -> str:
    World().record("refund")
    return "refunded"


@tool(approval=True)
def mail() -> str:
    World().record("mail")
    raise ConnectionError("The line went dead")


@tool(recovery="read_only")
def look() -> str:
    World().record("look")
    return "seen"


@tool
def broken() -> str:
    raise ToolError("No such order.")


@tool
def export(ctx: Context) -> Pending:
    World().record("export", ctx.effect_key)
    return Pending(timeout=3600)


@tool(recovery="read_only")
def report() -> str:
    return "row\n" * 100_000


@tool
def hang() -> str:
    World().record("hang")
    World().pass_gate("hang")
    return "paid at last"


class Obedient(Model):
    name = "obedient"

    def start(self, request, listener):
        future = Future()
        threading.Thread(target=self._answer, args=(request, listener, future), daemon=True).start()
        return future

    def _answer(self, request, listener, future):
        world, asked = World(), [it for it in request.messages if it.role == "user"][-1]
        words = next((it.text for it in asked.parts if isinstance(it, Text)), "").split()
        world.record("prompt", [it.text for it in request.messages if it.role != "tool"])
        number = world.count("prompt")
        calls = [ToolCall(f"c{n}", it, {}) for n, it in enumerate(words) if it in TOOLS]
        calls += [ToolCall("q", "ask_user", {"question": "Which?"})] * ("ask" in words)
        parts = [Text(f"Answer {number}.")]
        if "fail" in words:
            return future.set_exception(ModelRefused("The key sk-secret is wrong."))
        if calls and request.messages[-1].role == "user":
            parts = [Thinking("Let me see."), Text("One moment."), *calls]
        elif "slowly" in words:
            first = f"Try {number} " if "differently" in words else "First half, "
            listener.on_text(first)
            world.record("half")
            world.pass_gate("rest")
            parts = [Text(first + "second half.")]
        if not future.cancelled():
            future.set_result(ModelReply(message=Message("assistant", tuple(parts))))
        return None


support = Agent("support", model=Obedient(), tools=[*map(globals().get, TOOLS), ask_user])
fleet = Fleet([support])
