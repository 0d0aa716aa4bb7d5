"""Gates beside each other, and beside Stops, broken connections and tools that vary."""

import asyncio
import socket
import threading
from concurrent.futures import Future

import pydantic_ai as ai
import pytest
from pydantic_ai.models.function import FunctionModel

from onceward import (
    Agent,
    Budget,
    Concurrency,
    ConfigurationError,
    MCPServer,
    OncewardError,
    Rate,
    adopt,
)
from onceward.core.conversation.inference import Model
from onceward.core.engine.gates import Check
from onceward.models.engine.gates import locked
from onceward.models.tables.gates import PASSES, QUEUE
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key
from tests.support.waiting import until
from tests.tenants.parts import called, costing, owner, run_as
from tests.turns.parts import LEASE, Act, acting, agent_of, stored

DAY = 86400


def test_turns_held_for_a_daily_gate_do_not_close_a_shared_rate(any_rig):
    rig, mail = any_rig, Rate("mail", 2, per=10)
    daily = Rate("daily", 1, per=DAY)
    bulk, reset = acting(Act(gates=[mail, daily])), acting(Act(gates=[mail]))
    assert [rig.run(it).status for it in (bulk, reset)] == ["completed"] * 2
    ids = [rig.run(bulk).id for _ in range(2)]
    called(rig, [], after=11)
    assert [rig.resume(bulk, it).waits[0].data["gate"] for it in ids] == [daily.name] * 2
    other = run_as(rig, "bob", reset)
    called(rig, [], after=20 * 3600)
    rig.node(reset).execute(other.id)
    queues = [(q.gate, q.used, q.limit) for q in rig.client.tenants.queues()]
    assert rig.client.for_owner("bob").get(other.id).status == "completed", queues


def test_turns_held_for_a_busy_concurrency_do_not_close_a_shared_rate(sqlite_rig):
    rig, api = sqlite_rig, Rate("api", 2, per=10)
    slow = Act(gated=True, timeout=3600, gates=[api, Concurrency("export", 1)])
    bulk, quick = acting(slow), acting(Act(gates=[api]))
    first = rig.in_background(rig.run, bulk)
    slow.started()
    try:
        rig.run(quick)
        ids = [rig.run(bulk).id for _ in range(2)]
        called(rig, [], after=11)
        assert [rig.resume(bulk, it).waits[0].data["gate"] for it in ids] == ["export"] * 2
        other = rig.run(quick)
        called(rig, [], after=1800)
        assert rig.resume(quick, other.id).status == "completed"
    finally:
        slow.gate.set()
        first.result()


@pytest.mark.parametrize("kind", ["native", "adopted"])
def test_a_token_rate_estimates_the_prompt(sqlite_rig, kind):
    rig, go, inside = sqlite_rig, threading.Event(), []
    gates = [Rate("tpm", tokens=10_000, per=60)]

    async def stream(messages, info):
        inside.append(1)
        while not go.is_set():
            await asyncio.sleep(0.02)
        yield "done"

    def reply(request):
        inside.append(1)
        go.wait(20)
        return "done"

    if kind == "adopted":
        agent = adopt(ai.Agent(FunctionModel(stream_function=stream), name="shop"), gates=gates)
    else:
        agent = agent_of(reply, gates=gates)
    node = rig.node(agent)
    futures = [rig.in_background(node.execute, rig.submit(agent, "word " * 5000)) for _ in range(5)]
    until(lambda: len(inside) + sum(f.done() for f in futures) >= 5)
    weights = [row.weight for row in rig.rows(PASSES.select())]
    go.set()
    [f.result() for f in futures]
    assert len(weights) == 1, weights


def test_a_stopped_stream_is_spent(sqlite_rig):
    sent = []

    class Streaming(Model):
        name = "streaming"

        def start(self, request, listener):
            listener.on_text("word " * 2000)
            sent.append(1)
            return Future()

    rig = sqlite_rig
    agent = Agent("a", model=Streaming(), gates=[Budget("cap", tokens=100, key=owner)])
    node = rig.node(agent)
    for n in range(3):
        run_id = rig.submit(agent, "prompt " * 2000)
        future = rig.in_background(node.execute, run_id)
        until(lambda n=n, future=future: len(sent) > n or future.done())
        if not future.done():
            rig.stop(run_id)
            node.runtime.request_reload(run_id)
        future.result(20)
    said = len(rig.client.get(run_id).text or "")
    spend = [(it.requests, it.tokens, it.unpriced_requests) for it in rig.client.tenants.spend()]
    assert len(sent) == 1, (spend, said)


def test_a_dropped_connection_does_not_keep_a_models_place(sqlite_rig):
    tries = []

    def reply(request):
        tries.append(1)
        if len(tries) == 1:
            raise ConnectionResetError("reset")
        return "done"

    rig, agent = sqlite_rig, agent_of(reply, gates=[Concurrency("seat", 1, key=owner)])
    run = rig.run(agent)
    run = rig.resume(agent, run.id, after=5)
    waited = 5
    while run.status != "completed" and waited < 5000:
        called(rig, [], after=60)
        waited += 60
        run = rig.resume(agent, run.id)
    assert waited <= 65


