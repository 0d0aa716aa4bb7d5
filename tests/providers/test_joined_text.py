"""However a stream is split, and whichever of its pieces are joined, the reply is the same."""

import asyncio
import json
import re
from contextlib import aclosing
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from onceward.adapters.providers.pydantic_models import connections, gathering, taps
from onceward.adapters.providers.pydantic_models.deltas import Joiner
from onceward.adapters.providers.pydantic_models.streams import Relay
from onceward.adapters.providers.resolving import resolve_model
from tests.providers.asking import Heard, ask
from tests.support.provider import KEY, Reply
from tests.support.provider_wire import EVENTS, frame

ODD = ["<think>", "</think>", "\n\n", " ", "", "\ud83d", "\ude00", "data: [DONE]\n\n", '"', "\\"]
ODD += ["<", "think>", "[INST]", "<|", "\u2060"]
WORDS = st.lists(st.text("ab é", max_size=3), max_size=6)
PIECES = st.lists(st.tuples(WORDS, st.sampled_from(ODD)), min_size=1, max_size=4).map(
    lambda groups: [piece for words, odd in groups for piece in (*words, odd)]
)
quick = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def stream(protocol, pieces):
    content, ending = EVENTS[protocol](Reply(pieces, calls=[("refund", {})]), 1, "m", "")
    return [frame(protocol, event) for event in (*content, *ending)]


@quick
@given(pieces=PIECES, cuts=st.lists(st.floats(0, 1), max_size=8))
def test_any_split_gives_the_same_reply(provider, model, pieces, cuts):
    async def as_it_is(chunks, _):
        async for chunk in chunks:
            yield chunk

    async def split(chunks, _):
        data, joiner = b"".join([chunk async for chunk in chunks]), Joiner()
        for start, end in pairwise([0, *sorted(int(it * len(data)) for it in cuts), len(data)]):
            yield joiner.join(data[start:end])

    async def in_ticks(chunks, ahead):
        """Event by event, and also cut anywhere, with time for a tick after each."""

        async def slowly():
            data = b"".join([chunk async for chunk in chunks])
            ends = [found.end() for found in re.finditer(b"\n\n", data)]
            for start, end in pairwise(
                sorted({0, *ends, *(int(it * len(data)) for it in cuts[:1])})
            ):
                yield data[start:end]
                if end % 3:  # Otherwise the next piece came in the same read.
                    await connections.before_read.get()()

        async with aclosing(gathering.gathered(slowly(), ahead)) as reading:
            async for data in reading:
                yield data

    def reply(reading):
        provider.script(Reply(pieces, thinking="Hm.", calls=[("refund", {"order": "7"}, "c1")]))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(taps, "gathered", reading)
            patch.setattr(gathering, "TICK_SECONDS", 0.001)
            said = ask(model, heard=(heard := Heard()))
        parts = [(it.kind, getattr(it, "text", None)) for it in said.message.parts]
        return (
            parts,
            said.message.calls[0].arguments,
            said.finish_reason,
            said.output_tokens,
            "".join(heard.deltas),
        )

    assert reply(as_it_is) == reply(split) == reply(gathering.gathered) == reply(in_ticks)


@pytest.mark.parametrize("protocol", ["chat", "responses", "anthropic"])
def test_adjacent_text_becomes_one_event(protocol):
    events = stream(protocol, ["one ", "two ", "three"])
    joined = Joiner().join(b"".join(events))
    assert (joined.count(b"data: "), b'"one two three"' in joined) == (len(events) - 2, True)


@pytest.mark.parametrize("more", [{"logprobs": {"content": [1]}}, {"finish_reason": "stop"}])
def test_an_event_that_says_more_than_text_is_left_alone(more):
    data = b"data: %b\n\n" % json.dumps({"choices": [{"delta": {"content": "a"}, **more}]}).encode()
    assert Joiner().join(data * 2) == data * 2


def test_the_first_text_does_not_wait_for_a_tick_and_later_text_does(monkeypatch):
    monkeypatch.setattr(gathering, "TICK_SECONDS", 1e9)

    async def chunks():
        for event in stream("chat", ["first ", "second "]):
            yield event
            await connections.before_read.get()()

    async def read():
        reading = gathering.gathered(chunks())
        while b"first" not in await anext(reading):
            pass
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(reading), 0.1)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(read())


@pytest.mark.parametrize("model_class", [OpenAIChatModel, type("Own", (OpenAIChatModel,), {})])
def test_plain_text_goes_ahead_of_the_sdk_but_thinking_and_a_subclass_s_does_not(
    provider, monkeypatch, model_class
):
    async def word_by_word(chunks):
        for event in b"".join([chunk async for chunk in chunks]).split(b"\n\n")[:-1]:
            yield event + b"\n\n"
            await connections.before_read.get()()

    monkeypatch.setattr(taps, "gathered", lambda it, to: gathering.gathered(word_by_word(it), to))
    ahead, say_ahead = [], Relay.say_ahead
    monkeypatch.setattr(
        Relay, "say_ahead", lambda it, text: (ahead.append(text), say_ahead(it, text))
    )
    provider.script(Reply(["<think>", *["hm "] * 12, "</think>", *["yes "] * 12]))
    served = OpenAIProvider(base_url=provider.env["OPENAI_BASE_URL"], api_key=KEY)
    said = ask(resolve_model(model_class("gpt-4o", provider=served)), heard=(heard := Heard()))
    assert said.message.text == "".join(heard.deltas) == "yes " * 12
    assert set("".join(ahead).split()) == ({"yes"} if model_class is OpenAIChatModel else set())
