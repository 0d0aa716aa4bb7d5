"""Reading an answer's text a few times a second, and not word by word."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator

from onceward.adapters.providers.pydantic_models.deltas import Joiner
from onceward.core.limits import KIB

TICK_SECONDS = 0.04
"""All of a loop's streams keep the same ticks, so that it wakes once for all of them."""
_READING_SECONDS = 0.002
_AHEAD_BYTES = 256 * KIB
_DONE = b"[DONE]"


async def gathered(chunks: AsyncIterator[bytes]) -> AsyncGenerator[bytes]:
    """Nothing waits until the first text has gone on, nor after anything that is not text."""
    reader = _Reader()
    task = asyncio.create_task(reader.read(chunks))
    task.add_done_callback(lambda _: reader.ready.set())
    try:
        while reader.waiting or not task.done():
            await reader.ready.wait()
            if data := reader.take():
                yield data
            if task.done():
                reader.ready.set()
            elif not reader.waiting:
                reader.wanted.set()
        task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


class _Reader:
    def __init__(self) -> None:
        self.waiting = bytearray()
        self.ready, self.wanted = asyncio.Event(), asyncio.Event()
        self._joiner = Joiner()

    async def read(self, chunks: AsyncIterator[bytes]) -> None:
        loop, paused_at = asyncio.get_running_loop(), 0.0
        tail, is_ending = b"", False
        async for chunk in chunks:
            is_first, now = not self.waiting, loop.time()
            self.waiting += chunk
            # At this, OpenAI's SDK reads the rest of the body itself, so we must not be reading.
            is_ending = is_ending or _DONE in tail + chunk
            tail = (tail + chunk)[-len(_DONE) :]
            if is_ending or len(self.waiting) > _AHEAD_BYTES:
                self.wanted.clear()
                self.ready.set()
                await self.wanted.wait()
            elif is_first and self._joiner.in_text and now > paused_at:
                # Meanwhile the kernel gathers the rest, and one read fetches it.
                tick = (now // TICK_SECONDS + 1) * TICK_SECONDS
                paused_at = tick + _READING_SECONDS
                loop.call_at(paused_at, self.ready.set)
                await asyncio.sleep(tick - now)
            elif is_first:
                self.ready.set()

    def take(self) -> bytes:
        data = bytes(self.waiting)
        self.waiting.clear()
        self.ready.clear()
        return data and self._joiner.join(data)
