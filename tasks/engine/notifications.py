"""Calling `on_event`. A slow or hung call keeps no chore slot, so it delays nothing else."""

import threading
from collections.abc import Callable
from typing import Any

from onceward.core.engine.draft import Draft
from onceward.core.engine.events import Notification, RunDiverged, RunHeld, TurnEnd, WaitStart
from onceward.core.engine.wakeups import ChoreWakeUp
from onceward.models.engine.chores import Owed
from onceward.models.engine.commits import Write
from onceward.tasks.engine.application.call import Call
from onceward.tasks.engine.application.caller import Caller, note_failure, note_timeout
from onceward.tasks.engine.application.shares import PATIENCE_SECONDS, Share

_NOTIFIED = (RunHeld, RunDiverged, WaitStart, TurnEnd)
LABEL = "on_event hook"
NO_ROOM = "left for later"
_AT_ONCE = 32
_HUNG_FOR_ONE_EVENT = 3
"""Past this many threads lost to one event, it is left to other workers or to a restart."""


def owe_notifications(draft: Draft) -> Write | None:
    """A commit hook, for a fleet that has `on_event`."""
    numbered = enumerate(draft.changes.events, draft.run.seq + 1)
    owed = [str(seq) for seq, data in numbered if isinstance(data, _NOTIFIED)]
    return Owed([ChoreWakeUp("notify", draft.run.id, seq) for seq in owed]) if owed else None


class Notifier:
    def __init__(self, caller: Caller, seconds: float) -> None:
        self.patience = PATIENCE_SECONDS
        self._caller, self._seconds = caller, seconds
        self._share = Share(_AT_ONCE, _AT_ONCE)
        self._lock = threading.Lock()
        self._calls: dict[tuple[str, int], list[Call[None]]] = {}
        self._places: dict[Call[None], Callable[[], None]] = {}

    def deliver(
        self, hook: Callable[[Notification], Any], event: Notification, done: Callable[[], None]
    ) -> str:
        """Call the hook, and then `done`. If the hook raises at once, so does this."""
        self.expire()
        key, over = (event.run_id, event.seq), threading.Event()

        def work(call: Call[None]) -> None:
            try:
                call.invoke(lambda: hook(event))
            except BaseException as error:
                if not call.abandoned:
                    note_failure(LABEL, error)
                raise
            done()

        if self._is_under_way(key):
            return "under way"
        if (give_back := self._share.take(LABEL)) is None:
            return NO_ROOM
        with self._lock:
            call = self._caller.start(
                LABEL, self._seconds, work, lambda it: self._end(key, it, over)
            )
            self._calls.setdefault(key, []).append(call)
            self._places[call] = give_back
        if over.wait(0 if self._share.has_slow_work else self.patience):
            if call.error is not None:
                raise call.error
            return "delivered"
        return "under way"

    def expire(self) -> None:
        """A call past its deadline loses its place, and its event may be tried again."""
        for call in list(self._places):
            if call.seconds_left <= 0 and (give_back := self._places.pop(call, None)):
                note_timeout(call)
                self._caller.abandon(call)
                give_back()

    @property
    def busy(self) -> bool:
        return bool(self._places)

    def _is_under_way(self, key: tuple[str, int]) -> bool:
        with self._lock:
            calls = [it for it in self._calls.get(key, []) if not it.done]
            return len(calls) >= _HUNG_FOR_ONE_EVENT or any(it in self._places for it in calls)

    def _end(self, key: tuple[str, int], call: Call[None], over: threading.Event) -> None:
        with self._lock:
            self._calls[key].remove(call)
            if not self._calls[key]:
                del self._calls[key]
        if give_back := self._places.pop(call, None):
            give_back()
        over.set()
