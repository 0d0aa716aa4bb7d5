import asyncio
import subprocess
import sys
import threading

import pytest

from onceward.adapters.event_loop import Loop

LOOP = Loop("test")


@pytest.mark.parametrize(
    ("raised", "seen"),
    [
        (SystemExit, SystemExit),
        (KeyboardInterrupt, KeyboardInterrupt),
        (asyncio.CancelledError, RuntimeError),
    ],
)
def test_nothing_that_a_coroutine_or_its_task_raises_ends_the_loop(raised, seen):
    async def fail():
        raise raised

    async def fail_in_a_task():
        await asyncio.create_task(fail())

    for coroutine in (fail, fail_in_a_task):
        assert isinstance(LOOP.submit(coroutine()).exception(60), seen)
    assert LOOP.submit(asyncio.sleep(0, "alive")).result(60) == "alive"


def test_cancelling_the_future_cancels_the_coroutine():
    started, ended = threading.Event(), threading.Event()

    async def wait():
        try:
            started.set()
            await asyncio.Event().wait()
        finally:
            ended.set()

    future = LOOP.submit(wait())
    assert started.wait(60) and future.cancel()
    assert ended.wait(60)


def test_a_forked_child_gets_a_loop_of_its_own():
    code = """if True:
        import asyncio, os
        from onceward.adapters.event_loop import Loop
        loop = Loop("test")
        loop.submit(asyncio.sleep(0)).result()
        if os.fork():
            os.wait()
        print(loop.submit(asyncio.sleep(0, "ran")).result(30))
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "ran\nran\n"
