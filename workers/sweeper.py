"""Publishing work that is due and that no message is known to be on its way to."""

import random
from collections.abc import Collection, Sequence
from functools import partial
from itertools import takewhile
from time import monotonic

from onceward.core import clock
from onceward.models.db.tx import Tx
from onceward.models.engine import fairness, lines, sweeps
from onceward.models.turns.cooldowns import seconds_left
from onceward.service import timed
from onceward.tasks.engine.runtime import Runtime
from onceward.workers.consumer.bypass import Bypass
from onceward.workers.gate_sweep import GateSweep

BATCH = 100
OWNERS_PER_SWEEP = 10
OVERTAKING = 10
LINED_UP = 1000


class Sweeper:
    """It adds to a queue only while that is short, so a backlog never multiplies its messages."""

    def __init__(
        self, runtime: Runtime, agents: Sequence[str], bypass: Bypass | None = None
    ) -> None:
        self._runtime, self._bypass = runtime, bypass
        self._survey = sweeps.Survey(agents, timed.QUERIES)
        self._last_owner = ""
        self._gates = GateSweep(runtime)
        self.swept_at = clock.now()
        self.interval = min(runtime.settings.lease_seconds / 4, 0.5)

    def sooner(self) -> float:
        return self._gates.next_at - clock.now()

    def sweep(self) -> bool:
        """Says whether a whole batch was published, so that more may be waiting."""
        runtime, backend = self._runtime, self._runtime.backend
        runtime.borrowed.close_idle()
        self._gates.sweep()
        due, cooldowns = backend.read(lambda tx: (self._survey(tx), seconds_left(tx)))
        self.swept_at = clock.now()
        runtime.cooldowns.update({model: monotonic() + left for model, left in cooldowns.items()})
        more = timed.fire(backend, due.timed)
        more = self._publish(due) or more
        return self._line_up(sorted(due.late)) or more

    def _line_up(self, agents: Sequence[str]) -> bool:
        """So that a run which wakes need not wait behind another owner's thousands."""
        work = partial(lines.join_late, agents=agents, limit=LINED_UP)
        return bool(agents) and self._runtime.backend.commit("line up", work) == LINED_UP

    def _publish(self, due: sweeps.Due) -> bool:
        runtime, backend = self._runtime, self._runtime.backend
        if due.parked:
            self._unpark()
        if self._bypass and self._bypass.needed():
            return self._fill_lanes(due, self._bypass)
        resuming = [agent for agent in due.resuming if self._is_short(agent, urgent=True)]
        queued = [agent for agent in due.queued if self._is_short(agent)]
        # Parked runs leave their wake-ups in the queue. Others need not wait for those to drain.
        blocked = due.queued.difference(queued) if due.parked else ()
        overtaking = [it for it in blocked if backend.broker.depth(it, urgent=True) == 0]
        chores = due.chores and self._is_short(None)

        def stamp(tx: Tx) -> bool:
            # Wake-ups for held runs overtake turns, so no more are sent than can be served now.
            room = min(runtime.look_ups.room, BATCH)
            for agent in _shuffled(resuming):
                sweeps.sweep_resuming(tx, agent, BATCH, takeovers=runtime.may_take_over())
                room -= sweeps.sweep_holds(tx, agent, room) if room else 0
            for agent in queued:
                sweeps.sweep_queued(tx, agent, BATCH)
            for agent in overtaking:
                sweeps.sweep_queued(tx, agent, OVERTAKING, urgent=True)
            if chores:
                sweeps.sweep_chores(tx, BATCH)
            more_holds = bool(resuming) and not (room or runtime.look_ups.has_slow_work)
            return more_holds or len(tx.outbox.wakeups) >= BATCH

        found = bool(resuming or queued or overtaking or chores)
        return found and backend.commit("sweep", stamp)

    def _fill_lanes(self, due: sweeps.Due, bypass: Bypass) -> bool:
        """With no broker, wake-ups go to this worker, so it stamps only what it has room for."""
        runtime, turns = self._runtime, bypass.turns.room()
        stops, chores = (lane.room() if due.chores else 0 for lane in (bypass.stops, bypass.chores))

        def stamp(tx: Tx) -> bool:
            look_ups = runtime.look_ups.room

            def room() -> int:
                return max(turns - len(tx.outbox.wakeups), 0)

            for agent in takewhile(lambda _: room(), _shuffled(due.resuming)):
                sweeps.sweep_resuming(tx, agent, room(), takeovers=runtime.may_take_over())
                look_ups -= sweeps.sweep_holds(tx, agent, min(look_ups, room()))
            for agent in takewhile(lambda _: room(), _shuffled(due.queued)):
                sweeps.sweep_queued(tx, agent, room())
            for limit, only_stops in ((stops, True), (chores, False)):
                if limit:
                    sweeps.sweep_chores(tx, limit, stops=only_stops)
            return bool(tx.outbox.wakeups)

        found = stops or chores or (turns and (due.resuming or due.queued))
        return bool(found) and runtime.backend.commit("sweep", stamp)

    def _unpark(self) -> None:
        """A run that lets go wakes its owner's next. This covers a worker that died in between."""
        backend, limit = self._runtime.backend, self._runtime.settings.runs_per_owner

        def unpark_next(tx: Tx) -> str | None:
            if owner := fairness.next_parked_owner(tx, self._last_owner):
                fairness.unpark(
                    tx, owner, limit - fairness.executing(tx, owner) if limit else BATCH
                )
            return owner

        for _ in range(OWNERS_PER_SWEEP):
            self._last_owner = backend.commit("unpark", unpark_next) or ""
            if not self._last_owner:
                break

    def _is_short(self, agent: str | None, *, urgent: bool = False) -> bool:
        depth = self._runtime.backend.broker.depth(agent, urgent=urgent)
        return depth is not None and depth < BATCH


def _shuffled(agents: Collection[str]) -> list[str]:
    """So that one agent's backlog does not always take the room."""
    return random.sample(list(agents), len(agents))
