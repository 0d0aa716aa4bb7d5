"""Ordinary turns: every recovery policy, approvals, parallel calls, spills and shared sessions."""

from onceward import Agent
from onceward.testing import Call, ScriptedModel
from tests.chaos.tools import REPORT, email, export, look, refund, ship, wire

WEIGHT = 80


def _agent(name, *steps, **options):
    model = ScriptedModel([*([Call(each) for each in step] for step in steps), "All done."])
    return Agent(name, model=model, tools=[each for step in steps for each in step], **options)


_SHARES = {
    _agent("support", [look], [email]): 6,
    _agent("billing", [refund], [email]): 5,
    _agent("warehouse", [ship]): 4,
    _agent("fanout", [email, refund, ship], parallel_tools=True): 2,
    _agent("treasury", [wire]): 2,
    _agent("reports", [export]): 1,
}
AGENTS = list(_SHARES)


def play(turn):
    (agent,) = turn.chance.choices(AGENTS, list(_SHARES.values()))
    options = {"key": turn.key, "session": f"s{turn.number // 2}", "metadata": {"turn": turn.key}}
    receipt = turn.client.submit(agent.name, "go", **options)
    if turn.chance.random() < 0.1:
        assert turn.client.submit(agent.name, "go", **options) == receipt
    run = turn.finish(receipt.run_id)
    assert (run.text, run.usage.tool_calls) == ("All done.", len(agent.tools)), run
    if agent.name == "reports":
        assert turn.client.read_artifact(run.artifacts[0].id) == REPORT.encode()
