"""Application code that is no tool: sync or async, with a deadline, heeding Stop and a drain."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager, contextmanager
from contextvars import Context, ContextVar
from typing import Annotated

import pytest
from pydantic import AfterValidator

from onceward import Agent, Done, Fleet, Limits, tool
from onceward.core import clock
from onceward.models.engine import notes
from onceward.tasks.engine import hooks
from onceward.testing import Call, Harness, ScriptedModel
from onceward.workers.heartbeat import Heartbeat
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, acting, agent_of, results


def _with_validator(hang, **options):
    @tool
    def act(n: Annotated[int, AfterValidator(lambda n: hang() and n)]): ...

    return agent_of(Call("act", n=1), "done", tools=[act], **options)


PLACES = {
    "instructions function": lambda hang, **options: agent_of(
        "done", instructions=lambda _: hang() and "Be brief.", **options
    ),
    "model function": lambda hang, **options: Agent(
        "a", model=lambda _: hang() and ScriptedModel(["done"]), **options
    ),
    "approval predicate": lambda hang, **options: acting(
        Act(approval=lambda: not hang()), **options
    ),
    "validator of tool act": _with_validator,
    "output validator": lambda hang, **options: agent_of(
        "1", output_type=Annotated[int, AfterValidator(lambda n: hang() and n)], **options
    ),
}


class Hung:
    """A run whose first call of the code hangs."""

    def __init__(self, rig, gate, place, **options):
        self._gate, self._entered = gate, threading.Event()
        self.agent = PLACES[place](self.hang_once, **options)
        self.node, self.run_id = rig.node(self.agent), rig.submit("a")
        self.executing = rig.in_background(self.node.execute, self.run_id)
        assert self._entered.wait(60)

    def hang_once(self):
        if not self._entered.is_set():
            self._entered.set()
            self._gate.wait(100)
        return True


@pytest.mark.parametrize("place", PLACES)
def test_code_that_hangs_fails_its_run_by_name_and_is_reported_as_stuck(any_rig, gate, place):
    rig = any_rig
    hung = Hung(rig, gate, place, limits=Limits(seconds=1))
    assert hung.executing.result(60) == "failed"
    error = rig.client.get(hung.run_id).error
    assert (error.code, place in error.message) == ("hook_timeout", True)
    (note,) = rig.backend.read(lambda tx: notes.of_run(tx, hung.run_id))
    assert "in hang_once" in note.text
    assert [place in label for label in hung.node.runtime.caller.stuck()] == [True]
    gate.set()
    until(lambda: not hung.node.runtime.caller.stuck())


@pytest.mark.parametrize("place", PLACES)
def test_code_that_hangs_delays_neither_another_run_nor_a_stop(any_rig, gate, place):
    rig = any_rig
    hung = Hung(rig, gate, place)
    assert rig.in_background(hung.node.execute, rig.submit("a")).result(50) == "completed"
    rig.stop(hung.run_id)
    rig.do_chores(hung.node)
    assert hung.executing.result(50) == "cancelled"


@pytest.mark.parametrize("place", PLACES)
def test_a_drain_hands_such_a_run_to_another_worker(any_rig, gate, place, monkeypatch):
    monkeypatch.setattr(hooks, "_DRAIN_SECONDS", 0.01)
    hung = Hung(any_rig, gate, place)
    hung.node.drain()
    assert hung.executing.result(50) == "queued"
    assert any_rig.resume(hung.agent, hung.run_id).status == "completed"


def test_a_delegates_model_function_that_hangs_is_an_error_for_its_parent(any_rig, gate):
    rig = any_rig
    rig.settings = rig.settings.model_copy(update={"hook_seconds": 0.2})
    child = Agent("child", model=lambda _: gate.wait(60))
    run = rig.run(agent_of(Call("child", task="go"), "done", tools=[child.as_delegate()]))
    assert (run.status, results(rig, run.id)[0].code) == ("completed", "hook_timeout")


def test_a_slow_reconciler_does_not_delay_the_timeout_of_a_parallel_call(any_rig, gate):
    rig = any_rig

    @tool(timeout=0.3)
    def hang():
        gate.wait(60)

    act, run_id = Act(OSError()), rig.submit("a")
    act.tool.reconciler(lambda: until(lambda: rig.data(run_id, "effect/unknown")[1:]) and Done())
    agent = agent_of([Call("act"), Call("hang")], tools=[act.tool, hang], parallel_tools=True)
    assert [held.tool for held in rig.resume(agent, run_id).held] == ["hang"]


def test_every_hook_may_be_async_and_all_share_the_tools_loop():
    loops, heard, tenant, tasks = [], [], ContextVar("tenant"), []

    async def note(value=None):
        await asyncio.sleep(0)
        loops.append(asyncio.get_running_loop())
        return value

    @asynccontextmanager
    async def around(ctx):
        token = tenant.set(await note(ctx.owner))
        tasks.append(asyncio.current_task())
        yield
        tenant.reset(token)

    async def on_event(event):
        heard.append(await note(event.type))

    @tool
    def plain():
        return tenant.get()

    @tool
    async def awaited():
        assert asyncio.current_task() is tasks[-1]
        return await note(tenant.get())

    model = ScriptedModel([[Call("plain"), Call("awaited")], lambda it: it.instructions])
    agent = Agent(
        "a", model=lambda _: note(model), instructions=lambda _: note("Hi."), tools=[plain, awaited]
    )
    with Harness(Fleet([agent], on_start=note, around_tool=around, on_event=on_event)) as harness:
        run = harness.run("a", "go")
        said = [it.data.content for it in harness.client.events(run.id) if it.type == "tool/result"]
    assert (run.text, said, heard) == ("Hi.", ["tester"] * 2, ["turn/end"])
    assert (len(loops), len(set(loops))) == (7, 1)


def test_an_around_tool_that_hangs_fails_the_call_by_name_and_never_runs_it(any_rig, gate):
    rig, act = any_rig, Act(timeout=0.5)
    rig.settings = rig.settings.model_copy(update={"lease_seconds": 0.6})

    @contextmanager
    def around(_):
        gate.wait(60)
        yield

    node, run_id = rig.node(acting(act), around_tool=around), rig.submit("a")
    assert node.execute(run_id) == "completed"
    assert "around_tool must enter" in results(rig, run_id)[0].content
    assert until(lambda: node.runtime.caller.stuck())
    gate.set()
    until(lambda: not node.runtime.caller.stuck())
    assert act.calls == []


@pytest.mark.parametrize("superseded", [False, True])
def test_heartbeats_let_the_slow_reconciler_of_a_stopped_run_finish(rig, gate, superseded):
    act, asked = Act(OSError()), []
    run_id = rig.run(agent := acting(act)).id
    act.tool.reconciler(lambda: asked.append(1) or (gate.wait(60) and Done()))
    rig.stop(run_id)
    node = rig.node(agent)
    executing = rig.in_background(node.execute, run_id)
    until(lambda: asked)
    (execution,) = node.runtime.executions.values()
    for _ in range(3):
        Heartbeat(node.runtime, None).beat()
        until(lambda: not execution._must_reload and execution.busy_since > clock.now())
    if superseded:
        assert rig.resume(acting(Act()), run_id, after=LEASE).status == "reconciling"
        Heartbeat(node.runtime, None).beat()
    else:
        gate.set()
    assert (executing.result(30), asked) == ("superseded" if superseded else "cancelled", [1])


def test_an_async_predicate_is_not_blamed_for_its_wait_behind_a_blocked_loop(any_rig, gate):
    rig, blocking, asked = any_rig, threading.Event(), []

    @tool
    async def block():
        blocking.set()
        gate.wait(60)

    async def never():
        await asyncio.sleep(0.05)
        return False

    act = Act(timeout=1, approval=lambda: asked.append(clock.now()) or never())
    agent = agent_of(lambda it: Call(it.messages[0].text), "done", tools=[block, act.tool])
    blocked = rig.in_background(rig.run, agent, "block")
    assert blocking.wait(60)
    innocent = rig.in_background(rig.run, agent, "act")
    until(lambda: asked and clock.now() > asked[0] + 1.2)
    gate.set()
    assert [it.result(60).status for it in (blocked, innocent)] == ["completed"] * 2


def test_an_async_predicate_is_not_blamed_for_a_loop_that_is_blocked_once_it_has_begun(any_rig):
    async def never():
        # As another call's task would: it has no part in this one's context.
        asyncio.get_running_loop().call_soon(time.sleep, 1.5, context=Context())
        await asyncio.sleep(0.05)
        return False

    agent = agent_of(Call("act"), "done", tools=[Act(timeout=1, approval=never).tool])
    assert any_rig.run(agent).status == "completed"


def test_an_async_predicate_that_blocks_the_loop_itself_is_blamed(any_rig, gate):
    async def blocks():
        await asyncio.sleep(0)
        gate.wait(20)
        return False

    agent = agent_of(Call("act"), "done", tools=[Act(timeout=0.3, approval=blocks).tool])
    assert any_rig.run(agent).error.code == "hook_timeout"
