"""Reading an answer's text a few times a second, and not word by word.

While a reply is nothing but more text, that goes straight to the listener. The SDK gets it later,
in one piece, and still makes the reply itself.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Protocol

from onceward.adapters.providers.pydantic_models.connections import before_read
from onceward.adapters.providers.pydantic_models.deltas import Joiner
from onceward.core.limits import KIB

TICK_SECONDS = 0.04
"""All of a loop's streams keep the same ticks, so that it wakes once for all of them."""
_BACKLOG_BYTES = 32 * KIB
"""After a read of so much, more is likely to be waiting already."""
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
        self._hears_reads = False

    async def read(self, chunks: AsyncIterator[bytes]) -> None:
        before_read.set(self._rest)
        tail, is_ending = b"", False
        async for chunk in chunks:
            self.waiting += chunk
            # At this, OpenAI's SDK reads the rest of the body itself, so we must not be reading.
            is_ending = is_ending or _DONE in tail + chunk
            tail = (tail + chunk)[-len(_DONE) :]
            if is_ending or len(self.waiting) > _AHEAD_BYTES:
                await self._hand_over()
            elif not self._hears_reads and not self._say_ahead():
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

    async def _rest(self) -> None:
        """All that the last read brought is here. While we rest, the kernel gathers more."""
        self._hears_reads, size = True, len(self.waiting)
        if size and not self._say_ahead():
            await self._hand_over()
        if self._joiner.in_text and size < _BACKLOG_BYTES:
            await asyncio.sleep(TICK_SECONDS - asyncio.get_running_loop().time() % TICK_SECONDS)

    async def _hand_over(self) -> None:
        self.wanted.clear()
        self.ready.set()
        await self.wanted.wait()

    def _say_ahead(self) -> bool:
        """Whether all that waited was more text, which the listener now has."""
        may_keep = asyncio.get_running_loop().time() < self.keep_until and not self.ready.is_set()
        if not (self._ahead and may_keep and len(self.waiting) < self._ahead.room):
            return False
        if text := self._joiner.keep_back(bytes(self.waiting)):
            self.waiting.clear()
            self._ahead.say_ahead(text)
        return bool(text)
