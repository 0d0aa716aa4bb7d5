"""`onceward.testing`, as its users meet it."""

import asyncio
import subprocess
import sys

import pytest

from onceward import Agent, ConfigurationError, Context, Done, Fleet, NotDone, tool
from onceward.core.conversation.inference import ModelBusy
from onceward.testing import Call, Harness, ScriptedModel, crash_test, pytest_plugin
from tests.proof.shop import Shop, agent_calling

onceward_harness = pytest_plugin.onceward_harness


def mailer(outbox, says, **options):
    """`says(ctx, to)` is the reconciler."""

    @tool(**options)
    async def send(ctx: Context, to: str) -> str:
        await asyncio.sleep(0)
        outbox.append((ctx.effect_key, to))
        return "sent"

    send.reconciler(says)
    return Agent("mail", model=ScriptedModel([Call(send, to="ada"), "Sent."]), tools=[send])


def kinds(report):
    return {(finding.kind, finding.tool) for finding in report.findings}


def test_a_harness_ignores_the_settings_of_a_real_deployment(
    onceward_harness, monkeypatch, tmp_path
):
    monkeypatch.setenv("ONCEWARD_DATABASE_URL", f"sqlite:///{tmp_path}/real.db")
    monkeypatch.setenv("ONCEWARD_BROKER_URL", f"filesystem://{tmp_path}/broker")
    monkeypatch.setenv("ONCEWARD_ARTIFACT_URL", f"file://{tmp_path}/artifacts")
    started, export = [], Shop().tool("read_only", result="x" * 100_000)
    harness = onceward_harness(Fleet([agent_calling(export)], on_start=lambda: started.append(1)))
    run = harness.run("shop", "go")
    assert (run.text, run.artifacts[0].size, started) == ("done", 100_000, [1])
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ConfigurationError, match="It has: shop"):
        harness.run("shpo", "go")


def test_an_approval_expires_only_when_time_is_advanced(onceward_harness):
    shop = Shop()
    harness = onceward_harness(
        agent_calling(shop.tool("reconciled", approval=True, approval_expires=3600))
    )
    run = harness.run("shop", "go")
    harness.advance(3500)
    assert harness.client.get(run.id).status == "waiting"
    harness.advance(101)
    assert (harness.client.get(run.id).status, shop.books) == ("completed", {})


def test_a_back_off_is_skipped(onceward_harness):
    refusals = [ModelBusy("Later.", retry_after=600)]

    def reply(request):
        if refusals:
            raise refusals.pop()
        return "done"

    agent = Agent("chat", model=ScriptedModel([reply]))
    assert (onceward_harness(agent).run(agent, "go").text, refusals) == ("done", [])


def test_a_chosen_crash_holds_the_run_until_it_is_resolved(onceward_harness):
    shop = Shop()
    harness = onceward_harness(agent_calling(shop.tool("unreconciled")))
    harness.crash_at("after dispatch charge")
    run = harness.run("shop", "go")
    assert (harness.crashed, run.status) == (True, "reconciling")
    harness.client.resolve(run.id, run.held[0].id, "done", key="fix")
    assert harness.client.wait(run.id, timeout=60).status == "completed"
    assert list(shop.books.values()) == [1]


def test_a_harness_refuses_a_database_that_holds_runs(sqlite_rig):
    run_id = sqlite_rig.submit("shop")
    with pytest.raises(ConfigurationError, match="holds runs"):
        Harness(agent_calling(), database_url=sqlite_rig.settings.database_url)
    with pytest.raises(ConfigurationError, match="holds runs"):
        crash_test(agent_calling(), "go", database_url=sqlite_rig.settings.database_url)
    assert sqlite_rig.client.get(run_id).status == "queued"


def test_a_reconciler_that_misses_the_effect_is_caught():
    report = crash_test(mailer([], lambda: NotDone()), "go")
    assert kinds(report) == {("repeat", "send")}
    assert not report.safe
    assert "returned NotDone() although the call had been made" in str(report)
    assert "when the worker dies after dispatch send" in str(report)


@pytest.mark.long
def test_a_reconciler_that_matches_an_earlier_run_is_caught_until_state_is_reset():
    outbox = []

    def by_address(to):
        return Done("sent") if to in [address for _, address in outbox] else NotDone()

    report = crash_test(mailer(outbox, by_address), "go")
    assert kinds(report) == {("lost", "send")}
    assert "reset=" in str(report)
    assert "when the worker dies before dispatch send" in str(report)
    assert crash_test(mailer(outbox, by_address), "go", reset=outbox.clear).ok


def test_a_reconciler_that_raises_is_safe_but_holds():
    report = crash_test(mailer([], lambda: 1 / 0), "go")
    assert (kinds(report), report.safe, report.ok) == ({("hold", "send")}, True, False)
    assert "ZeroDivisionError" in str(report)


@pytest.mark.long
def test_idempotence_is_not_taken_on_trust():
    outbox = []
    agent = mailer(outbox, lambda: None, recovery="idempotent")
    assert kinds(crash_test(agent, "go")) == {("unchecked", "send")}
    report = crash_test(agent, "go", effects={"send": lambda: len(outbox)})
    assert kinds(report) == {("repeat", "send")}


def test_a_crash_test_that_exercises_nothing_is_refused():
    agent = mailer([], lambda: None)
    misspelt = Agent("mail", model=ScriptedModel([Call("sned"), "Sent."]), tools=agent.tools)
    with pytest.raises(ConfigurationError, match="no tool named 'sned'"):
        crash_test(misspelt, "go")
    with pytest.raises(ConfigurationError, match="started no run"):
        crash_test(agent, lambda harness: None)
    with pytest.raises(ConfigurationError, match=r"It gets to: .*after dispatch send"):
        crash_test(agent, "go", after="after dispatch sned")


def test_the_harness_needs_no_pytest_and_the_plugin_imports_no_onceward():
    code = (
        "import runpy, sys\n"
        f"runpy.run_path({pytest_plugin.__file__!r})\n"
        "assert 'onceward' not in sys.modules\n"
        "sys.modules['pytest'] = None\n"
        "import onceward.testing"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
