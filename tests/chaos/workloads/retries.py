"""Turns that fail between two effects, or are stopped, and are retried until they complete.

Each is then regenerated, as a chat's user would, and forked.
"""

from contextlib import suppress

from onceward import Agent, Limits
from onceward.testing import Call, ScriptedModel
from tests.chaos.customers import Stopped
from tests.chaos.tools import email, refund
from tests.chat.replacing import replace_last

WEIGHT = 1
MAY_FAIL_WITH = ("tool_call_limit",)
AGENTS = [
    Agent(
        "retried",
        model=ScriptedModel([[Call(email), Call(refund)], "All done."]),
        tools=[email, refund],
        limits=Limits(tool_calls=1),
    )
]


def play(turn):
    client, session = turn.client, f"retried-{turn.number}"
    # Under one label, a second effect of either tool counts as a repeat, whatever its key.
    receipt = client.submit(
        "retried", "go", key=turn.key, session=session, metadata={"turn": turn.key}
    )
    while True:
        with suppress(Stopped):
            if turn.finish(receipt.run_id).status == "completed":
                break
        receipt = client.retry(receipt.run_id, key=f"retry-{receipt.run_id}")
    with suppress(Stopped):
        assert (
            turn.finish(replace_last(turn.backend, client.get(receipt.run_id))).text == "All done."
        )
    assert client.fork(session, session=f"{session}-fork", key=f"{turn.key}-fork").turns == 1
    roles = [message.role for message in client.transcript(f"{session}-fork")]
    assert roles[:3] == ["user", "assistant", "tool"] and len(roles) <= 4, roles
