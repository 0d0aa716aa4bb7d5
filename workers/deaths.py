"""Ending a dead worker's leases early.

Each worker holds a subscription in Redis, which ends when its process does, and says so in SQL. A
worker that merely loses the subscription takes that back at once. So one whose row still claims a
subscription that Redis does not have is very likely dead. That is only a hint: the takeover is the
usual one, and shortens no attempt's time to land.
"""

from collections.abc import Callable
from hashlib import sha256

from onceward.adapters.broker.urls import parse_broker_url
from onceward.core import clock
from onceward.models.engine import workers
from onceward.tasks.engine.runtime import Runtime
from onceward.workers.periodic import log

_TICKS_PER_SURVEY = 2


class DeathWatch:
    interval = 0.2

    def __init__(self, runtime: Runtime, announce: Callable[[], None]) -> None:
        """`announce` writes this worker's row, with `broker_id` as it then is."""
        self._runtime, self._announce = runtime, announce
        address = str(parse_broker_url(runtime.settings.broker_url))
        self._broker_id = sha256(address.encode()).hexdigest()[:16]
        self._announced: str | None = None
        self._subscribed_for = 0.0
        self._seen: set[str] | None = None
        """Workers counted since this one's subscription last broke. None if it never has."""
        self._missing_since: dict[str, float] = {}
        self._ticks = 0

    @property
    def broker_id(self) -> str | None:
        """Workers that spell Redis's address differently may be on different servers."""
        broker = self._runtime.backend.broker
        return None if broker.subscribed_for() is None else self._broker_id

    def start(self) -> None:
        self._runtime.backend.broker.subscribe_worker(self._runtime.name)

    def others_are_cut_off(self) -> bool:
        """Whether a worker lives although its leases have lapsed, as just after a switchover."""
        backend = self._runtime.backend
        lapsed = backend.read(lambda tx: workers.lapsed(tx, self._broker_id))
        counted = backend.broker.count_subscribers(lapsed) if lapsed else None
        return counted is not None and any(counted.counts.values())

    def tick(self) -> None:
        seconds = self._runtime.backend.broker.subscribed_for()
        if seconds is None or seconds < self._subscribed_for:
            # What broke this subscription may have broken others, whose workers cannot yet say so.
            self._seen, self._missing_since = set(), {}
        self._subscribed_for = seconds or 0.0
        if (broker_id := self.broker_id) != self._announced:
            self._announce()
            self._announced = broker_id
        if self._missing_since or self._ticks % _TICKS_PER_SURVEY == 0:
            if broker_id:
                self._survey()
            else:
                self._withdraw()
        # Not reached in an outage, so that no tick which does nothing is logged as its end.
        self._ticks += 1

    def _withdraw(self) -> None:
        """A heartbeat that was under way when the subscription broke may have claimed it again."""
        runtime = self._runtime
        if runtime.backend.read(lambda tx: workers.broker_id_of(tx, runtime.name)):
            self._announce()

    def _survey(self) -> None:
        runtime, backend = self._runtime, self._runtime.backend
        watched = backend.read(lambda tx: workers.watched_by(tx, runtime.name, self._broker_id))
        asked_at = clock.now()
        counted = backend.broker.count_subscribers(watched) if watched else None
        if counted is None or (counted.subscribed_for or -1) < self._subscribed_for:
            self._missing_since = {}
            return
        missing = {name for name in watched if not counted.counts[name]}
        if self._seen is not None:
            self._seen = self._seen.intersection(missing).union(set(watched) - missing)
            missing &= self._seen
        self._missing_since = {it: self._missing_since.get(it, clock.now()) for it in missing}
        for name, since in self._missing_since.items():
            if asked_at - since >= runtime.settings.takeover_seconds:
                self._declare_dead(name)

    def _declare_dead(self, name: str) -> None:
        backend = self._runtime.backend
        runs = backend.commit("death", lambda tx: workers.declare_dead(tx, name, self._broker_id))
        if runs is not None:
            log.warning("Worker %s has died. Its %d runs are taken over at once.", name, runs)
