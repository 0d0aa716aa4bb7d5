"""Every crash point of a workflow, a timer and a schedule's slot."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from onceward import workflow
from tests.proof.shop import Shop, agent_calling
from tests.proof.sweep import sweep

pytestmark = pytest.mark.timeout(600)


@pytest.mark.first_on("sqlite")
def test_no_crash_repeats_a_workflows_call(database_url):
    shop = Shop()
    charge = shop.tool("reconciled")

    @workflow
    def order(flow, number: str):
        flow.step(len, number)
        flow.call(charge)
        flow.event("shipped", timeout=86400)

    report = sweep(order, {"number": "7"}, database_url, effects=shop.effects(charge))
    assert any("built-in flow:event" in fault for fault in report.faults)


@pytest.mark.long
@pytest.mark.parametrize("stop", [False, True])
def test_no_crash_or_stop_loses_an_event_a_child_or_the_next_run(any_database_url, stop):
    shop = Shop()
    charge, mail = shop.tool("unreconciled"), shop.tool("reconciled", "mail")
    support = agent_calling(mail)

    @workflow
    async def order(flow, rounds: int = 1):
        if not rounds:
            return await flow.event("shipped")
        await asyncio.gather(flow.call(charge), flow.sleep(60), flow.child(support, "Write"))
        return flow.continue_as_new(rounds=0)

    def scenario(harness):
        flows = harness.client.workflows
        run_id = flows.start("order", key="a").run_id
        flows.send(run_id, "shipped", 5, key="b")
        harness.settle()
        assert (flows.latest(run_id).output, len(harness.client.runs())) == (5, 3)

    effects = shop.effects(charge, mail)
    sweep([order, support], scenario, any_database_url, holds=True, stop=stop, effects=effects)


@pytest.mark.long
def test_no_crash_starts_a_timer_or_a_slot_twice_or_never(database_url):
    def scenario(harness):
        client, tomorrow = harness.client, datetime.now(UTC) + timedelta(days=1)
        client.submit("shop", "later", at=tomorrow, key="a")
        client.schedules.put("daily", f"0 {tomorrow.hour} * * *", agent="shop", text="go", key="b")
        harness.advance(timedelta(hours=25))
        assert [run.status for run in client.runs()] == ["completed"] * 2

    report = sweep(agent_calling(), scenario, database_url)
    assert all(
        any(f"commit {it}" in fault for fault in report.faults) for it in ("timers", "slots")
    )
