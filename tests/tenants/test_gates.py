"""`Rate` and `Concurrency`."""

import math
import re
from datetime import timedelta

import pytest

from onceward import (
    Agent,
    Budget,
    Concurrency,
    ConfigurationError,
    Done,
    Fleet,
    Policy,
    Rate,
    ToolError,
    adopt,
    tool,
    workflow,
)
from onceward.models.tables.gates import GATES, PASSES, QUEUE
from onceward.service.cleanup.retention import Collector
from onceward.testing import Call, Harness
from tests.adopted.scripted import MAKERS
from tests.data.parts import tables_with
from tests.support.waiting import until
from tests.tenants.parts import called, costing, owner, run_as
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of


def test_a_rate_lets_so_many_through_and_the_rest_wait_in_order(any_rig):
    rig, act = any_rig, Act(gates=[Rate("mail", 2, per=60)])
    agent = acting(act)
    runs = [rig.run(agent) for _ in range(5)]
    assert [run.status for run in runs] == ["completed"] * 2 + ["waiting"] * 3
    (wait,) = runs[2].waits
    assert (wait.kind, wait.data["gate"], runs[2].needs_person) == ("gate", "mail", False)
    ids = [run.id for run in runs[2:]]
    assert called(rig, ids, after=50) == []
    assert called(rig, ids, after=11) == ids[:2]
    assert rig.run(agent).status == "waiting"  # The room is kept for those who were called.
    assert [rig.resume(agent, it).status for it in ids] == ["completed", "completed", "waiting"]
    assert [it.attempt for it in rig.data(ids[0], "tool/admitted")] == [1]
    assert len(act.calls) == 4


def test_each_key_has_a_gate_and_a_limit_of_its_own(any_rig):
    async def plan(ctx):
        return {"free": 1, "paid": 2, "staff": math.inf}[ctx.owner]

    agent = agent_of("done", gates=[Rate("model", plan, per=60, key=owner)])
    for name, allowed in (("free", 1), ("paid", 2), ("staff", 3)):
        statuses = [run_as(any_rig, name, agent).status for _ in range(3)]
        assert statuses.count("completed") == allowed
    queues = [(it.key, it.waiting, it.used, it.limit) for it in any_rig.client.tenants.queues()]
    assert queues == [("free", 2, 1, 1), ("paid", 1, 2, 2)]


def test_owners_take_turns_at_a_gate_and_a_high_priority_goes_ahead(sqlite_rig):
    rig, agent = sqlite_rig, agent_of("done", gates=[Rate("model", 1, per=60)])
    rig.run(agent)
    runs = [run_as(rig, name, agent) for name in ("hog", "hog", "hog", "other")]
    runs.append(run_as(rig, "hog", agent, priority="high"))
    order = []
    for _ in runs:
        called(rig, [], after=61)
        for run in runs:
            if rig.node(agent).execute(run.id) == "completed":
                order.append(runs.index(run))
    assert order == [0, 4, 1, 3, 2]


def test_a_rate_of_tokens_counts_what_the_reply_used(any_rig):
    agent = agent_of(costing(tokens=900), gates=[Rate("model", tokens=1000, per=60)])
    runs = [any_rig.run(agent) for _ in range(3)]
    assert [run.status for run in runs] == ["completed", "completed", "waiting"]
    assert any_rig.client.tenants.queues()[0].used == 1800
    assert called(any_rig, [runs[2].id], after=61) == [runs[2].id]


@pytest.mark.parametrize("result", ["acted", ToolError("No.")])
def test_a_place_is_given_back_by_the_commit_that_settles_its_call(any_rig, result):
    rig, act = any_rig, Act(result, gated=True, gates=[Concurrency("erp", 1)])
    agent = acting(act)
    first = rig.in_background(rig.run, agent)
    act.started()
    second = rig.run(agent)
    assert second.status == "waiting"
    act.gate.set()
    assert first.result().status == "completed"
    assert rig.resume(agent, second.id).status == "completed"
    assert rig.rows(PASSES.select()) == rig.rows(QUEUE.select()) == []


def test_an_unknown_attempt_keeps_its_place_until_it_is_quiet(any_rig):
    rig, act = any_rig, Act(gates=[Concurrency("erp", 1)])
    act.tool.reconciler(lambda: Done("found"))
    agent = acting(act)
    lost = rig.crash(agent, "after dispatch act")
    assert rig.resume(agent, lost, after=LEASE).status == "completed"
    waiting = [rig.run(agent).id]
    assert called(rig, waiting, after=60) == []
    assert called(rig, waiting, after=QUIET) == waiting


def test_a_call_that_is_sent_again_passes_the_gate_again(sqlite_rig):
    rig, act = sqlite_rig, Act(recovery="idempotent", gates=[Rate("mail", 1, per=60)])
    agent = acting(act)
    lost = rig.crash(agent, "after dispatch act")
    assert (rig.resume(agent, lost, after=LEASE).waits[0].kind, act.calls) == ("gate", [0])
    assert called(rig, [lost], after=60) == [lost]
    assert (rig.resume(agent, lost).status, act.calls) == ("completed", [0, 0])


def test_a_stopped_or_absent_run_holds_nobody_up(any_rig):
    rig, agent = any_rig, agent_of("done", gates=[Rate("model", 1, per=60)])
    stopped, absent, last = [rig.run(agent).id for _ in range(4)][1:]
    rig.stop(stopped)
    rig.do_chores(rig.node())
    assert rig.client.get(stopped).status == "cancelled"
    assert called(rig, [absent, last], after=61) == [absent]
    assert called(rig, [last], after=11) == [last]
    assert [rig.resume(agent, it).status for it in (last, absent)] == ["completed", "waiting"]


