"""A worker, which is one process: turns, stops, spills, commands, the heartbeat and the sweeper."""

import gc
import os
import resource
import secrets
import socket
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from onceward.adapters.providers.resolving import resolve_model
from onceward.core import clock, codec
from onceward.core.adopted.agents import AdoptedAgent
from onceward.core.definitions.agents import Fleet
from onceward.core.definitions.tools import ToolSource
from onceward.core.engine.results import describe_exception
from onceward.core.errors import ConfigurationError, OncewardError, Unavailable
from onceward.core.quoting import first_few
from onceward.core.settings import Settings
from onceward.models.engine import workers
from onceward.models.engine.workers import Presence, WorkerState
from onceward.models.migrate import check_migrated
from onceward.service.backend import Backend
from onceward.tasks.engine.application.caller import call_on_start, note_failure
from onceward.tasks.engine.observer import Observer
from onceward.tasks.engine.runtime import Runtime
from onceward.tasks.plans.feature import offers_of
from onceward.tasks.turns.model_memory import memory_of
from onceward.workers.consumer.main import Consumer
from onceward.workers.dealer import Dealer
from onceward.workers.deaths import DeathWatch
from onceward.workers.heartbeat import Heartbeat
from onceward.workers.isolation import Isolation
from onceward.workers.loading import load_fleet
from onceward.workers.monitoring.health import LOOPBACK, StatusServer
from onceward.workers.monitoring.logs import LogFormat, LogLevel
from onceward.workers.monitoring.metrics import StuckCalls, WorkerMetrics
from onceward.workers.monitoring.observers import observe
from onceward.workers.monitoring.progress import WatchedHandlers
from onceward.workers.pacing import Pacer
from onceward.workers.periodic import Periodic, log
from onceward.workers.sweeper import Sweeper
from onceward.workers.watchdog import Watchdog

DEFAULT_CONCURRENCY = 32
_FILES_FOR_EACH_RUN, _OTHER_FILES = 3, 256
_STATEMENTS_WITHOUT_PROGRESS = 3
"""One statement may time out, and be tried again, in a healthy worker."""


