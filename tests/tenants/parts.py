"""What the tests of gates share."""

from decimal import Decimal

from onceward import Message, Text
from onceward.core.conversation.inference import ModelReply
from onceward.workers.gate_sweep import GateSweep
from tests.support.cluster import key


def owner(ctx):
    return ctx.owner


def costing(usd="0.01", tokens=100, text="done"):
    said = Message("assistant", (Text(text),))
    cost = usd and Decimal(usd)
    return lambda _: ModelReply(message=said, input_tokens=tokens, output_tokens=0, cost=cost)


def called(rig, run_ids, *, after=0):
    """Those whose turn has come, once so much time has passed."""
    if after:
        rig.advance(after)
    GateSweep(rig.node().runtime).sweep()
    return [it for it in run_ids if not (run := rig.client.get(it)).waits and not run.ended]


def run_as(rig, name, agent, *others, **options):
    client = rig.client.for_owner(name)
    run_id = client.submit(agent.name, "go", key=key(), **options).run_id
    rig.node(agent, *others).execute(run_id)
    return client.get(run_id)
