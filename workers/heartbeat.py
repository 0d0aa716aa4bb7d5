"""Renewing the leases of the runs that this process really holds."""

from collections.abc import Callable
from math import inf

from onceward.core import clock
from onceward.models.db.tx import Tx
from onceward.models.engine import admissions, workers
from onceward.models.engine.gates import settling
from onceward.models.engine.workers import Presence
from onceward.tasks.engine.runtime import Runtime

BEATS_PER_LEASE = 4


class Heartbeat:
    def __init__(self, runtime: Runtime, presence: Callable[[], Presence] | None) -> None:
        self._runtime = runtime
        self._presence = presence
        self._lease = runtime.settings.lease_seconds
        self.interval = self._lease / BEATS_PER_LEASE
        self._last_beat = clock.now()
        self._outage_ended = -inf

    def start(self, *, after_outage: bool = False) -> None:
        """Beat for the first time. However long start-up took, that was no outage."""
        self._last_beat = clock.now()
        # A worker that starts just after the server did has seen no outage, but others may have.
        calm_for = 0 if after_outage else self._runtime.backend.read(workers.server_uptime)
        self._outage_ended = clock.now() - calm_for
        self.beat()

    def beat(self) -> None:
        runtime = self._runtime
        # Of two executions of one run, the one that is known to have the claim comes last.
        executions = sorted(runtime.executions.copy().values(), key=lambda e: e.claimed)
        claims = {e.run_id: e.token for e in executions if e.renewable}
        alive = {(run_id, attempt.effect) for attempt, run_id in runtime.stragglers.items()}

        def renew(tx: Tx) -> list[str]:
            if self._presence:  # Its row before its runs, as when it is declared dead.
                workers.announce(tx, self._presence(), self._lease)
            changed = workers.renew(tx, claims, self._lease)
            admissions.postpone_quiet(tx, alive, runtime.settings.alive_seconds)
            settling.keep_places(tx, alive, runtime.settings.alive_seconds)
            return changed

        changed, _ = runtime.backend.database.transact("heartbeat", renew, urgent=True)
        if not self.renewing():
            self._outage_ended = clock.now()
        self._last_beat = clock.now()
        for run_id in changed:
            runtime.request_reload(run_id)

    def renewing(self) -> bool:
        """False once a gap is long enough to have cost some worker its leases.

        Another worker may have beaten one interval earlier than this one, hence the margin.
        """
        return clock.now() - self._last_beat < self._lease - self.interval

    def may_take_over(self) -> bool:
        """What kept this worker from the database may have kept the lease's holder from it too."""
        return self.renewing() and clock.now() - self._outage_ended > self._lease
