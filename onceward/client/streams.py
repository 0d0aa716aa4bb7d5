"""Reading one run's stream."""

from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing

from onceward.client.scope import Scope
from onceward.client.waiting import Pending, Reason, Watch, async_follow, follow, look_seconds
from onceward.core.api.streaming import StreamItem, Weaver, foreign_cursor
from onceward.core.engine.events import TurnEnd
from onceward.core.engine.runs import ENDED
from onceward.models.db import deadlines
from onceward.service.access import known_id
from onceward.service.watching import journal_page, owned_version

PAGE_EVENTS = 64


class Stream:
    """Making one blocks, to check the owner and the cursor. Then iterate over it once."""

    def __init__(self, scope: Scope, run_id: str, after: str | None, timeout: float | None) -> None:
        self._scope, self._run_id = scope, known_id("run", run_id)
        with deadlines.within(look_seconds(timeout)):
            version = owned_version(scope.backend, scope.owner, self._run_id)
        self._weaver = Weaver(self._run_id, after)
        if self._weaver.seq > version.seq:
            raise foreign_cursor()
        self.exhausted = version.status in ENDED and self._weaver.seq == version.seq
        self._behind = True
        self.watch: Watch[list[StreamItem]] = Watch(
            look=self._look,
            topics=("journal", "text"),
            runs=() if version.status in ENDED else [self._run_id],
            timeout=timeout,
        )

    @property
    def caught_up(self) -> int | None:
        """The last event's number, unless it is known that more follow."""
        return None if self._behind else self._weaver.seq

    def items(self) -> Generator[StreamItem, None, None]:
        with closing(follow(self._scope.backend, self.watch)) as pages:
            while not self.exhausted:
                yield from next(pages)

    async def async_items(self) -> AsyncGenerator[StreamItem]:
        async with aclosing(async_follow(self._scope.backend, self.watch)) as pages:
            while not self.exhausted:
                for item in await anext(pages):
                    yield item

    def _look(self, reason: Reason) -> list[StreamItem] | Pending:
        backend, weaver, run_id = self._scope.backend, self._weaver, self._run_id
        items: list[StreamItem] = []
        if self._behind or reason.last or "journal" in reason.heard:
            events = journal_page(backend, self._scope.owner, run_id, weaver.seq, PAGE_EVENTS)
            self._behind = len(events) == PAGE_EVENTS
            for event in events:
                items += weaver.add_event(event)
                self.exhausted = isinstance(event.data, TurnEnd)
        if (reply := weaver.reply) and not self._behind and (items or reason.heard or reason.first):
            live = backend.broker.read_text(run_id, reply.attempt_id, reply.length)
            items += weaver.add_text(live)
        return items or Pending(
            f"Run {run_id} has not ended. Stream again from the last cursor.", [run_id]
        )
