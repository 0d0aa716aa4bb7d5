"""Noticing application code that is stuck, and draining a worker that it has spoiled."""

from collections import Counter
from collections.abc import Callable

from onceward.tasks.engine.application.caller import LOOP
from onceward.tasks.engine.runtime import Runtime
from onceward.workers.periodic import log

_BLOCKED_SECONDS = 1.0


class Watchdog:
    """It touches no server, so it sees what it must during an outage too."""

    def __init__(self, runtime: Runtime, drain: Callable[[], None]) -> None:
        self._runtime, self._drain = runtime, drain
        self.interval = min(runtime.settings.lease_seconds / 4, 1.0)
        self.stuck: Counter[str] = Counter()
        """For each tool or hook, how many calls outlive their deadlines or block the loop."""
        self.verdict: str | None = None
        """Why the worker is draining, if that was decided here."""
        self._blocker: str | None = None

    def check(self) -> None:
        runtime = self._runtime
        runtime.pauses.tick(self.interval)
        runtime.notifier.expire()
        stuck = runtime.caller.stuck()
        if (lost := stuck.total()) >= runtime.settings.lost_threads:
            label, count = stuck.most_common(1)[0]
            self._give_up(
                f"{lost} calls have outlived their deadlines, {count} of them in the {label}, and "
                "each keeps a thread. Give its clients a timeout, or raise ONCEWARD_LOST_THREADS."
            )
        if blocker := self._check_loop():
            stuck[blocker] = stuck[blocker] or 1
        for label in stuck.keys() - self.stuck.keys() - {blocker}:
            log.warning("The %s is stuck: a call of it lives on past its deadline", label)
        self.stuck = stuck

    def _check_loop(self) -> str | None:
        """Who blocks the loop that all async code shares, if anyone does."""
        blockage = LOOP.blockage()
        if blockage is None or blockage.seconds < _BLOCKED_SECONDS:
            if self._blocker:
                log.info("The %s no longer blocks the event loop", self._blocker)
            self._blocker = None
            return None
        label = blockage.by.label if blockage.by else "application's background work"
        if label != self._blocker:
            log.warning(
                "The %s is blocking the event loop, and every async tool waits for it. Await "
                "instead, use asyncio.to_thread, or make it a plain function.",
                label,
            )
        self._blocker = label
        overdue = blockage.by is None or blockage.by.overdue
        if overdue and blockage.seconds > self._runtime.settings.hook_seconds:
            self._give_up(f"The {label} has blocked the event loop for {blockage.seconds:.0f} s.")
        return label

    def _give_up(self, why: str) -> None:
        if self.verdict is None:
            self.verdict = why
            log.error("%s The worker drains, so that it can be started afresh.", why)
            self._drain()
