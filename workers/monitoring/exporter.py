"""The fleet's metrics, read from SQL at each scrape. They need no worker and no broker."""

import logging
import signal
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, get_args

from prometheus_client import CollectorRegistry
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from onceward.core.engine.wakeups import Chore
from onceward.core.errors import OncewardError
from onceward.models.db.database import Database
from onceward.models.engine.workers import WorkerRecord, WorkerState, list_workers
from onceward.models.reads import fleet_counts
from onceward.models.reads.fleet_counts import FleetCounts, Pile
from onceward.workers.monitoring.health import StatusServer
from onceward.workers.monitoring.tenant_metrics import read_gauges

log = logging.getLogger("onceward.metrics")

_NONE = Pile(0, 0)


class FleetMetrics(Collector):
    def __init__(self, database: Database) -> None:
        self._database = database
        self._one_at_a_time = threading.Lock()
        self.registry = CollectorRegistry()
        self.registry.register(self)

    def problems(self) -> list[str]:
        try:
            self._database.read(list_workers)
        except OncewardError as error:
            return [error.message]
        return []

    def collect(self) -> Iterator[GaugeMetricFamily]:
        """In an outage the counts are absent, not zero, so that nothing scales down on them."""
        try:
            with self._one_at_a_time:
                found = self._database.read(
                    lambda tx: [*_gauges(fleet_counts.take(tx), list_workers(tx)), *read_gauges(tx)]
                )
        except OncewardError as error:
            log.warning("%s", error)
            found = None
        yield _gauge("database_up", "Whether the database answered.", {(): found is not None})
        yield from found or ()


def run_exporter(database: Database, *, address: str, port: int) -> None:
    """Serve until SIGTERM or SIGINT. Call it on the main thread."""
    metrics = FleetMetrics(database)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        StatusServer(address, port, metrics.problems, metrics.registry) as server,
        suppress(KeyboardInterrupt),
    ):
        log.info("Metrics are at %s/metrics", server.url)
        server.serve_forever()


def _gauges(counts: FleetCounts, workers: list[WorkerRecord]) -> Iterator[GaugeMetricFamily]:
    live = [worker.presence for worker in workers if worker.alive]
    serving = [worker for worker in live if worker.state == "serving"]
    agents = {agent for worker in workers for agent in worker.presence.agents}
    agents |= {agent for agent, _ in counts.open_runs}
    yield from _piles(
        "backlog_runs", "backlog", "Runs that could start.", "agent", counts.backlog, agents
    )
    yield from _piles(
        "held_runs", "hold", "Runs held for an unknown effect.", "agent", counts.holds, agents
    )
    yield from _piles("waits", "wait", "Waits with no answer yet.", "kind", counts.waits, ())
    yield from _piles("chores", "chore", "Chores owed.", "kind", counts.chores, get_args(Chore))
    yield _gauge("open_runs", "Runs that have not ended.", counts.open_runs, "agent", "status")
    lacking = {(agent,): counts.lacking.get(agent, 0) for agent in agents}
    yield _gauge("lacking_runs", "Runs that a worker left for want of tools.", lacking, "agent")
    parked = {(agent,): counts.parked.get(agent, 0) for agent in agents}
    yield _gauge("parked_runs", "Runs held back by the limit on their owner.", parked, "agent")
    refusals = {(code,): count for code, count in counts.refusals.items()}
    meaning = f"Broker commands refused in the last {fleet_counts.REFUSALS_SECONDS} s."
    yield _gauge("recent_refusals", meaning, refusals, "code")
    states = {(it,): sum(worker.state == it for worker in live) for it in get_args(WorkerState)}
    yield _gauge("workers", "Live workers.", states, "state")
    served = Counter(agent for worker in serving for agent in worker.agents)
    by_agent = {(agent,): served[agent] for agent in agents}
    yield _gauge("agent_workers", "Workers that take the agent's runs.", by_agent, "agent")
    yield _gauge("slots", "Slots of serving workers.", {(): sum(it.slots for it in serving)})
    yield _gauge("slots_busy", "Those in use.", {(): sum(it.busy for it in serving)})


def _piles(
    name: str, one: str, meaning: str, label: str, piles: Mapping[str, Pile], known: Iterable[str]
) -> Iterator[GaugeMetricFamily]:
    piles = dict.fromkeys(known, _NONE) | dict(piles)
    yield _gauge(name, meaning, {(key,): pile.count for key, pile in piles.items()}, label)
    ages = {(key,): pile.age for key, pile in piles.items()}
    yield _gauge(f"{one}_age_seconds", f"The age of the oldest in onceward_{name}.", ages, label)


def _gauge(name: str, meaning: str, values: Mapping[Any, float], *labels: str) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"onceward_{name}", meaning, labels=labels)
    for key, value in sorted(values.items()):
        gauge.add_metric(key, value)
    return gauge
