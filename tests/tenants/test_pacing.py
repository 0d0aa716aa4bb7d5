"""A fleet that a provider refuses slows itself down."""

import pytest

from onceward import Agent
from onceward.core.engine.pacing import Pace
from tests.support.provider import MODELS, Provider, Refusal
from tests.tenants.parts import called


@pytest.mark.parametrize("headers", [{"Retry-After": "30"}, {}])
def test_after_a_429_a_few_runs_probe_and_the_rest_follow(any_rig, monkeypatch, headers):
    monkeypatch.setattr("onceward.core.engine.pacing._GROWTH", 1.001)  # However slow the test is.
    monkeypatch.setattr("onceward.adapters.providers.resolving._named", {})
    with Provider() as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        rig, agent = any_rig, Agent("a", model=MODELS["chat"])
        node = rig.node(agent)
        provider.script(Refusal(429, headers=headers), *["done"] * 8)
        node.execute(first := rig.submit(agent))
        rig.advance(31 if headers else 1)
        node.runtime.cooldowns.clear()
        monkeypatch.setattr("onceward.core.engine.gates.Check.window", 20.0)
        ids = [first, *(rig.submit(agent) for _ in range(7))]
        assert [node.execute(it) for it in ids] == ["completed"] * 3 + ["waiting"] * 5
        assert rig.client.get(ids[3]).waits[0].data["gate"] == MODELS["chat"]
        assert [(it.kind, it.waiting) for it in rig.client.tenants.queues()] == [("pace", 5)]
        assert called(rig, ids, after=100) == ids[3:]
        assert [node.execute(it) for it in ids[3:]] == ["completed"] * 5
        assert len(provider.requests) == 9


@pytest.mark.parametrize("allowed", [2, 20, 500])
def test_the_pace_settles_near_what_a_provider_takes(allowed):
    """A second at a time, with an endless backlog."""
    pace, since, taken, refused = Pace(), 0, 0, 0
    for _ in range(600):
        sent = min(pace.limit(since), allowed + 1)
        taken, since = taken + min(sent, allowed), since + 1
        if sent > allowed:
            pace, since, refused = pace.after_refusal(sent), -1, refused + 1
    assert taken > 0.9 * 600 * allowed
    assert refused < 0.05 * taken
