"""Spend, queues and the backlog, wherever an operator looks."""

import asyncio

import pytest

from onceward import AsyncClient, Budget, InvalidCommand, Rate
from onceward.workers.monitoring.exporter import FleetMetrics
from tests.console.visiting import visit
from tests.tenants.parts import costing, owner, run_as
from tests.turns.parts import agent_of

TENANT = "<b>ann</b>"


@pytest.fixture
def rig(any_rig):
    gates = [Rate("model", 1, per=600, key=owner), Budget("monthly", usd=5, key=owner)]
    agent = agent_of(costing("1.25"), gates=gates)
    for _ in range(3):
        run_as(any_rig, TENANT, agent)
    any_rig.submit(agent, priority="low")
    return any_rig


def test_the_commands(rig, cli):
    (spent,), (queue,) = (cli("tenants", it, "--json").json for it in ("spend", "queues"))
    assert (spent["key"], spent["usd"], queue["waiting"]) == (TENANT, "1.25", 2)
    assert "1.2500" in cli("tenants", "spend", "monthly", TENANT).out
    assert cli("tenants", "queues", "model", "bob").out == "Nothing waits at a gate.\n"
    assert cli("tenants", "spend", "--since", "May").status == 2
    assert cli("submit", "a", "go", "--priority", "HIGH").status == 0
    lines = cli("tenants", "backlog").out.splitlines()[1:]
    assert [line.split()[:2] for line in lines] == [["high", "1"], ["normal", "0"], ["low", "1"]]
    waiting = rig.client.for_owner(TENANT).runs(status="waiting")[0]
    assert "Rate 'model'" in cli("show", waiting.id).out


def test_the_console(rig):
    site = visit(rig.backend)
    page = site.get("/tenants").text
    assert (page.count("&lt;b&gt;ann"), "1.2500" in page, TENANT in page) == (2, True, False)
    assert "1.2500" not in site.get("/tenants?key=bob&earlier=true").text


def test_the_metrics_have_no_tenant_as_a_label(rig):
    families = FleetMetrics(rig.backend.database).collect()
    found = {(it.name, *it.labels.values()): it.value for each in families for it in each.samples}
    assert found["onceward_gate_waiting", "model", "rate"] == 2
    assert found["onceward_budget_spent_usd", "monthly"] == 1.25
    assert found["onceward_priority_backlog_runs", "low"] == 1
    assert "ann" not in str(found)


def test_the_async_client(rig):
    async def read():
        urls = {"database_url": rig.settings.database_url, "broker_url": rig.settings.broker_url}
        async with AsyncClient("staff", **urls) as client:
            with pytest.raises(InvalidCommand, match="its key must be text"):
                await client.tenants.spend(key=1.5)
            return await client.tenants.spend(), await client.tenants.queues()

    assert asyncio.run(read()) == (rig.client.tenants.spend(), rig.client.tenants.queues())


def test_on_event_is_told_whose_run_it_is(sqlite_rig):
    rig, heard = sqlite_rig, []
    node = rig.node(agent_of("done"), on_event=heard.append)
    node.execute(rig.submit("a", session="chat", metadata={"tenant": 7}))
    rig.do_chores(node)
    told = [(it.type, it.owner, it.session, it.metadata) for it in heard]
    assert told == [("turn/end", "alice", "chat", {"tenant": 7})]
