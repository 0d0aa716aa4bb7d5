"""Reading an answer's text a few times a second, and not word by word.

While a reply is nothing but more text, that goes straight to the listener. The SDK gets it later,
in one piece, and still makes the reply itself.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Protocol

from onceward.adapters.providers.pydantic_models.deltas import Joiner
from onceward.core.limits import KIB

TICK_SECONDS = 0.04
"""All of a loop's streams keep the same ticks, so that it wakes once for all of them."""
_QUIET_ROUNDS = 3
"""Of the loop, which bytes need to get from the kernel to their reader."""
_KEEPING_SECONDS = 1.0
"""The longest that the SDK is left without news."""
_AHEAD_BYTES = 256 * KIB
_DONE = b"[DONE]"


class Ahead(Protocol):
    last_text: str | None
    """The SDK's latest event, if that was text."""

    @property
    def room(self) -> int:
        """How many more characters the reply may have."""

    def say_ahead(self, text: str) -> None: ...


async def gathered(
    chunks: AsyncIterator[bytes], ahead: Ahead | None = None
) -> AsyncGenerator[bytes]:
    """Nothing waits until the first text has gone on, nor after anything that is not text."""
    reader = _Reader(ahead)
    task = asyncio.create_task(reader.read(chunks))
    task.add_done_callback(lambda _: reader.ready.set())
    try:
        while reader.waiting or not task.done():
            await reader.await_more()
            if data := reader.take():
                yield data
            if task.done():
                reader.ready.set()
            elif not reader.waiting:
                reader.wanted.set()
        if data := reader.take():
            yield data
        task.result()
    finally:
        reader.keep_until = 0
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


class _Reader:
    def __init__(self, ahead: Ahead | None) -> None:
        self._ahead = ahead
        self.keep_until = 0.0
        self.waiting = bytearray()
        self.ready, self.wanted = asyncio.Event(), asyncio.Event()
        self._joiner = Joiner()

    async def read(self, chunks: AsyncIterator[bytes]) -> None:
        loop = asyncio.get_running_loop()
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
            elif is_first and self._joiner.in_text:
                # Meanwhile the kernel gathers the rest, and one read fetches it.
                await asyncio.sleep(TICK_SECONDS - now % TICK_SECONDS)
                loop.call_soon(self._end_tick, len(self.waiting), _QUIET_ROUNDS)
            elif is_first:
                self.ready.set()

    async def await_more(self) -> None:
        """The SDK has taken all that it was given. If it said that as it came, it will say more."""
        if (
            self._ahead
            and self._ahead.last_text
            and self._ahead.last_text == self._joiner.last_text
        ):
            self.keep_until = asyncio.get_running_loop().time() + _KEEPING_SECONDS
        await self.ready.wait()
        self.keep_until = 0

    def take(self) -> bytes:
        data = bytes(self.waiting)
        self.waiting.clear()
        self.ready.clear()
        if self._ahead:
            self._ahead.last_text = None
        return self._joiner.join(data)

    def _end_tick(self, size: int, rounds: int) -> None:
        """Rounds, not time: on a busy loop, what a timer left unread would wait another tick."""
        loop = asyncio.get_running_loop()
        rounds = _QUIET_ROUNDS if len(self.waiting) > size else rounds - 1
        if rounds:
            loop.call_soon(self._end_tick, len(self.waiting), rounds)
            return
        may_keep = loop.time() < self.keep_until and not self.ready.is_set()
        may_keep = may_keep and self._ahead is not None and size < self._ahead.room
        if self._ahead and may_keep and (text := self._joiner.keep_back(bytes(self.waiting))):
            self.waiting.clear()
            self._ahead.say_ahead(text)
        elif self.waiting:
            self.ready.set()
