"""Every crash point of a plan."""

import pytest

from onceward import Agent, Grant
from onceward.testing import Call, ScriptedModel
from tests.proof.shop import Shop
from tests.proof.sweep import sweep

pytestmark = [pytest.mark.long, pytest.mark.timeout(600)]


def planning(edit):
    build = [Call(edit), Call("report_step", step=1, status="done")]
    propose = Call("propose_plan", title="Tidy up", steps=["Edit"])
    return [
        Agent("planner", model=ScriptedModel([propose]), planning=True),
        Agent("builder", model=ScriptedModel([build, "done"]), tools=[edit]),
    ]


def settled(harness):
    """The plan, once nothing is left to run. Its state must agree with its runs."""
    harness.settle()
    plan = harness.client.plans.get("planner", session="s")
    assert plan.execution is None or not plan.execution.live
    return plan


def history(harness):
    return " ".join(plan.action for plan in harness.client.plans.history("planner", session="s"))


def test_a_plan_is_proposed_approved_and_completed_once(database_url):
    shop = Shop()
    edit, grant = shop.tool("reconciled", "edit"), Grant(agent="builder", tools=["edit"])

    def scenario(harness):
        harness.run("planner", "go", session="s")
        harness.client.plans.approve(settled(harness).proposal.id, revision=1, key="a", grant=grant)
        assert settled(harness).execution.status == "completed"
        assert history(harness) == "propose approve accept report settle"

    report = sweep(planning(edit), scenario, database_url, effects=shop.effects(edit))
    for commit in ("built-in propose_plan", "plan.approve", "accept plan", "built-in report_step"):
        assert any(f"reply after commit {commit}" in fault for fault in report.faults)


def test_a_plan_is_interrupted_resumed_and_cancelled_once(database_url):
    def scenario(harness):
        plans, grant = harness.client.plans, Grant(agent="builder")
        plan = plans.propose("planner", "Tidy up", ["Edit"], session="s", revision=0, key="a")
        plan = plans.approve(plan.proposal.id, revision=1, key="b", grant=grant)
        plans.interrupt(plan.execution.id, revision=2, key="c")
        plans.resume(settled(harness).execution.id, revision=4, key="d", grant=grant)
        plans.cancel(plan.execution.id, revision=5, key="e")
        assert settled(harness).execution.status == "cancelled"
        assert history(harness) == "propose approve interrupt settle resume cancel settle"

    sweep(planning(Shop().tool("reconciled", "edit")), scenario, database_url)


def test_a_stop_at_any_point_leaves_the_execution_settled(database_url):
    shop, endings = Shop(), []
    edit, grant = shop.tool("reconciled", "edit"), Grant(agent="builder", tools=["edit"])

    def scenario(harness):
        plans = harness.client.plans
        plan = plans.propose("planner", "Tidy up", ["Edit"], session="s", revision=0, key="a")
        plans.approve(plan.proposal.id, revision=1, key="b", grant=grant)
        harness.settle()
        # Kept for later: after a Stop, the sweep ignores what a scenario raises.
        endings.append(plans.get("planner", session="s").execution.status)

    report = sweep(planning(edit), scenario, database_url, effects=shop.effects(edit), stop=True)
    assert set(endings) == {"completed", "interrupted"}
    assert len(endings) > len(report.faults)
