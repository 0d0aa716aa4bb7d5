"""A whole deployment in the caller's process, with no servers."""

import threading
import time
from collections.abc import Iterable
from concurrent.futures import wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from uuid import uuid4

from onceward.client.client import Client
from onceward.core import clock
from onceward.core.api.views import Run
from onceward.core.definitions.agents import Agent, Fleet
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import ConfigurationError, NotMigrated, OncewardError
from onceward.core.limits import positive_seconds
from onceward.core.settings import load_settings
from onceward.models import simulation
from onceward.models.db.tx import Tx
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.migrate import migrate
from onceward.models.reads import runs as run_views
from onceward.service.backend import Backend
from onceward.tasks.engine.application.caller import call_on_start
from onceward.tasks.handlers import TaskHandlers
from onceward.testing.faults import Crash, Fault, LostReply, Plan, Point, Process
from onceward.testing.local_broker import LocalBroker
from onceward.workers.sweeper import Sweeper

Agents = Fleet | Agent | Iterable[Agent]

_MOST_SKIPS = 500


class Harness:
    """Runs agents on the real worker code and a temporary SQLite database.

    Nothing happens in the background. Work is done, on the calling thread, by `run`, `settle`,
    `advance` and `client.wait`.
    """

    def __init__(
        self, agents: Agents, *, owner: str = "tester", database_url: str | None = None
    ) -> None:
        """`database_url` names a scratch database to use instead. It must hold no runs."""
        if not isinstance(agents, Fleet):
            agents = Fleet([agents] if isinstance(agents, Agent) else agents)
        self._fleet = agents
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

    def run(self, agent: Agent | str, text: str, **options: Any) -> Run:
        """Submit a turn and `settle`. The options are those of `Client.submit`, `key` optional."""
        name = agent.name if isinstance(agent, Agent) else agent
        if name not in self._handlers.agents:
            served = ", ".join(self._handlers.agents)
            raise ConfigurationError(f"The harness has no agent {name!r}. It has: {served}.")
        receipt = self.client.submit(name, text, **{"key": uuid4().hex, **options})
        self.settle()
        return self.client.get(receipt.run_id)

    def settle(self) -> None:
        """Work until every run has ended or needs a person.

        Time that passes by itself is skipped: a lease, a back-off, the wait for `quiet_at`.
        What `on_event` raises is raised here, and the event stays owed.
        """
        with self._working:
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

    def advance(self, seconds: float | timedelta) -> None:
        """Let time pass in the database, then `settle`. The clock that tools read is unchanged."""
        with self._working:
            self._skip(positive_seconds("The time to skip", seconds))
        self.settle()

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

    def _skip(self, seconds: float) -> None:
        self._backend.commit("advance", lambda tx: simulation.advance(tx, seconds))
        self._handlers.runtime.cooldowns.clear()  # The sweeper reads what is left of them.

    def _on_watch(self) -> None:
        if not self._working.locked():
            self.settle()

    def _when_idle(self) -> bool:
        """Play a person's part, and say whether that gave the worker something to do."""
        return False

    def _stop_all(self) -> None:
        """Carry out the Stop of a fault."""
