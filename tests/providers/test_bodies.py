"""OpenAI's SDK sends the same bytes, whether or not it walks through the history."""

import pytest
from openai import omit
from pydantic_ai import models

from onceward.adapters.providers.pydantic_models import bodies
from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.messages import File, Message, Text
from tests.providers.asking import ask, results
from tests.support.provider import MODELS, Reply


@pytest.mark.parametrize("settings", [{}, {"extra_body": {"tools": [], "user": "u"}}])
@pytest.mark.parametrize("protocol", ["chat", "responses"])
def test_the_body_is_the_same(provider, monkeypatch, protocol, settings):
    ours, stock = map(resolve_model, (MODELS[protocol], models.infer_model(MODELS[protocol])))
    provider.script(Reply("Wait.", thinking="Hm.", calls=[("refund", {"order": "é"})]), "a", "b")
    asked = Message("user", (Text("Look"), File("a", "image/png", "a.png")))
    options = {"read_file": lambda _: b"\x89PNG", "settings": settings}
    reply = ask(ours, asked, read_file=options["read_file"]).message
    moved, move = [], bodies._moved
    monkeypatch.setattr(bodies, "_moved", lambda it: moved.append(move(it)) or moved[-1])
    for model in (ours, stock):
        ask(model, asked, reply, results(reply), **options)
    assert provider.requests[1].raw == provider.requests[2].raw
    assert [it.get("messages", it.get("input")) for it in moved] == [[]]


def test_what_is_not_plain_is_left_to_the_sdk():
    messages = [{"role": "user", "name": omit}]
    assert bodies._moved({"messages": messages}) == {"messages": messages, "extra_body": {}}