def test_a_retrieved_reply_gives_its_place_back(sqlite_rig):
    class Resumable(Model):
        name = "resumable"

        def start(self, request, listener):
            listener.on_response_id("resp_1")
            future = Future()
            future.set_exception(ConnectionResetError("reset"))
            return future

        def retrieve(self, response_id, settings, *, wants_json):
            return costing()(None)

    rig = sqlite_rig
    agent = Agent("a", model=Resumable(), gates=[Concurrency("seat", 1)])
    assert rig.run(agent).text == "done"
    assert rig.rows(PASSES.select()) == []


def test_a_token_rate_on_a_tool_is_refused():
    with pytest.raises(ConfigurationError, match="counts a model's tokens"):
        acting(Act(gates=[Rate("t", tokens=1, per=60)]))


def test_a_gate_from_a_tools_function_cannot_loosen_the_fleets(sqlite_rig):
    rig = sqlite_rig
    strict = acting(Act(gates=[Rate("mail", 1, per=3600)]))
    act = Act(gates=[Rate("mail", 100, per=1)])
    loose = Agent("b", model=ScriptedModel([Call("act"), "done"]), tools=lambda _: [act.tool])
    runs = [run_as(rig, "ann", loose, strict) for _ in range(3)]
    assert ({it.error.code for it in runs}, act.calls) == ({"invalid_configuration"}, [])


def test_a_gate_forgotten_while_a_place_is_given_back_still_has_places(sqlite_rig):
    """The row as `locked.lock(known=...)` makes it, once `remove_idle` has won the race."""
    rig = sqlite_rig
    gate_id = Check("concurrency", "erp", None, 1).id
    rig.backend.commit("test", lambda tx: locked.lock(tx, [], [gate_id]) and None)
    agent = acting(Act(gates=[Concurrency("erp", 1)]))
    assert [rig.run(agent).status for _ in range(2)] == ["completed"] * 2


def test_a_failing_tools_function_stores_no_credential(sqlite_rig):
    rig, act, broken = sqlite_rig, Act(approval=True), []

    def tools(ctx):
        if broken:
            raise RuntimeError("401 for https://crm.example/mcp?token=SECRET123")
        return [act.tool]

    agent = agent_of(Call("act"), "done", tools=tools)
    run = rig.run(agent)
    rig.client.approve(run.id, run.waits[0].id, key=key())
    broken.append(1)
    rig.resume(agent, run.id)
    assert "SECRET123" not in stored(rig)


@pytest.mark.long
def test_a_tenants_hung_server_does_not_take_every_slot(sqlite_rig):
    rig = sqlite_rig
    with socket.create_server(("127.0.0.1", 0)) as mute:  # Our own. It never answers.
        url = f"http://127.0.0.1:{mute.getsockname()[1]}/mcp"
        agent = agent_of("done", tools=lambda ctx: [MCPServer.http(url)])
        node = rig.node(agent)
        futures = [rig.in_background(node.execute, rig.submit(agent)) for _ in range(4)]
        until(lambda: sum(it.done() for it in futures) == 3)
        stuck = sum(not it.done() for it in futures)
        statuses = [it.status for it in rig.client.runs()]
        node.runtime.draining.set()
        [it.result(20) for it in futures]
    assert (stuck, statuses.count("failed")) == (1, 0)


def test_an_approval_outlasts_a_gate_wait_and_a_stop_there_makes_no_call(any_rig):
    rig, act = any_rig, Act(approval=True, gates=[Rate("mail", 1, per=60)])
    agent = acting(act)
    runs = [rig.run(agent) for _ in range(3)]
    for run in runs:
        rig.client.approve(run.id, run.waits[0].id, key=key())
    after = [rig.resume(agent, it.id) for it in runs]
    assert [it.status for it in after] == ["completed", "waiting", "waiting"]
    with pytest.raises(OncewardError):
        rig.client.approve(runs[1].id, after[1].waits[0].id, key=key())
    called(rig, [], after=61)
    rig.stop(runs[1].id)
    rig.do_chores(rig.node())
    assert rig.resume(agent, runs[2].id).status == "completed"
    assert (act.calls, rig.rows(QUEUE.select())) == ([0, 0], [])


def test_a_resend_stopped_at_a_gate_is_held_and_not_repeated(any_rig):
    rig, act = any_rig, Act(recovery="idempotent", gates=[Rate("mail", 1, per=60)])
    agent = acting(act)
    lost = rig.crash(agent, "after dispatch act")
    rig.resume(agent, lost, after=LEASE)
    other = rig.run(agent).id
    rig.stop(lost)
    rig.do_chores(rig.node())
    assert rig.resume(agent, lost).status == "reconciling"
    called(rig, [], after=61)
    rig.resume(agent, lost)
    called(rig, [], after=11)
    assert (rig.resume(agent, other).status, act.calls) == ("completed", [0, 0])
