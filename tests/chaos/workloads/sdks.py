"""Two turns of a chat through each real SDK, against a server that refuses what theirs would."""

import random

from onceward import Agent
from tests.chaos.tools import email, refund
from tests.support.provider import Refusal, Reply

WEIGHT = 4
ANSWER = "It is all done, and you will hear from us."
_MODELS = ("openai-chat:gpt-4o", "openai:gpt-4o", "anthropic:claude-sonnet-4-6")
AGENTS = [Agent(f"sdk-{n}", model=it, tools=[email, refund]) for n, it in enumerate(_MODELS)]


def reply_to(request):
    """Some requests are turned away, and some streams break off."""
    kinds = [kind for kind, _ in request.transcript]
    has_results = "result" in kinds[len(kinds) - kinds[::-1].index("user") :]
    if (luck := random.random()) < 0.02:
        return Refusal(503, "Overloaded")
    calls = [] if has_results else [("email", {}), ("refund", {})]
    return Reply(ANSWER if has_results else "", calls, cut="reset" if luck < 0.03 else None)


def play(turn):
    agent, session = turn.chance.choice(AGENTS).name, f"sdk-{turn.number}"
    for key in (f"{turn.key}-a", f"{turn.key}-b"):
        receipt = turn.client.submit(agent, "go", key=key, session=session, metadata={"turn": key})
        run = turn.finish(receipt.run_id)
        assert (run.text, run.usage.tool_calls) == (ANSWER, 2), run
