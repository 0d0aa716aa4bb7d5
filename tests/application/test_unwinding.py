"""Giving up replayed async code, at whatever point it stands."""

import asyncio
from types import SimpleNamespace

import anyio

from onceward.tasks.engine.replay.async_program import AsyncProgram
from tests.support.waiting import until


def test_a_task_that_has_yet_to_begin_leaves_no_coroutine_unawaited():
    unwound = []

    async def child():
        try:
            await asyncio.Future()
        finally:
            unwound.append(True)

    async def code(program):
        async with anyio.create_task_group() as group:
            program.unwind()
            group.start_soon(child)

    program = AsyncProgram(SimpleNamespace(label="agent", function=code), 60)
    program.start()
    until(lambda: program.closed and not program.started.tasks)
    assert unwound == [True]


def test_a_task_that_is_cleaning_up_is_not_cancelled_again_for_one_that_has_yet_to_begin():
    cleaned = []

    async def nest(depth):
        await (asyncio.gather(nest(depth - 1)) if depth else asyncio.Future())

    async def code(program):
        program.unwind()
        nested = asyncio.create_task(nest(4))
        try:
            await program.refuse()
        finally:
            await asyncio.sleep(0.01)
            cleaned.append(nested.cancelled())

    program = AsyncProgram(SimpleNamespace(label="agent", function=code), 60)
    program.start()
    until(lambda: program.closed and not program.started.tasks)
    assert cleaned == [True]