class Worker:
    def __init__(
        self,
        app: str,
        settings: Settings,
        *,
        concurrency: int = DEFAULT_CONCURRENCY,
        agents: Sequence[str] = (),
        http_port: int | None = None,
        http_address: str = LOOPBACK,
        log_level: LogLevel = "info",
        log_format: LogFormat = "text",
    ) -> None:
        """Serves the given agents of the fleet, or all of them. A port gives health and metrics."""
        self._backend = Backend(settings, primary_only=True)
        self._fleet = load_fleet(app)
        check_migrated(self._backend.database)
        self.name = f"onceward-{os.getpid()}-{secrets.token_hex(2)}@{socket.gethostname()}"
        self.handlers = WatchedHandlers(self._fleet, self._backend, self.name, concurrency)
        if unknown := [name for name in agents if name not in self.handlers.agents]:
            raise ConfigurationError(
                f"{app} has no agent {unknown[0]!r}. It has: {', '.join(self.handlers.agents)}."
            )
        self._agents = list(dict.fromkeys(agents or self.handlers.agents))
        self._offers = codec.encode(offers_of(self._fleet, self._agents))
        self._concurrency = concurrency
        self._pacer = Pacer(self.handlers.runtime.executions, self.handlers.runtime.draining)
        self.handlers.dealer = Dealer(self._backend, self._agents, self._execute)
        self.consumer = Consumer(
            self.handlers,
            broker_url=settings.broker_url,
            agents=self._agents,
            concurrency=concurrency,
            name=self.name,
        )
        self.heartbeat = Heartbeat(self.handlers.runtime, self._presence)
        self.handlers.runtime.may_take_over = self.heartbeat.may_take_over
        self.handlers.runtime.isolate = Isolation(
            app, self.handlers.runtime, log_level=log_level, log_format=log_format
        )
        self.watchdog = Watchdog(self.handlers.runtime, self.consumer.request_drain)
        self._deaths = DeathWatch(self.handlers.runtime, self._announce)
        self._sweeper = Sweeper(self.handlers.runtime, self._agents, self.consumer.bypass)
        self._backend.broker.fall_back_on(self.consumer.bypass)
        self._observers: list[Observer] = []
        if http_port is not None:
            self._serve_status(http_address, http_port)

    def run(self) -> None:
        """Serve until SIGTERM or SIGINT, then drain. Call it on the main thread."""
        _switch_threads_less()
        _allow_open_files(_FILES_FOR_EACH_RUN * self._concurrency + _OTHER_FILES)
        runtime = self.handlers.runtime
        start_fleet(self._fleet)
        self._load_models()
        flush = observe(runtime, *self._observers)
        threads = [
            Periodic("heartbeat", self.heartbeat.interval, self.heartbeat.beat),
            # In step with the workers' polls, it would offer a run to the same one every time.
            Periodic(
                "sweeper",
                self._sweeper.interval,
                self._sweep,
                jitter=0.4,
                sooner=self._sweeper.sooner,
            ),
            Periodic("watchdog", self.watchdog.interval, self.watchdog.check),
            Periodic("death-watch", self._deaths.interval, self._deaths.tick),
        ]
        self._backend.broker.on_stop(runtime.request_reload)
        # What start-up made lives for ever, and full collections need not walk it again.
        gc.freeze()
        self._deaths.start()
        self.heartbeat.start(after_outage=self._deaths.others_are_cut_off())
        for thread in threads:
            thread.start()
        try:
            self.consumer.run(self._on_ready)
            await_stragglers(runtime)
            log.info("Worker %s has drained", self.name)
        finally:
            for thread in threads:
                thread.stop()
            self._close()
            flush()
        if self.watchdog.verdict:
            raise Unavailable(self.watchdog.verdict, code="worker_spoiled")

    def problems(self) -> list[str]:
        """Why this worker is unhealthy. Draining is no problem."""
        runtime, now = self.handlers.runtime, clock.now()
        patience = _STATEMENTS_WITHOUT_PROGRESS * runtime.settings.statement_seconds
        stalled = self.handlers.stalled_runs(patience)
        checks = {
            "The worker is not consuming: it is starting, or its broker is away.": (
                self.consumer.consuming()
            ),
            "The worker is not renewing its leases: its database is away or blocked.": (
                self.heartbeat.renewing()
            ),
            "The worker finds no due work: its database does not answer it.": (
                now - self._sweeper.swept_at < patience
            ),
            f"{stalled} runs have been unable to go on for {patience:g} s: see the log.": (
                not stalled
            ),
            f"The worker has tried for {patience:g} s and recorded nothing: see the log.": (
                not self.handlers.fails_to_record(patience)
            ),
            self.watchdog.verdict or "": self.watchdog.verdict is None,
        }
        return [problem for problem, passed in checks.items() if not passed]

    def _execute(self, run_id: str) -> str:
        self.consumer.show_run(run_id)
        self._pacer.await_turn()
        return self.handlers.execute(run_id)

    def _sweep(self) -> bool:
        self.handlers.dealer.pass_on_unused()
        memory_of(self.handlers.runtime).past_turns.trim()
        return self._sweeper.sweep()

    def _serve_status(self, address: str, port: int) -> None:
        runtime, metrics = self.handlers.runtime, WorkerMetrics(self._agents)
        metrics.gauge("slots", "Runs that it can execute at once.", lambda: self._concurrency)
        metrics.gauge("slots_busy", "Runs that it is executing.", lambda: len(runtime.executions))
        metrics.gauge(
            "overdue_attempts", "Given up on, but alive.", lambda: len(runtime.stragglers)
        )
        metrics.gauge("consuming", "Whether it takes messages.", self.consumer.consuming)
        metrics.gauge("renewing", "Whether it renews its leases.", self.heartbeat.renewing)
        metrics.gauge("draining", "Whether it is draining.", runtime.draining.is_set)
        metrics.gauge("healthy", "Whether /health says 200.", lambda: not self.problems())
        metrics.registry.register(StuckCalls(lambda: self.watchdog.stuck))
        self._observers.append(metrics)
        server = StatusServer(
            address, port, self.problems, metrics.registry, lambda: self.watchdog.stuck
        )
        server.start()
        log.info("Health and metrics are at %s", server.url)

    def _on_ready(self) -> None:
        with suppress(OncewardError):  # Or `doctor` would fail it until its next heartbeat.
            self._announce()
        agents = first_few(self._agents)
        log.info("Worker %s is ready: %d slots for %s", self.name, self._concurrency, agents)

    def _presence(self) -> Presence:
        runtime = self.handlers.runtime
        state: WorkerState = "serving" if self.consumer.consuming() else "not_consuming"
        return Presence(
            name=self.name,
            agents=self._agents,
            slots=self._concurrency,
            busy=len(runtime.executions),
            state="draining" if runtime.draining.is_set() else state,
            stuck=dict(self.watchdog.stuck),
            broker_id=self._deaths.broker_id,
            tools=self._offers,
        )

    def _announce(self) -> None:
        lease = self._backend.settings.lease_seconds
        self._backend.commit("announce", lambda tx: workers.announce(tx, self._presence(), lease))

    def _load_models(self) -> None:
        """Importing a provider's SDK takes seconds, which the first turn should not pay."""
        for name, agent in self._fleet.agents.items():
            if name in self._agents and isinstance(agent, AdoptedAgent):
                agent._framework.load()
            elif name in self._agents and isinstance(agent.model, str):
                try:
                    resolve_model(agent.model)
                except OncewardError as error:
                    log.warning("Turns of agent %s will fail: %s", name, error)

    def _close(self) -> None:
        close_tool_sources(self._fleet)
        self.handlers.runtime.borrowed.close_all()
        with suppress(OncewardError):
            self._backend.commit("retire", lambda tx: workers.retire(tx, self.name))
        self._backend.close()


def start_fleet(fleet: Fleet) -> None:
    try:
        if fleet.on_start:
            call_on_start(fleet.on_start)
    except Exception as error:
        note_failure("on_start hook", error)
        raise ConfigurationError(
            f"The fleet's on_start raised {describe_exception(error)}."
        ) from None


def await_stragglers(runtime: Runtime) -> None:
    """A tool that is past its timeout, or a slow `on_event`, gets one more lease to finish."""
    deadline = time.monotonic() + runtime.settings.lease_seconds
    while (runtime.stragglers or runtime.notifier.busy) and time.monotonic() < deadline:
        runtime.pause_before_retry()


def close_tool_sources(fleet: Fleet) -> None:
    for agent in fleet.agents.values():
        for source in agent._listed_tools:
            if isinstance(source, ToolSource):
                source.close()


def _switch_threads_less() -> None:
    """A woken thread cannot run without the GIL, so it should not preempt the one that has it.

    Under Linux's batch policy it does not, which saves a busy worker a fifth of its CPU. The
    priority stays the same. Threads inherit the policy, so this comes before any is started.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def _allow_open_files(wanted: int) -> None:
    """The usual limit of 1,024 would cap the streams."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < most:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
    if 0 <= (allowed := resource.getrlimit(resource.RLIMIT_NOFILE)[0]) < wanted:
        log.warning("Its slots may need %d open files, but `ulimit -n` allows %d.", wanted, allowed)
