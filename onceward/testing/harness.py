"""A whole deployment in the caller's process, with no servers."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from uuid import uuid4

from onceward.client.client import Client
from onceward.core import clock
from onceward.core.api.views import Run
from onceward.core.definitions.agents import Agent, Fleet
from onceward.core.definitions.workflows import Workflow
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import ConfigurationError, NotMigrated, OncewardError
from onceward.core.limits import positive_seconds
from onceward.core.settings import load_settings
from onceward.models import simulation, skipping
from onceward.models.db.tx import Tx
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.migrate import migrate
from onceward.models.reads import runs as run_views
from onceward.models.reads import versions
from onceward.service.backend import Backend
from onceward.tasks.engine.application.caller import call_on_start
from onceward.tasks.handlers import TaskHandlers
from onceward.testing.faults import Crash, Fault, LostReply, Plan, Point, Process
from onceward.testing.local_broker import LocalBroker
from onceward.workers.sweeper import Sweeper

Agents = Fleet | Agent | Workflow | Iterable[Agent | Workflow]
NextTime = Callable[[Tx], datetime | None]

_MOST_SKIPS = 500
_MOST_TIMERS = 5000


def fleet_of(given: Agents) -> Fleet:
    if isinstance(given, Fleet):
        return given
    listed: list[Any] = list(given) if isinstance(given, Iterable) else [given]
    workflows = [it for it in listed if isinstance(it, Workflow)]
    return Fleet([it for it in listed if not isinstance(it, Workflow)], workflows=workflows)


class Harness:
    """Runs agents and workflows on the real worker code and a temporary SQLite database.

    Nothing happens in the background. Work is done, on the calling thread, by `run`, `settle`,
    `advance` and `client.wait`.
    """

    def __init__(
        self, agents: Agents, *, owner: str = "tester", database_url: str | None = None
    ) -> None:
        """`database_url` names a scratch database to use instead. It must hold no runs."""
        self._fleet = agents = fleet_of(agents)
        self._skipped = 0.0
        self._plan = Plan(self._stop_all)
        self._working = threading.Lock()
        self._lives = 0
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="onceward-harness-")))
            urls = {
                "database_url": database_url or f"sqlite:///{folder / 'onceward.db'}",
                "broker_url": (folder / "broker").as_uri().replace("file", "filesystem", 1),
                "artifact_url": (folder / "artifacts").as_uri(),
            }
            self._backend = Backend(load_settings(**urls, lease_seconds=10))
            stack.callback(self._backend.close)
            self._broker = self._backend.broker = LocalBroker(urls["broker_url"], self._on_watch)
            with suppress(NotMigrated):
                if self._backend.read(simulation.run_ids):
                    raise ConfigurationError(
                        f"The database at {self._backend.database} holds runs. A harness rewrites "
                        "times and deletes rows, so give it an empty one."
                    )
            migrate(urls["database_url"])
            self.client = Client(owner, **urls)
            backend = Process(self._backend, "client", self._plan).backend
            self.client._scope = replace(self.client._scope, backend=backend)
            if agents.on_start:
                call_on_start(agents.on_start)
            self._start_worker()
            stack.callback(lambda: self._handlers.runtime.caller.threads.shutdown(wait=False))
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._worker.dead = True
        self._cleanup.close()

    def run(
        self,
        agent: Agent | Workflow | str,
        text: str | Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Run:
        """Submit a turn, or start a workflow with a dict of arguments, and `settle`.

        The options are those of `Client.submit` or `client.workflows.start`, `key` optional.
        """
        name = agent if isinstance(agent, str) else agent.name
        if name not in self._handlers.agents:
            served = ", ".join(self._handlers.agents)
            raise ConfigurationError(f"The harness has no agent {name!r}. It has: {served}.")
        start: Any = (
            self.client.workflows.start if name in self._fleet.workflows else self.client.submit
        )
        if isinstance(agent, Workflow):
            options.setdefault("version", agent.version)
        receipt = start(name, text, **{"key": uuid4().hex, **options})
        self.settle()
        return self.client.get(receipt.run_id)

    def settle(self) -> None:
        """Work until every run has ended, or needs a person or an event.

        Time that passes by itself is skipped: a lease, a back-off, a workflow's sleep, the wait for
        `quiet_at`. What `on_event` raises is raised here, and the event stays owed.
        """
        self._skip_along(skipping.next_lone_sleep if self._fleet.workflows else lambda tx: None)

    def advance(self, seconds: float | timedelta) -> None:
        """Let so much time pass in the database, and do the work that comes due on the way.

        `flow.now()` follows. The clock that tools read is unchanged.
        """
        until = self._skipped + positive_seconds("The time to skip", seconds)

        def next_time(tx: Tx) -> datetime | None:
            if self._skipped >= until:
                return None
            end = simulation.clock(tx) + timedelta(seconds=until - self._skipped)
            return min(skipping.next_of_any(tx) or end, end)

        if not self._fleet.workflows and (first := self._backend.read(next_time)):
            with self._working:
                self._skip_to(first)
        self._skip_along(next_time, most=None)

    def _skip_along(self, next_time: NextTime, most: int | None = _MOST_TIMERS) -> None:
        with self._working:
            for _ in islice(count(), most):
                self._work()
                if (at := self._backend.read(next_time)) is None:
                    return
                self._skip_to(at)
        raise OncewardError(
            f"Workflows were still busy after {most} sleeps. For one that never ends, use "
            "client.workflows.start and advance.",
            code="not_settling",
        )

    def _work(self) -> None:
        for _ in range(_MOST_SKIPS):
            self._deliver()
            if (seconds := self._backend.read(self._seconds_to_skip)) is not None:
                self._skip(seconds)
            elif not self._when_idle():
                return
        raise OncewardError(
            f"Runs were still busy after time was skipped {_MOST_SKIPS} times. Look for a "
            "back-off that never ends.",
            code="not_settling",
        )

    def crash_at(self, point: str) -> None:
        """Have the worker die when it next gets to a point such as "after dispatch refund".

        Another worker then takes over. `crashed` says whether it came to that.
        """
        if not point.startswith(("before ", "after ")):
            raise ConfigurationError(
                f"A point is 'before dispatch TOOL' or 'after dispatch TOOL', not {point!r}."
            )
        self._plan.reset(Fault(Point("worker", point)))

    @property
    def crashed(self) -> bool:
        """Whether a worker has died since the harness was made."""
        return self._lives > 1

    def _start_worker(self) -> None:
        self._lives += 1
        self._worker = Process(self._backend, "worker", self._plan)
        self._handlers = TaskHandlers(self._fleet, self._worker.backend, f"harness-{self._lives}")
        runtime = self._handlers.runtime
        runtime.skipped_seconds = self._skipped
        runtime.notifier.patience = runtime.settings.hook_seconds
        runtime.pause_before_retry = lambda: time.sleep(0.001)  # type: ignore[method-assign]
        self._broker.on_stop(runtime.request_reload)
        self._sweeper = Sweeper(runtime, self._handlers.agents)

    def _replace_worker(self) -> None:
        """What the dead worker had sent lands before any time is skipped, as `quiet_at` assumes."""
        runtime = self._handlers.runtime
        for attempt in list(runtime.stragglers):
            left = min(attempt.times_out_at + attempt.timeout - clock.now(), attempt.timeout)
            wait([attempt.future], max(left, 0))
        if not runtime.stragglers:
            runtime.caller.threads.shutdown(wait=False)
        self._start_worker()
        self._plan.after_crash()

    def _deliver(self) -> None:
        """Deliver wake-ups, and sweep, until neither gives more work."""
        wakeups = self._broker.wakeups
        while True:
            with suppress(Crash, LostReply):
                if not wakeups:
                    self._sweeper.sweep()
                    if not wakeups and not self._worker.dead:
                        return
                elif isinstance(wakeup := wakeups.popleft(), TurnWakeUp):
                    if wakeup.agent in self._handlers.agents:
                        self._handlers.execute(wakeup.run_id)
                else:
                    self._handlers.do_chore(wakeup)
            if self._worker.dead:
                self._replace_worker()

    def _seconds_to_skip(self, tx: Tx) -> float | None:
        times = simulation.due_times(tx, self._handlers.agents)
        held = [run_views.find(tx, run_id) for run_id in simulation.held_run_ids(tx)]
        if not self._handlers.runtime.stragglers:  # While a tool's thread lives, it is never quiet.
            holds = [hold for run in held if run for hold in run.held]
            times += [hold.quiet_at for hold in holds if hold.reason == "too_early"]
        # A held run's lost wake-up cannot be told from its next look-up, which is never the last.
        if self._plan.take_struck() and held:
            return REPUBLISH_SECONDS + 0.01
        if not times:
            return None
        seconds = (min(times) - simulation.clock(tx)).total_seconds()
        # What is due already, and was not swept, bears the stamp of an earlier sweep.
        return (seconds if seconds > 0 else REPUBLISH_SECONDS) + 0.01

    def _skip_to(self, at: datetime) -> None:
        self._skip(max((at - self._backend.read(simulation.clock)).total_seconds(), 0) + 0.01)

    def _skip(self, seconds: float) -> None:
        self._skipped += seconds
        self._handlers.runtime.skipped_seconds = self._skipped
        self._backend.commit("advance", lambda tx: simulation.advance(tx, seconds))
        self._handlers.runtime.cooldowns.clear()  # The sweeper reads what is left of them.

    def _on_watch(self, run_id: str) -> None:
        """Whoever waits for a run sends it nothing, so its timeouts pass too."""

        def next_time(tx: Tx) -> datetime | None:
            run = run_views.find(tx, run_id)
            if run is None or run.ended or run.needs_person:
                return None
            return skipping.next_of(tx, [run_id, *versions.unfinished_below(tx, run_id)])

        if not self._working.locked():
            self._skip_along(next_time)

    def _when_idle(self) -> bool:
        """Play a person's part, and say whether that gave the worker something to do."""
        return False

    def _stop_all(self) -> None:
        """Carry out the Stop of a fault."""