def test_calls_with_two_gates_in_either_order_all_get_through_and_never_overlap(any_rig):
    rig, inside, most = any_rig, [], []
    one, other = Concurrency("one", 1), Concurrency("other", 1)

    def work(n):
        inside.append(n)
        most.append(len(inside))
        rig.client.runs(limit=1)
        return inside.remove(n)

    tools = [Act(work, gates=gates).tool for gates in ([one, other], [other, one])]
    agents = [
        Agent(f"a{n}", model=acting(Act()).model, tools=[each]) for n, each in enumerate(tools)
    ]
    node, ids = rig.node(*agents), [rig.submit(agents[n % 2]) for n in range(12)]

    def see_through(run_id):
        until(lambda: node.execute(run_id) == "completed")

    for future in [rig.in_background(see_through, it) for it in ids]:
        future.result()
    assert most == [1] * 12
    assert rig.rows(PASSES.select()) == []


def test_a_turns_parallel_calls_follow_each_other_through_a_gate(sqlite_rig):
    def work(n):
        return until(lambda: len(act.calls) == 4) if n == 0 else "quick"

    act = Act(work, gates=[Concurrency("erp", 2)])
    calls = [Call("act", n=n) for n in range(4)]
    run = sqlite_rig.run(agent_of(calls, "done", tools=[act.tool], parallel_tools=True))
    assert (run.status, sorted(act.calls)) == ("completed", [0, 1, 2, 3])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"limit": 1, "key": lambda ctx: ctx.metadata["tenant"]}, "key function.*KeyError"),
        ({"limit": 1, "key": lambda ctx: ctx.metadata.get("tenant")}, "not None"),
        ({"limit": lambda ctx: 1 / 0}, "limit function.*ZeroDivisionError"),
        ({"limit": lambda ctx: None}, "math.inf means no limit"),
    ],
)
def test_a_function_that_fails_never_opens_the_gate(sqlite_rig, options, said):
    act = Act(gates=[Rate("mail", **options)])
    run = sqlite_rig.run(acting(act))
    assert (run.error.code, "'mail'" in run.error.message, act.calls) == ("gate_failed", True, [])
    assert re.search(said, run.error.message)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: Rate("mail", 0), "1 or more"),
        (lambda: Rate("mail", 2.5), "whole number"),
        (lambda: Rate("mail", 5, per="1s"), "seconds or a timedelta"),
        (lambda: Rate("mail", 5, tokens=5), "not both"),
        (lambda: Concurrency("erp", 2, key="tenant"), "function of Context"),
        (lambda: Budget("cap"), "usd= or tokens="),
        (lambda: Budget("cap", usd=1, per="fortnight"), "'month'"),
        (lambda: agent_of("done", gates=Rate("mail", 1)), "a list"),
        (
            lambda: Fleet([acting(Act(gates=[Rate("mail", 1)]), gates=[Rate("mail", 2)])]),
            "'mail' differ in their limit",
        ),
    ],
)
def test_a_gate_that_cannot_work_is_refused(make, said):
    with pytest.raises(ConfigurationError, match=said):
        make()


def test_a_workflows_calls_wait_at_their_gate_and_a_harness_skips_the_time():
    sent = []

    @tool(gates=[Rate("mail", 2, per=timedelta(hours=1))])
    def mail(n: int):
        sent.append(n)

    @workflow
    def digest(flow):
        began = flow.now()
        for n in range(5):
            flow.call(mail, n=n)
        return (flow.now() - began) // timedelta(hours=1)

    with Harness(digest) as harness:
        assert (harness.run(digest).output, sent) == (2, [0, 1, 2, 3, 4])


@pytest.mark.parametrize("framework", MAKERS)
@pytest.mark.parametrize("where", ["policy", "agent"])
def test_an_adopted_agent_waits_at_gates(sqlite_rig, framework, where):
    rig, act, gates = sqlite_rig, Act(), [Rate("gate", 1 if where == "policy" else 2, per=60)]
    theirs = MAKERS[framework]("shop", {"act": lambda: act.calls.append(0) or "ok"}, [["act"]])
    options = {"tools": {"act": Policy(gates=gates)}} if where == "policy" else {"gates": gates}
    agent = adopt(theirs, **options)
    first, second = rig.run(agent), rig.run(agent)
    assert (first.text, second.waits[0].kind, act.calls) == ("done", "gate", [0])
    assert called(rig, [second.id], after=61) == [second.id]
    assert (rig.resume(agent, second.id).text, act.calls) == ("done", [0, 0])


def test_erasure_opens_no_gate_and_retention_forgets_idle_ones(any_rig):
    rig, agent = any_rig, agent_of("done", gates=[Rate("model", 1, per=60, key=owner)])
    rig.run(agent)
    rig.stop(rig.run(agent).id)
    rig.do_chores(rig.node())
    rig.client.erase_owner()
    assert tables_with(rig, "alice") == set()
    waiting = rig.run(agent).id
    Collector(rig.backend, timedelta(days=1)).collect()
    assert called(rig, [waiting], after=61) == [waiting]
    rig.resume(agent, waiting)
    rig.advance(61)
    Collector(rig.backend, timedelta(days=1)).collect()
    assert rig.rows(GATES.select()) == rig.rows(PASSES.select()) == []
