"""asyncio as people write it, in a body that is replayed."""

import asyncio
import contextlib
import time
from functools import partial

import pytest

from onceward import ToolError, tool, workflow
from onceward.tasks.engine import warm
from tests.support.waiting import until
from tests.workflows.support import Books, execute, start


@pytest.mark.parametrize("where", ["branch", "body"])
def test_a_call_that_succeeds_as_it_is_cancelled_can_be_compensated(play, where):
    booked, undone = [], []

    @tool
    def book(what: str) -> str:
        if what == "car":
            until(lambda: booked)
            raise ToolError("None left.")
        booked.append(what)
        time.sleep(0.3)
        return what

    @workflow
    async def trip(flow):
        got = []

        async def one(what):
            got.append(await flow.call(book, what))
            await flow.call(book, "insurance")

        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(one("car"))
                await (group.create_task(one("hotel")) if where == "branch" else one("hotel"))
        except* ToolError:
            for what in got:
                await flow.step(undone.append, what)

    assert (play(trip).status, booked, undone) == ("completed", ["hotel"], ["hotel"])


def test_the_sets_that_wait_gives_have_one_order(sqlite_rig):
    charge = Books().tool()

    @workflow
    async def each(flow):
        done, _ = await asyncio.wait([asyncio.create_task(flow.step(str, n)) for n in range(6)])
        for task in done:
            await flow.call(charge, task.result())
            await flow.sleep(60)

    run_id = start(sqlite_rig, each)
    seen = [execute(sqlite_rig, run_id, each, after=61).status for _ in range(7)]
    assert seen == [*["waiting"] * 6, "completed"]


def test_a_timeout_of_wait_cannot_send_the_code_another_way(play):
    books = Books()
    page = books.tool("page")

    @workflow
    async def impatient(flow):
        slow = asyncio.create_task(flow.step(time.sleep, 0.4))
        if not (await asyncio.wait([slow], timeout=0.1))[0]:
            await flow.call(page)
        await slow
        await flow.sleep(60)

    assert (play(impatient).status, books.entries) == ("completed", [])


def test_a_call_whose_task_is_cancelled_before_it_starts_was_not_forgotten(play):
    async def limited(gate, call):
        async with gate:
            await call

    @workflow
    async def tidy(flow):
        queued = asyncio.create_task(limited(asyncio.Semaphore(0), flow.event("never")))
        await flow.sleep(1)
        queued.cancel()
        await flow.sleep(1)
        asyncio.create_task(flow.event("cancel")).cancel()

    assert play(tidy).status == "completed"


def test_nothing_is_done_after_a_forgotten_await(play):
    books = Books()
    charge, ship = books.tool(), books.tool("ship")

    @workflow
    async def forgetful(flow):
        flow.call(charge)
        await flow.call(ship)

    assert (play(forgetful).error.code, books.entries) == ("never_awaited", [])


def test_a_tool_cannot_be_called_by_way_of_an_executor(play):
    made = []
    pay = tool(name="pay", approval=True)(lambda: made.append(1))

    @workflow
    async def sly(flow):
        await asyncio.get_running_loop().run_in_executor(None, pay)

    assert ("plain function" in play(sly).error.message, made) == (True, [])


def test_reordered_partials_keep_their_own_results(sqlite_rig):
    def pricing(order):
        @workflow
        async def priced(flow):
            prices = await asyncio.gather(*(flow.step(partial(ord, it)) for it in order))
            await flow.sleep(60)
            return dict(zip(order, prices, strict=True))

        return priced

    run_id = start(sqlite_rig, "priced")
    execute(sqlite_rig, run_id, pricing("ab"))
    assert execute(sqlite_rig, run_id, pricing("ba"), after=61).output == {"a": 97, "b": 98}


@pytest.mark.parametrize("is_async", [True, False])
def test_many_calls_in_finally_blocks_are_all_unwound(sqlite_rig, monkeypatch, is_async):
    monkeypatch.setattr(warm, "KEPT_SECONDS", 0.1)
    release, unwound = Books().tool("release"), []

    async def branches(flow):
        async def one():
            with contextlib.ExitStack() as stack:
                stack.callback(unwound.append, 1)
                try:
                    await flow.event("go")
                finally:
                    await flow.call(release)

        await asyncio.gather(*(one() for _ in range(120)))

    def stacked(flow):
        with contextlib.ExitStack() as stack:
            for n in range(120):
                stack.callback(unwound.append, 1)
                stack.callback(flow.call, release, str(n))
            flow.event("go")

    many = workflow(branches if is_async else stacked)
    execute(sqlite_rig, start(sqlite_rig, many), many)
    assert until(lambda: len(unwound) == 120)
