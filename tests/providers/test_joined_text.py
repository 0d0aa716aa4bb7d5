"""However a stream is split, and whichever of its pieces are joined, the reply is the same."""

import asyncio
import json
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from onceward.adapters.providers.pydantic_models import gathering, taps
from onceward.adapters.providers.pydantic_models.deltas import Joiner
from tests.providers.asking import Heard, ask
from tests.support.provider import Reply
from tests.support.provider_wire import EVENTS, frame

ODD = ["<think>", "</think>", "\n\n", " ", "", "\ud83d", "\ude00", "data: [DONE]\n\n", '"', "\\"]
PIECES = st.lists(st.sampled_from(ODD) | st.text("ab é", max_size=3), min_size=1, max_size=12)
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
    async def as_it_is(chunks):
        async for chunk in chunks:
            yield chunk

    async def split(chunks):
        data, joiner = b"".join([chunk async for chunk in chunks]), Joiner()
        for start, end in pairwise([0, *sorted(int(it * len(data)) for it in cuts), len(data)]):
            yield joiner.join(data[start:end])

    def reply(reading):
        provider.script(Reply(pieces, thinking="Hm.", calls=[("refund", {"order": "7"}, "c1")]))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(taps, "gathered", reading)
            said = ask(model, heard=(heard := Heard()))
        parts = [(it.kind, getattr(it, "text", None)) for it in said.message.parts]
        return (
            parts,
            said.message.calls[0].arguments,
            said.finish_reason,
            said.output_tokens,
            "".join(heard.deltas),
        )

    assert reply(as_it_is) == reply(split) == reply(gathering.gathered)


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
            await asyncio.sleep(0.01)

    async def read():
        reading = gathering.gathered(chunks())
        while b"first" not in await anext(reading):
            pass
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(reading), 0.1)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(read())
