"""Approval is decided on the arguments and the state at the moment of each admission."""

import asyncio

import pytest
from pydantic import FilePath

from onceward import Agent, NotDone, tool
from onceward.core.engine.needs import LATE_APPROVAL
from onceward.models.tables.engine import RUNS
from onceward.tasks.engine.calls import Calls
from onceward.testing import Call, Harness, ScriptedModel, crash_test
from tests.support.cluster import key
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of, finish, results


class Bank:
    """`withdraw` needs approval only once `deposit` has raised the balance."""

    def __init__(self):
        self.balance, self.withdrawn = 0, []

        @tool(recovery="idempotent")
        def deposit():
            self.balance = 1000

        @tool(recovery="idempotent", approval=lambda: self.balance > 100)
        def withdraw():
            self.withdrawn.append(self.balance)

        model = ScriptedModel([[Call("deposit"), Call("withdraw")], "done"])
        self.agent = Agent("bank", model=model, tools=[deposit, withdraw])


def test_a_call_whose_arguments_become_valid_after_an_earlier_call_still_waits(tmp_path):
    path, published = tmp_path / "post.txt", []

    @tool
    def write(path: str):
        (tmp_path / "post.txt").write_text("hello")

    @tool(approval=True)
    def publish(path: FilePath):
        published.append(path)

    calls = [Call("write", path=str(path)), Call("publish", path=str(path))]
    with Harness(agent_of(calls, "done", tools=[write, publish])) as harness:
        run = harness.run("a", "go")
        assert (run.status, published) == ("waiting", [])
        harness.client.approve(run.id, run.waits[0].id, key="ok")
        assert (harness.client.wait(run.id).status, published) == ("completed", [path])


def test_a_predicate_sees_what_an_earlier_call_of_the_reply_did(any_rig):
    bank = Bank()
    run = any_rig.run(bank.agent)
    assert ([wait.kind for wait in run.waits], bank.withdrawn) == (["approval"], [])


@pytest.mark.long
def test_the_checker_reports_a_gated_call_that_ran_unapproved(monkeypatch):
    bank = Bank()
    options = {"reset": lambda: setattr(bank, "balance", 0)}
    assert "approval" not in str(crash_test(bank.agent, "go", **options))
    monkeypatch.setattr(Calls, "lacks_approval", lambda *_: False)
    assert "admitted call 1.1 without its approval" in str(crash_test(bank.agent, "go", **options))


@pytest.mark.parametrize("style", ["async", "wrapped", "raising"])
def test_a_predicate_may_be_async_and_one_that_raises_asks(any_rig, style):
    async def large(n):
        await asyncio.sleep(0)
        return n > 1

    predicates = {
        "async": large,
        "wrapped": lambda n: large(n),
        "raising": lambda n: 1 / (n - 2) > 0,
    }
    act = Act(approval=predicates[style])
    run = any_rig.run(agent_of(Call("act", n=1), Call("act", n=2), "done", tools=[act.tool]))
    assert (run.status, act.calls) == ("waiting", [1])


@pytest.mark.parametrize("recovery", ["read_only", "idempotent", "reconcile"])
@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_a_second_attempt_needs_the_approval_that_a_deploy_has_added(any_rig, recovery, answer):
    rig, new = any_rig, Act(recovery=recovery, approval=True)
    new.tool.reconciler(lambda: NotDone())
    run_id = rig.crash(acting(Act(recovery=recovery)), "before dispatch act")
    run = rig.resume(acting(new), run_id, after=QUIET)
    assert (run.status, new.calls) == ("waiting", [])
    # The first release would make the call even after a denial, so it must leave the run alone.
    assert f"onceward:{LATE_APPROVAL}" in rig.rows(RUNS.select())[0].config
    getattr(rig.client, answer)(run_id, run.waits[0].id, key=key())
    assert rig.resume(acting(new), run_id).status == "completed"
    expected = ([0], "ok") if answer == "approve" else ([], "denied")
    assert (new.calls, results(rig, run_id)[0].status) == expected


def test_one_approval_serves_every_attempt(any_rig):
    rig, act = any_rig, Act(recovery="idempotent", approval=True)
    run = rig.run(agent := acting(act))
    rig.client.approve(run.id, run.waits[0].id, key=key())
    rig.crash_at(rig.node(agent), run.id, "before dispatch act")
    assert (rig.resume(agent, run.id, after=LEASE).status, act.calls) == ("completed", [0])


@pytest.mark.parametrize(
    ("first", "deployed"),
    [("idempotent", "read_only"), ("reconcile", "read_only"), ("reconcile", "idempotent")],
)
def test_no_attempt_is_admitted_under_a_laxer_policy_than_the_first(any_rig, first, deployed):
    rig, laxer = any_rig, Act(OSError("lost"), recovery=deployed)
    laxer.tool.reconciler(lambda: None if laxer.calls else NotDone())
    run_id = rig.crash(acting(Act(recovery=first)), "before dispatch act")
    rig.advance(QUIET)
    assert finish(rig, acting(laxer), run_id).status == "reconciling"
    assert {it.recovery for it in rig.data(run_id, "tool/admitted")} == {first}
    assert laxer.calls and not results(rig, run_id)


def test_a_call_that_a_deploy_no_longer_calls_read_only_stays_held(any_rig):
    rig, stricter = any_rig, Act()
    run_id = rig.crash(acting(Act(recovery="read_only")), "after dispatch act")
    statuses = [rig.resume(acting(stricter), run_id, after=QUIET).status for _ in range(2)]
    assert (statuses, stricter.calls) == (["reconciling"] * 2, [])


def test_a_read_only_call_whose_arguments_no_longer_fit_is_answered_and_not_held(any_rig):
    @tool(recovery="read_only")
    def act(required: int): ...

    rig = any_rig
    run_id = rig.crash(acting(Act(recovery="read_only")), "after dispatch act")
    run = rig.resume(agent_of(Call("act"), "done", tools=[act]), run_id, after=LEASE)
    assert (run.status, results(rig, run_id)[0].code) == ("completed", "invalid_arguments")
