"""Jobs, decisions and retries, where they meet."""

import asyncio
from contextlib import suppress
from types import SimpleNamespace

import pytest

from onceward import Conflict, NotDone, Pending, adopt, workflow
from onceward.testing import Call, Harness
from tests.adopted.kits import KITS
from tests.adopted.steps import calling
from tests.sessions.test_retry import stopped
from tests.sessions.test_workflow_retries import until_mended
from tests.support.cluster import key
from tests.support.provider import Provider
from tests.turns.parts import QUIET, Act, acting, agent_of, results


def test_a_job_that_lands_while_its_retry_is_queued_is_not_begun_again(sqlite_rig):
    rig, act = sqlite_rig, Act(Pending(timeout=60))
    act.tool.reconciler(lambda: NotDone())
    agent = acting(act)
    run_id = rig.run(agent).id
    rig.stop(run_id)
    rig.resume(agent, run_id, after=61)
    assert rig.resume(agent, run_id, after=QUIET).status == "cancelled"
    again = rig.client.retry(run_id, key=key()).run_id
    rig.client.complete(act.contexts[0].effect_key, "paid", key=key())
    assert (rig.resume(agent, again).text, act.calls) == ("done", [0])
    assert [it.content for it in results(rig, again)] == ["paid"]


def paying(act):
    @workflow
    def pay(flow):
        return flow.call(act.tool)

    return pay


def test_a_job_that_was_reported_failed_and_then_paid_is_not_begun_again():
    act = Act(Pending())
    with Harness(paying(act)) as harness:
        run, client = harness.run("pay"), harness.client
        effect_key = act.contexts[0].effect_key
        client.complete(effect_key, error="Declined.", key=key())
        assert client.wait(run.id).status == "failed"
        with pytest.raises(Conflict):
            client.complete(effect_key, "paid", key=key())
        with suppress(Conflict):
            client.retry(run.id, key=key())
        harness.settle()
    assert act.calls == [0]


def test_a_failure_that_is_delivered_twice_does_not_fail_the_job_of_the_retry():
    act = Act(Pending())
    with Harness(paying(act)) as harness:
        run, client = harness.run("pay"), harness.client
        effect_key = act.contexts[0].effect_key
        client.complete(effect_key, error="Declined.", key=key())
        again = client.retry(client.wait(run.id).id, key=key()).run_id
        harness.settle()
        client.complete(effect_key, error="Declined.", key=key())
        harness.settle()
        assert client.get(again).status == "waiting"


@pytest.mark.parametrize("other", ["approval", "event", "sleep"])
def test_a_retry_takes_up_what_was_awaited_beside_the_call_that_failed(other):
    broken, gated = [True], Act(approval=True)
    flaky = Act(until_mended(broken), name="flaky")

    @workflow
    async def both(flow):
        beside = {
            "approval": lambda: flow.call(gated.tool),
            "event": lambda: flow.event("go"),
            "sleep": lambda: flow.sleep(3600),
        }[other]()
        return await asyncio.gather(beside, flow.call(flaky.tool))

    with Harness(both) as harness:
        failed = harness.run(both)
        broken.clear()
        again = harness.client.retry(failed.id, key=key()).run_id
        harness.settle()
        run = harness.client.get(again)
        assert (run.error, run.status) == (None, "completed" if other == "sleep" else "waiting")


def test_a_denial_just_before_a_stop_is_kept_by_the_retry(sqlite_rig):
    rig, careful = sqlite_rig, [True]
    act = Act(approval=lambda: bool(careful))
    agent = acting(act)
    run = rig.run(agent)
    rig.client.deny(run.id, run.waits[0].id, key=key())
    stopped(rig, agent, run.id)
    careful.clear()
    again = rig.resume(agent, rig.client.retry(run.id, key=key()).run_id)
    assert (act.calls, [it.status for it in results(rig, again.id)]) == ([], ["denied"])


def test_a_retry_asks_again_about_the_changed_call_and_not_the_models(sqlite_rig):
    rig, act = sqlite_rig, Act(approval=True)
    agent = agent_of(Call("act", n=900), "done", tools=[act.tool])
    run = rig.run(agent)
    rig.client.approve(run.id, run.waits[0].id, arguments={"n": 450}, key=key())
    again = rig.client.retry(stopped(rig, agent, run.id), key=key()).run_id
    assert rig.resume(agent, again).waits[0].data["arguments"] == {"n": 450}


@pytest.fixture
def provider(monkeypatch):
    with Provider() as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        yield provider


def test_what_a_tool_assigned_before_it_began_a_job_is_logged_as_lost(provider, caplog):
    seen = []

    def export(deps) -> Pending:
        deps.order = "7"
        return Pending()

    def mail(deps) -> str:
        seen.append(deps.order)
        return "sent"

    agent = KITS["pydantic-ai"].agent(export, mail)
    provider.script(calling("export"), calling("mail"), "Done.")
    with Harness(adopt(agent, deps=lambda ctx: SimpleNamespace(order=None))) as harness:
        run = harness.run("support", "go")
        harness.client.complete(run.waits[0].data["effect_key"], "ok", key=key())
        assert (harness.client.wait(run.id).text, seen) == ("Done.", [None])
    assert "its changes to deps are lost" in caplog.text
