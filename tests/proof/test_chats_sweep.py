"""Every crash point of a long chat: a summary, an overflow, a fallback and a cut-off call."""

import pytest

from onceward import Agent, History
from onceward.core.conversation.inference import ContextOverflow, ModelBusy
from onceward.testing import Call, ScriptedModel
from tests.proof.shop import Shop
from tests.proof.sweep import sweep
from tests.turns.chats import reply, sent

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]

EARLIER = [
    {"role": role, "parts": [{"kind": "text", "text": f"{n} " + "x" * 400}]}
    for n in range(7)
    for role in ("user", "assistant")
]


def test_a_turn_that_sums_up_overflows_and_falls_back_makes_its_effect_once(database_url):
    shop = Shop()
    pay = shop.tool("reconciled", "pay")

    def first(request):
        if request.step == 0:
            return "They talked."
        raise ContextOverflow("too long") if len(sent(request)) > 4000 else ModelBusy("503")

    second = ScriptedModel([reply(("pay", {}), finish="length"), Call(pay), "done"], name="second")
    agent = Agent(
        "a",
        model=ScriptedModel([first] * 3),
        fallback_models=[second],
        tools=[pay],
        history=History(turns=6, summary=True),
    )

    def scenario(harness):
        harness.client.import_messages("s", EARLIER, key="earlier")
        run = harness.run("a", "go", session="s")
        assert (run.text, run.model, run.usage.tool_calls) == ("done", second.name, 1)
        events = [event.data for event in harness.client.events(run.id)]
        assert [data.type for data in events].count("history/summary") == 1
        assert "shorten" in [getattr(data, "remedy", None) for data in events]

    sweep([agent], scenario, database_url, effects=shop.effects(pay))
