"""Weaving live text into a journal, so that a reader can resume anywhere. There is no I/O here.

Live text is only a head start on a reply's final message. A position says how much of the open
attempt's text the reader has had, and the rest is given just before that message.
"""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Self
from zlib import crc32

from onceward.core.engine import events as ev
from onceward.core.engine.results import clean_text
from onceward.core.errors import InvalidCommand

_CURSOR = re.compile(r"(\w{8})-(\d{1,9})(?:-(\d{1,9})-(\d{1,9})-(\d{1,12})-(\d{1,10}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class TextDelta:
    """More of this attempt's reply."""

    type: ClassVar[str] = "text/delta"
    effect: str
    attempt: int
    text: str


@dataclass(frozen=True, slots=True)
class TextReset:
    """This attempt's text so far is void."""

    type: ClassVar[str] = "text/reset"
    effect: str
    attempt: int


@dataclass(frozen=True, slots=True, kw_only=True)
class StreamItem:
    """A journal event, or a `text/delta` or `text/reset`, which have no `seq` or `at`."""

    cursor: str
    run_id: str
    type: str
    data: Any
    seq: int | None = None
    at: datetime | None = None

    @property
    def text(self) -> str:
        """The text of a delta. Any other item has none."""
        return self.data.text if isinstance(self.data, TextDelta) else ""


@dataclass(frozen=True, slots=True)
class Reply:
    """An attempt at a model request, and how much of its text has been given."""

    effect: str
    attempt: int
    length: int = 0
    checksum: int = 0

    @property
    def attempt_id(self) -> str:
        return f"{self.effect}@{self.attempt}"

    def extended(self, text: str) -> Self:
        checksum = crc32(text.encode(errors="surrogatepass"), self.checksum)
        return replace(self, length=self.length + len(text), checksum=checksum)


class Weaver:
    """Turns events and live text into items. Its whole state is in each item's cursor."""

    def __init__(self, run_id: str, cursor: str | None) -> None:
        self.run_id = run_id
        self.seq = 0
        self.reply: Reply | None = None
        if cursor is None or cursor == "":
            return
        found = _CURSOR.fullmatch(cursor.strip()) if isinstance(cursor, str) else None
        if found is None or found[1] != run_id[:8]:
            raise foreign_cursor()
        self.seq = int(found[2])
        if found[3]:
            self.reply = Reply(found[3], int(found[4]), int(found[5]), int(found[6]))

    def add_text(self, text: str) -> list[StreamItem]:
        if not text or self.reply is None:
            return []
        self.reply = self.reply.extended(text)
        return [self._item(TextDelta(self.reply.effect, self.reply.attempt, clean_text(text)))]

    def add_event(self, event: ev.Event) -> list[StreamItem]:
        items: list[StreamItem] = []
        match data := event.data:
            case ev.AssistantMessage():
                items = self._finish(Reply(data.effect, data.attempt), data.message.text)
            case ev.ModelLost():
                items = self._reset()
            case ev.ModelRequested() | ev.ModelTurnedAway() | ev.ModelNotStarted() | ev.TurnEnd():
                items = self._reset() if self.reply and self.reply.length else []
                opens = isinstance(data, ev.ModelRequested)
                self.reply = Reply(event.data.effect, event.data.attempt) if opens else None
        self.seq = event.seq
        item = StreamItem(
            cursor=self._cursor(),
            run_id=self.run_id,
            type=event.type,
            data=data,
            seq=event.seq,
            at=event.at,
        )
        return [*items, item]

    def _finish(self, fresh: Reply, text: str) -> list[StreamItem]:
        """Give what live text did not. If that was not how the message begins, start again."""
        items = []
        if self.reply is None or self.reply != fresh.extended(text[: self.reply.length]):
            items = self._reset()
            self.reply = fresh
        items += self.add_text(text[self.reply.length :])
        self.reply = None
        return items

    def _reset(self) -> list[StreamItem]:
        void, self.reply = self.reply, None
        return [self._item(TextReset(void.effect, void.attempt))] if void else []

    def _item(self, data: TextDelta | TextReset) -> StreamItem:
        return StreamItem(cursor=self._cursor(), run_id=self.run_id, type=data.type, data=data)

    def _cursor(self) -> str:
        place = f"{self.run_id[:8]}-{self.seq}"
        if reply := self.reply:
            return f"{place}-{reply.effect}-{reply.attempt}-{reply.length}-{reply.checksum}"
        return place


def foreign_cursor() -> InvalidCommand:
    return InvalidCommand("after: must be the cursor of an item in this run's stream, or None.")
