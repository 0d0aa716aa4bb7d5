"""An attempt is alive while anything that it started is, and is not unknown if it never began."""

import asyncio
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import anyio.to_thread
import pytest
import sqlalchemy as sa

from onceward import Done, NotDone, ToolError, tool
from onceward.core import clock
from onceward.models.engine import admissions, notes
from onceward.testing import Call
from onceward.workers.heartbeat import Heartbeat
from tests.support.waiting import until
from tests.turns.parts import LEASE, QUIET, Act, acting, agent_of, at, results


async def in_a_shielded_task(send):
    await asyncio.shield(asyncio.create_task(asyncio.to_thread(send)))


async def under_its_own_timeout(send):
    await asyncio.wait_for(asyncio.to_thread(send), 0.05)


async def calling_that_a_failure(send):
    try:
        await under_its_own_timeout(send)
    except TimeoutError:
        raise ToolError("The bank is slow.") from None


WAYS = {
    "to_thread": asyncio.to_thread,
    "an executor": lambda send: asyncio.get_running_loop().run_in_executor(
        ThreadPoolExecutor(1), send
    ),
    "anyio": anyio.to_thread.run_sync,
    "a shielded task": in_a_shielded_task,
    "its own timeout": under_its_own_timeout,
    "its own ToolError": calling_that_a_failure,
}


def paid_once(rig, pay, paid, begun, let_it_land):
    pay.reconciler(lambda: Done("found") if paid() else NotDone())
    agent = agent_of(Call("pay"), "done", tools=[pay])
    node, run_id = rig.node(agent), rig.submit(agent)
    assert node.execute(run_id) == "reconciling"
    until(begun)
    rig.advance(QUIET)
    Heartbeat(node.runtime, None).beat()
    assert rig.resume(agent, run_id).held[0].reason == "too_early"
    let_it_land()
    until(lambda: not node.runtime.stragglers)
    assert (rig.resume(agent, run_id, after=QUIET).status, paid()) == ("completed", 1)


@pytest.mark.parametrize("way", WAYS)
def test_a_payment_that_outlives_its_coroutine_is_made_once(any_rig, gate, way):
    begun, payments = threading.Event(), []

    def send():
        begun.set()
        gate.wait(60)
        payments.append(1)

    @tool(timeout=0.5)
    async def pay():
        await WAYS[way](send)

    paid_once(any_rig, pay, lambda: len(payments), begun.is_set, gate.set)


def test_so_is_one_that_a_subprocess_makes(any_rig, tmp_path):
    begun, go, paid = threading.Event(), tmp_path / "go", tmp_path / "paid"
    program = (
        f"import os, time\nfor _ in range(6000):\n    if os.path.exists({str(go)!r}): break\n"
        f"    time.sleep(0.01)\nopen({str(paid)!r}, 'a').write('x')"
    )

    @tool(timeout=1)
    async def pay():
        process = await asyncio.create_subprocess_exec(sys.executable, "-c", program)
        begun.set()
        await process.wait()

    def count():
        return len(paid.read_text()) if paid.exists() else 0

    paid_once(any_rig, pay, count, begun.is_set, go.touch)


@pytest.mark.parametrize("ended", [False, True])
def test_a_late_result_that_proves_a_repeat_is_kept_for_operators(rig, ended):
    first, second = Act("first", gated=True), Act("second", gated=not ended)
    second.tool.reconciler(lambda: NotDone())
    cut_off, run_id = rig.node(acting(first)), rig.submit("a")
    executing = rig.in_background(cut_off.execute, run_id)
    first.started()
    successor = rig.in_background(lambda: rig.resume(acting(second), run_id, after=QUIET))
    successor.result(60) if ended else second.started()
    first.gate.set()
    executing.result(60)
    until(lambda: not cut_off.runtime.stragglers)
    second.gate.set()
    assert successor.result(60).status == "completed"
    (note,) = rig.backend.read(lambda tx: notes.of_run(tx, run_id))
    assert (note.kind, note.subject, note.text) == ("late_result", "tool act", "first")
    assert rig.types(run_id)[-1] == "turn/end"
    assert ("tool/late-result" in rig.types(run_id)) != ended
    assert rig.backend.read(lambda tx: notes.runs_with_late_results(tx, 60, 5)) == [run_id]


def test_calls_that_never_began_behind_a_blocked_loop_are_simply_made(any_rig, gate):
    rig, blocking, made = any_rig, threading.Event(), []
    rig.settings = rig.settings.model_copy(update={"lease_seconds": 1})

    @tool
    async def block():
        blocking.set()
        gate.wait(60)

    @tool(timeout=0.2)
    async def act():
        made.append(1)

    agent = agent_of(lambda it: Call(it.messages[0].text), "done", tools=[block, act])
    node = rig.node(agent)
    runs = [rig.in_background(node.execute, rig.submit(agent, "block"))]
    assert blocking.wait(60)
    waiting = [rig.submit(agent, "act") for _ in range(3)]
    runs += [rig.in_background(node.execute, run_id) for run_id in waiting]
    until(lambda: all(rig.data(run_id, "tool/effect-not-started") for run_id in waiting))
    gate.set()
    assert ([run.result(60) for run in runs], made) == (["completed"] * 4, [1] * 3)


def test_time_spent_suspended_counts_against_an_admission(any_rig, monkeypatch):
    rig, act, real = any_rig, Act(), time.clock_gettime
    node, run_id = rig.node(acting(act)), rig.submit("a")

    def suspend():
        """Only the clock that counts a suspend moves on."""
        counts = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
        monkeypatch.setattr(clock.time, "clock_gettime", lambda it: real(it) + 6 * (it == counts))

    at(node, "before dispatch act", suspend)
    assert (node.execute(run_id), act.calls) == ("completed", [0])
    assert [it.reason for it in rig.data(run_id, "tool/effect-not-started")] == ["expired"]
    assert results(rig, run_id)[0].status == "ok"


def test_the_heartbeat_costs_the_same_for_one_hung_attempt_as_for_many(rig, gate):
    @tool(timeout=0.05)
    def hang():
        gate.wait(60)

    agent = agent_of(Call("hang"), "done", tools=[hang])
    node, statements, counts = rig.node(agent), [], []

    def count(*_):
        statements.append(1)

    for runs in (1, 8):
        run_ids = [rig.submit(agent) for _ in range(runs)]
        assert {node.execute(run_id) for run_id in run_ids} == {"reconciling"}
        rig.advance(QUIET + LEASE)
        Heartbeat(node.runtime, None).beat()
        sa.event.listen(sa.Engine, "before_cursor_execute", count)
        Heartbeat(node.runtime, None).beat()
        sa.event.remove(sa.Engine, "before_cursor_execute", count)
        counts.append(len(statements) - sum(counts))
    assert counts[0] == counts[1] > 0
    quiet = rig.backend.read(lambda tx: [admissions.quiet(tx, it, "1.0") for it in run_ids])
    assert all(it.seconds > 0 for it in quiet)
    gate.set()
    until(lambda: not node.runtime.stragglers)
