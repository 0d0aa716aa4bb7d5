"""How much of a long chat a provider's prompt cache could serve."""

import os
from collections.abc import Iterator
from itertools import pairwise
from random import Random
from typing import Any
from unittest.mock import patch

from pydantic_core import to_json

from benchmarks.results import Row
from onceward import Agent, History, tool
from onceward.testing import Harness
from tests.support.provider import MODELS, Provider, Reply

TURNS = 200
TARGET = 0.8


@tool(recovery="idempotent")
def note(order: int) -> str:
    """Add a note to an order."""
    return f"Noted on order {order}. " + "detail " * 40


def caching(_servers: object = None, _rounds: int = 1) -> Iterator[Row]:
    """It counts bytes, so one round is enough."""
    for label, history in (("", History()), (", with summaries", History(summary=True))):
        prompts = [_prompt(body) for body in _chat(history)]
        repeated = sum(len(os.path.commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
        share = repeated / sum(map(len, prompts))
        yield Row(
            f"Bytes that repeat the start of the request before, in {TURNS} turns{label}",
            f"{share:.1%} of {sum(map(len, prompts)) / 1e6:.1f} MB in {len(prompts)} requests",
            f"at least {TARGET:.0%}",
            share >= TARGET,
        )


def _chat(history: History) -> list[dict[str, Any]]:
    """The bodies that the server received from the real SDK. Every fourth turn calls a tool."""
    chance = Random(0)

    def words(least: int, most: int) -> str:
        return " ".join(f"w{chance.randrange(9999)}" for _ in range(chance.randint(least, most)))

    def answer(request: Any) -> Reply:
        if request.prompt.startswith("Note") and request.transcript[-1][0] == "user":
            return Reply(calls=[("note", {"order": chance.randrange(9999)})])
        return Reply([words(30, 200)])

    agent = Agent(
        "a", model=MODELS["chat"], instructions=words(200, 200), tools=[note], history=history
    )
    with (
        Provider() as provider,
        patch.dict(os.environ, provider.env),
        patch.dict("onceward.adapters.providers.resolving._named", clear=True),
        Harness(agent) as harness,
    ):
        provider.script(*[answer] * 2 * TURNS)
        for turn in range(TURNS):
            run = harness.run(agent, f"{'Say' if turn % 4 else 'Note'} {words(5, 60)}", session="s")
            assert run.status == "completed", run.error
        return [request.body for request in provider.requests]


def _prompt(body: dict[str, Any]) -> bytes:
    """In the order in which a provider reads it, whatever that of the JSON's keys."""
    return to_json(body.get("tools")) + b"".join(map(to_json, body["messages"]))
