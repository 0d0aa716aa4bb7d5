from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from onceward import Agent, Budget
from onceward.core.engine.periods import period_at
from onceward.service.cleanup.retention import Collector
from onceward.testing import Call, Harness, ScriptedModel
from tests.tenants.parts import costing, owner, run_as
from tests.turns.parts import LEASE, Act, acting, agent_of

DAY = 86400
LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize("cap", [{"usd": 0.02}, {"tokens": 200}])
def test_a_tenant_is_refused_once_its_period_is_spent(any_rig, cap):
    rig, agent = any_rig, agent_of(costing(), gates=[Budget("monthly", **cap, key=owner)])
    *_, refused = runs = [rig.run(agent) for _ in range(3)]
    assert [run.status for run in runs] == ["completed", "completed", "failed"]
    assert (refused.error.code, len(agent.model.requests)) == ("budget_exhausted", 2)
    assert "'monthly' of 'alice'" in refused.error.message
    assert run_as(rig, "bob", agent).status == "completed"
    spent = [(it.key, it.usd, it.tokens, it.exhausted) for it in rig.client.tenants.spend()]
    assert spent == [("alice", Decimal("0.02"), 200, True), ("bob", Decimal("0.01"), 100, False)]
    rig.advance(32 * DAY)
    assert rig.run(agent).status == "completed"
    periods = rig.client.tenants.spend("monthly", "alice", since=LONG_AGO)
    assert [it.requests for it in periods] == [1, 2]


def test_spend_outlasts_erasure_and_retention(any_rig):
    rig, agent = any_rig, agent_of(costing(), gates=[Budget("yearly", usd=0.01, per="year")])
    rig.run(agent)
    rig.client.erase_owner()
    Collector(rig.backend, timedelta(seconds=1)).collect()
    assert rig.run(agent).error.code == "budget_exhausted"


@pytest.mark.parametrize("has_it_too", [False, True])
def test_a_childs_requests_count_once_against_its_ancestors_budget(has_it_too):
    gates = [Budget("cap", tokens=150, key=owner)]
    leaf = Agent("leaf", model=ScriptedModel([costing()]), gates=gates if has_it_too else [])
    middle = ScriptedModel([Call("leaf", task="go"), costing()])
    middle = Agent("middle", model=middle, tools=[leaf.as_delegate()])
    lead = agent_of(Call("middle", task="go"), "done", tools=[middle.as_delegate()], gates=gates)
    with Harness(lead) as harness:
        assert harness.run(lead, "go", priority="low").error.code == "budget_exhausted"
        assert [it.tokens for it in harness.client.tenants.spend()] == [200]
        assert [run.priority for run in harness.client.runs()] == ["low"] * 3


def test_a_tools_budget_keeps_its_calls_from_being_made(sqlite_rig):
    budget = Budget("cap", tokens=100)
    sqlite_rig.run(agent_of(costing(), gates=[budget]))
    act = Act(gates=[budget])
    assert (sqlite_rig.run(acting(act)).error.code, act.calls) == ("budget_exhausted", [])


@pytest.mark.parametrize("point", ["before commit end", "after commit end"])
def test_a_reply_is_counted_in_the_commit_that_records_it(any_rig, point):
    rig, agent = any_rig, agent_of(costing(), gates=[Budget("cap", usd=5)])
    rig.resume(agent, rig.crash(agent, point), after=LEASE)
    assert [it.requests for it in rig.client.tenants.spend()] == [1]


def test_a_reply_of_unknown_price_is_shown_as_such(sqlite_rig):
    sqlite_rig.run(agent_of(costing(usd=None), gates=[Budget("cap", usd=5)]))
    assert [(it.usd, it.unpriced_requests) for it in sqlite_rig.client.tenants.spend()] == [(0, 1)]


@pytest.mark.parametrize(
    ("per", "start", "end"),
    [
        ("hour", "2027-12-31T23:00", "2028-01-01"),
        ("week", "2027-12-27", "2028-01-03"),
        ("month", "2027-12-01", "2028-01-01"),
        ("year", "2027-01-01", "2028-01-01"),
    ],
)
def test_periods_follow_the_calendar_in_utc(per, start, end):
    found = period_at(datetime.fromisoformat("2028-01-01T00:30+01:00"), per)
    assert found == tuple(datetime.fromisoformat(it).replace(tzinfo=UTC) for it in (start, end))
