"""Long chats: summaries, a model that is often down, and calls that `max_tokens` cuts off."""

from contextlib import suppress

from onceward import Agent, History
from onceward.core.conversation.inference import ModelBusy, ModelReply
from onceward.core.conversation.messages import Message, ToolCall
from onceward.testing import Call, ScriptedModel
from tests.chaos.customers import Stopped
from tests.chaos.tools import email

WEIGHT = 2


def _reply(request):
    cut_off = Message("assistant", (ToolCall("cut", email.name, {}),))
    steps = ["They talked.", ModelReply(message=cut_off, finish_reason="length"), Call(email)]
    return [*steps, "All done."][request.step]


def _unreliable(request):
    if request.step == 2:
        raise ModelBusy("502", may_have_run=True)
    return _reply(request)


AGENTS = [
    Agent(
        "long-chat",
        model=ScriptedModel([_unreliable] * 3, name="unreliable"),
        fallback_models=[ScriptedModel([_reply] * 3, name="standby")],
        tools=[email],
        history=History(turns=1, summary=True),
    )
]


def play(turn):
    client, session = turn.client, f"chat-{turn.number}"
    for number in range(3):
        run_id = client.submit(
            "long-chat", "go", key=f"{turn.key}-{number}", session=session
        ).run_id
        with suppress(Stopped):
            run = turn.finish(run_id)
            assert (run.text, run.model) == ("All done.", "scripted:standby"), run
            summaries = [e for e in client.events(run_id) if e.type == "history/summary"]
            assert (run.usage.tool_calls, len(summaries)) == (1, number == 2), run
