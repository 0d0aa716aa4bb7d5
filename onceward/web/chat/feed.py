"""Following one run until it ends or pauses, as chunks."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime
from time import monotonic

from onceward.client.scope import Scope
from onceward.client.streams import Stream
from onceward.client.waiting import Pending, Reason, Watch, async_follow
from onceward.core.api.streaming import StreamItem, TextDelta, TextReset
from onceward.core.chat.answers import Answer, Chunk
from onceward.core.chat.messages import Continuation
from onceward.core.chat.standing import RUNNING
from onceward.core.engine import events as ev
from onceward.service.chat.reading import sight

PATIENCE_SECONDS = 10.0
"""How long a stream stays open while its run waits for something other than a person."""
_LOOK_SECONDS = 2.0
_BUSY = (ev.ModelRequested, ev.ModelAccepted, ev.ToolAdmitted)


class Feed:
    """Making one blocks.

    With `wary`, text that was there before the feed is kept back until its worker shows a sign of
    life. It may be dead, and the reader could not take the text back.
    """

    def __init__(
        self, scope: Scope, run_id: str, answer: Answer, known: Continuation, *, wary: bool
    ) -> None:
        self._scope, self._run_id, self._answer, self._known = scope, run_id, answer, known
        self._stream = Stream(scope, run_id, None, None)
        self._wary, self._kept_back = wary, ""
        self._lease: datetime | None = None
        self._sight_at = monotonic() + _LOOK_SECONDS
        self._waiting_since: float | None = None

    async def chunks(self) -> AsyncGenerator[Chunk]:
        stream = self._stream.watch
        watch: Watch[list[Chunk]] = Watch(look=self._look, topics=stream.topics, runs=stream.runs)
        async with aclosing(async_follow(self._scope.backend, watch)) as pages:
            while not self._answer.finished:
                for chunk in await anext(pages):
                    yield chunk

    def _look(self, reason: Reason) -> list[Chunk] | Pending:
        found = self._stream.watch.look(reason)
        items = [] if isinstance(found, Pending) else found
        self._add(items)
        if (seq := self._stream.caught_up) is not None and not self._answer.finished:
            self._wary = False
            if "journal" in reason.heard and not items:  # As when the run has given up its worker.
                self._sight_at = 0
            if monotonic() >= self._sight_at:
                self._sight(seq)
        chunks = [chunk for chunk in self._answer.take() if self._known.keeps(chunk)]
        if isinstance(found, Pending) and not chunks:
            return replace(found, again_in=max(self._sight_at - monotonic(), 0))
        return chunks

    def _add(self, items: list[StreamItem]) -> None:
        """Only the last item can be live text. Any other delta is in the message that follows."""
        for item in items:
            if isinstance(item.data, TextReset):
                self._kept_back = ""
                self._answer.reset_text()
            elif not isinstance(item.data, TextDelta):
                if isinstance(item.data, ev.AssistantMessage):
                    self._kept_back = ""
                self._answer.add_event(item.data)
                self._waiting_since = None
                self._sight_at = 0
                if isinstance(item.data, _BUSY):
                    self._answer.stand(RUNNING)
                    self._sight_at = monotonic() + _LOOK_SECONDS
            elif item is items[-1] and self._wary:
                self._kept_back, self._sight_at = item.text, 0
            elif item is items[-1]:
                self._release(item.text)
                self._sight_at = monotonic() + _LOOK_SECONDS

    def _release(self, more: str = "") -> None:
        self._answer.add_text(self._kept_back + more)
        self._kept_back = ""

    def _sight(self, seq: int) -> None:
        seen, now = self._scope.backend.read(lambda tx: sight(tx, self._run_id)), monotonic()
        self._sight_at = now + (_LOOK_SECONDS / 4 if self._kept_back else _LOOK_SECONDS)
        if seen is None or seen.seq != seq:
            return  # The journal has more to tell.
        if self._kept_back and self._lease and seen.lease_until and seen.lease_until > self._lease:
            self._release()
        self._lease = seen.lease_until
        self._answer.stand(seen.standing)
        self._waiting_since = None if seen.standing == RUNNING else self._waiting_since or now
        if seen.standing.lasting or now - (self._waiting_since or now) >= PATIENCE_SECONDS:
            self._answer.pause(seen.open_waits)
