"""Every crash point of a turn, on both databases."""

import pytest

from onceward import Fleet
from onceward.core.limits import INLINE_RESULT_BYTES
from onceward.models.engine import artifacts
from onceward.testing import crash_test
from tests.proof.blind import retry_blindly
from tests.proof.shop import POLICIES, Shop, agent_calling
from tests.proof.sweep import sweep


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def url(module_database_url):
    return module_database_url


@pytest.mark.parametrize(
    "stop",
    [
        pytest.param(False, id="no stop", marks=pytest.mark.first_on("postgresql")),
        pytest.param(True, id="stop", marks=pytest.mark.first_on("sqlite")),
    ],
)
@pytest.mark.parametrize("policy", POLICIES)
def test_a_call_takes_effect_once_whatever_the_fault(shop, url, policy, stop):
    charge = shop.tool(policy)
    holds = policy == "unreconciled" or (policy == "idempotent" and stop)
    agent, effects = agent_calling(charge), shop.effects(charge)
    report = sweep(agent, "go", url, effects=effects, stop=stop, holds=holds)
    assert bool(report.findings) == holds
    assert max(shop.books.values(), default=1) == 1
    tried = "\n".join(report.faults)
    for point in ("before commit turn", "after dispatch charge", "reply after commit end"):
        assert stop or point in tried


@pytest.mark.parametrize(
    ("policy", "first"),
    [("reconciled", "before dispatch charge"), ("unreconciled", "after dispatch charge")],
)
@pytest.mark.long
def test_a_second_fault_in_the_recovery_is_survived(shop, url, policy, first):
    charge, holds = shop.tool(policy), policy == "unreconciled"
    agent, effects = agent_calling(charge), shop.effects(charge)
    report = sweep(agent, "go", url, effects=effects, after=first, holds=holds)
    assert any("commit resolve" in fault for fault in report.faults) == holds


@pytest.mark.first_on("sqlite")
def test_a_spill_stays_readable_and_reaches_the_store(shop, url):
    text = "é" * INLINE_RESULT_BYTES
    export = shop.tool("reconciled", "export", text)

    def scenario(harness):
        (artifact,) = harness.run("shop", "go").artifacts
        assert harness.client.read_artifact(artifact.id) == text.encode()
        assert harness._backend.read(lambda tx: artifacts.find(tx, artifact.id)).location

    report = sweep(agent_calling(export), scenario, url, effects=shop.effects(export))
    assert "the worker dies after store write" in report.faults


@pytest.mark.first_on("sqlite")
def test_each_call_gets_its_own_approval_or_denial(shop, url):
    tools = [shop.tool("reconciled", name, approval=True) for name in ("allowed", "denied")]

    def scenario(harness):
        run = harness.run("shop", "go")
        harness.client.approve(run.id, run.waits[0].id, key="yes")
        harness.client.deny(run.id, run.waits[1].id, key="no")
        assert harness.client.wait(run.id, timeout=60).status == "completed"

    sweep(agent_calling(*tools), scenario, url, effects=shop.effects(*tools))
    assert {name for name, _ in shop.books} == {"allowed"}


@pytest.mark.long
def test_a_stop_at_any_point_of_an_approval_cancels_the_run(shop, url):
    charge = shop.tool("reconciled", approval=True)
    sweep(agent_calling(charge), "go", url, effects=shop.effects(charge), stop=True)


@pytest.mark.parametrize("stop", [False, True], ids=["no stop", "stop"])
@pytest.mark.long
def test_parallel_calls_each_take_effect_once(shop, url, stop):
    tools = [shop.tool("reconciled", "first"), shop.tool("idempotent", "second")]
    agent = agent_calling(*tools, parallel_tools=True)
    sweep(agent, "go", url, effects=shop.effects(*tools), stop=stop, holds=stop)


@pytest.mark.long
def test_on_event_hears_of_the_ending_and_the_session_goes_on(shop, url):
    heard = []
    fleet = Fleet([agent_calling(name="chat")], on_event=heard.append)

    def scenario(harness):
        first = harness.client.submit("chat", "one", session="s", key="1")
        second = harness.run("chat", "two", session="s")
        assert [run.status for run in harness.client.runs()] == ["completed"] * 2
        assert {e.run_id for e in heard if e.type == "turn/end"} == {first.run_id, second.id}

    report = sweep(fleet, scenario, url, reset=heard.clear)
    assert "the worker dies before commit finish chore" in report.faults


def test_with_a_blind_retry_the_sweep_reports_repeats(shop, monkeypatch):
    retry_blindly(monkeypatch.setattr)
    report = crash_test(agent_calling(shop.tool("reconciled")), "go")
    found = {finding.kind: finding for finding in report.findings}
    assert "the worker dies after dispatch charge" in found["repeat"].faults
    assert "again while its outcome was unknown" in found["broken"].message
    assert max(shop.books.values()) == 2
