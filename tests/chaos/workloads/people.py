"""A question, and a job whose webhook may come early, twice, after a crash or after a Stop."""

import random
import threading
import time
from contextlib import suppress
from functools import cache

from onceward import Agent, Client, Context, Pending, Unavailable, ask_user, tool
from onceward.testing import Call, ScriptedModel
from tests.chaos.outside import TOOL_SECONDS
from tests.chaos.tools import act, find

WEIGHT = 5


@cache
def _client():
    return Client("webhook")


def _call_back(owner, effect_key):
    """From the worker's process, so a kill loses it, and the reconciler must step in."""
    for _ in range(2):
        time.sleep(random.uniform(0, 0.3))
        with suppress(Unavailable):
            _client().for_owner(owner).complete(effect_key, "done", key=f"hook-{effect_key}")


@tool(timeout=TOOL_SECONDS)
def payout(ctx: Context) -> Pending:
    act(ctx, "payout")
    threading.Thread(target=_call_back, args=(ctx.owner, ctx.effect_key), daemon=True).start()
    ctx.progress("Sent")
    time.sleep(random.uniform(0, 0.15))
    return Pending(timeout=2)


payout.reconciler(find)

ACTING = [payout]
_ASKING = Call(ask_user, question="Sure?", expires_in=0.3)
AGENTS = [
    Agent("payer", model=ScriptedModel([_ASKING, Call(payout), "done"]), tools=[ask_user, payout])
]


def play(turn):
    run = turn.finish(turn.client.submit("payer", "go", key=turn.key).run_id)
    assert run.text == "done", run
