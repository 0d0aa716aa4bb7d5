"""After any odd replies, errors, Stops and changes of provider, the next plain turn completes."""

import itertools
import random

import pytest

from onceward import Agent
from tests.support.provider import ALL_MODELS, Refusal, Reply
from tests.support.waiting import until
from tests.turns.parts import Act

NAMES = [*ALL_MODELS.values(), "anthropic:claude-sonnet-5-5", "openai-chat:mistral-small"]
PNG = b"\x89PNG\r\n\x1a\n...IEND"
ENDED = ("completed", "failed", "cancelled")
CUT = 0
"""The argument of every call that must never run. It is also the tool's default."""
LOST = 70_000
"""The argument of a call whose stream broke. It may run only if its reply is retrieved whole."""


def odd_reply(rng, numbers):
    def act(*id):
        return ("act", {"n": next(numbers)}, *id)

    thinking = rng.choice(["", "Hmm."])
    return rng.choice(
        [
            Reply("On it.", [act()], thinking),
            Reply("", [act(), act()], thinking),
            Reply(" \n", [act("functions.act:0"), act("functions.act:0")], thinking),
            Reply("", [act("x" * 70)], thinking),
            Reply("", [(rng.choice(["multi_tool_use.parallel", "look up", ""]), {}), act()]),
            Reply("", [act(), ("act", "")], thinking, finish="length"),
            Reply("Half a", thinking=thinking, finish="length"),
            Reply(thinking="Hmm.", finish="length"),
            Reply(thinking=thinking),
            Reply("No", [("act", {"n": CUT})], finish="content_filter"),
            Reply("Well", [("act", {"n": LOST})], cut=rng.choice(["reset", "eof", "drop"])),
            Reply("Well", error=Refusal(rng.choice([500, 529]))),
            Reply("Once upon", thinking=thinking, hang=True),
            Refusal(rng.choice([400, 401, 429, 500, 503])),
        ]
    )


def finish(rig, provider, node, run_id):
    """Execute the run through its back-offs, and stop it if its reply hangs."""
    for _ in range(20):
        seen = len(provider.requests)
        work = rig.in_background(node.execute, run_id)
        until(lambda w=work, n=seen: w.done() or any(r.hanging for r in provider.requests[n:]))
        if not work.done():
            rig.stop(run_id)
            rig.do_chores(node)
        work.result(60)
        if (run := rig.client.get(run_id)).status in ENDED:
            return run
        rig.advance(60)
    raise AssertionError(f"The run is still {run.status}.")


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.long) for seed in range(2, 20))]
)
def test_no_turn_breaks_a_later_one_or_hides_an_effect(sqlite_rig, provider, seed):
    rig, rng, numbers = sqlite_rig, random.Random(seed), itertools.count(70_001)
    act = Act(lambda n: PNG if n % 5 == 0 else f"Did {n}.")
    agent = Agent(
        "a",
        model=lambda ctx: ctx.metadata["model"],
        instructions=lambda ctx: ctx.metadata["instructions"],
        tools=[act.tool],
    )
    node = rig.node(agent)

    def turn(text, model, replies):
        provider.script(*replies, *["Fine."] * 4, when=text)
        metadata = {"model": model, "instructions": rng.choice(["Be brief."] * 3 + ["Be kind."])}
        return finish(rig, provider, node, rig.submit(agent, text, session="s", metadata=metadata))

    provider.banned = "BANNED"
    for number, reader in enumerate(rng.sample(NAMES, len(NAMES))):
        for again in range(rng.randint(1, 2)):
            text = f"<odd {number}.{again}>" + rng.choice([""] * 7 + [" BANNED"])
            turn(text, rng.choice(NAMES), [odd_reply(rng, numbers) for _ in range(3)])
            provider._scripts.clear()
        run = turn(f"<plain {number}>", reader, [])
        provider._scripts.clear()
        assert (run.status, run.text) == ("completed", "Fine."), run.error
        assert [n for n in act.calls if str(n).encode() not in provider.requests[-1].raw] == []
        assert [request.fault for request in provider.requests if request.fault] == []
    made = [n for n in act.calls if n != LOST]
    assert made and CUT not in made and len(set(made)) == len(made)
    retrievable = [each for each in provider.stored.values() if str(LOST) in str(each["output"])]
    assert act.calls.count(LOST) <= len(retrievable)
