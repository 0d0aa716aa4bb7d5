"""Fleets far larger than the examples, past what SQLite and PostgreSQL take in one statement."""

from uuid import uuid4

import pytest
import sqlalchemy as sa

from onceward import Agent, tool
from onceward.models.engine import fairness, sweeps, workers
from onceward.models.reads import fleet_counts, versions
from onceward.models.tables.engine import RUNS
from onceward.testing import Call, ScriptedModel
from tests.turns.parts import LEASE, Act, acting

pytestmark = pytest.mark.first_on("postgresql")

PAST_EVERY_LIMIT = 70_000
"""PostgreSQL takes 65,535 parameters, and SQLite by default 32,766 and 500 compound selects."""


def test_the_sweeper_finds_the_work_of_any_number_of_agents(rig):
    agents = ["a", *(f"agent-{n}" for n in range(PAST_EVERY_LIMIT))]
    rig.crash(acting(Act()), "after dispatch act")
    for agent in (agents[1], agents[-1], "served-elsewhere"):
        rig.submit(agent)
    survey = sweeps.Survey(agents)
    assert rig.backend.read(survey).queued == set()
    rig.advance(LEASE)
    due = rig.backend.read(survey)
    assert (due.resuming, due.queued) == ({"a"}, {agents[1], agents[-1]})


def test_hundreds_of_workers_with_thousands_of_agents_are_listed(rig):
    agents = [f"agent-{n}" for n in range(2000)]

    def announce(tx):
        for n in range(300):
            presence = {"agents": agents, "slots": 5000, "busy": 0, "state": "serving"}
            workers.announce(tx, workers.Presence(name=f"worker-{n}", **presence), 600)

    rig.backend.commit("test", announce)
    assert len(rig.backend.read(workers.list_workers)) == 300
    assert rig.backend.read(workers.served_agents) == sorted(agents)
    assert rig.run(acting(Act())).status == "completed"


def test_one_heartbeat_renews_the_leases_of_thousands_of_slots(rig):
    run_id = rig.crash(acting(Act()), "after dispatch act")
    ((token, before),) = rig.rows(sa.select(RUNS.c.claim, RUNS.c.lease_until))
    claims = {str(uuid4()): uuid4().hex for _ in range(5000)} | {run_id: token}
    rig.backend.commit("test", lambda tx: workers.renew(tx, claims, 600))
    assert rig.rows(sa.select(RUNS.c.lease_until))[0][0] > before


def test_any_number_of_runs_can_be_watched_counted_and_unparked(rig):
    run_id = rig.submit("a")
    ids = [run_id, *(str(uuid4()) for _ in range(PAST_EVERY_LIMIT))]
    assert list(rig.backend.read(lambda tx: versions.of_runs(tx, ids))) == [run_id]
    rig.backend.commit("test", lambda tx: fairness.park(tx, "alice"))
    assert rig.backend.read(fleet_counts.take).parked == {"a": 1}
    rig.backend.commit("test", lambda tx: fairness.unpark(tx, "alice", 10**12))
    assert rig.backend.read(fleet_counts.take).parked == {}


def test_an_agent_may_have_a_thousand_tools(rig):
    def numbered(n):
        return tool(name=f"tool_{n}")(lambda: n)

    model = ScriptedModel([Call("tool_999"), "done"])
    run = rig.run(Agent("a", model=model, tools=[numbered(n) for n in range(1000)]))
    assert (run.status, rig.data(run.id, "tool/result")[0].content) == ("completed", "999")
