"""Workflows: beside DBOS, asleep in their thousands, on time, and as they grow long."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from statistics import median
from uuid import uuid4

import psutil
import psycopg

from benchmarks.engines import Onceward, Servers
from benchmarks.footprint import idle_percent
from benchmarks.results import Row, spread
from benchmarks.scale import clone
from benchmarks.versus import rate_and_cost
from tests.support.waiting import until

SLEEPING = 100_000
TIMERS = 20


def workflows(servers: Servers, rounds: int) -> Iterator[Row]:
    yield from rate_and_cost(servers, rounds, "five-steps", "workflow", at_least=2, at_most=0.5)


def sleeping(servers: Servers, rounds: int) -> Iterator[Row]:
    with Onceward(servers) as engine:
        client, worker = engine.client, engine.start_worker()
        run_id = engine.start("sleeping", seconds=86400)
        until(lambda: client.get(run_id).waits)
        threads = psutil.Process(worker.pid).num_threads()
        clone(engine, run_id, SLEEPING)
        with psycopg.connect(engine.database_url, autocommit=True) as connection:
            connection.execute(
                "INSERT INTO onceward_waits SELECT r.id, w.id, w.kind, data, answer, w.created_at, "
                "due_at FROM onceward_waits w, onceward_runs r WHERE r.id <> w.run_id"
            )
            connection.execute("ANALYZE")
        percent = idle_percent(worker.pid)
        more = psutil.Process(worker.pid).num_threads() - threads
        shown = f"{percent:.1f}% of a core, {more} more threads than with one"
        met = percent < 2 and more <= 0
        yield Row(f"Idle worker, with {SLEEPING:,} sleeping workflows", shown, "under 2%", met)
        for what, late in (("sleep", _sleeps), ("`at=`", _timers), ("slot", _slots)):
            seconds = late(engine)
            measure = f"The same: seconds from a due {what} to its run's next step"
            yield Row(measure, spread(seconds, 2), "at most 1", max(seconds) <= 1)


def _sleeps(engine: Onceward) -> list[float]:
    ids = [engine.start("sleeping", seconds=1 + n / 7) for n in range(TIMERS)]
    due = []
    for run_id in ids:
        engine.wait(run_id)
        wait = next(it for it in engine.client.events(run_id) if it.type == "wait/start")
        due.append(wait.at + timedelta(seconds=wait.data.seconds))
    return [_lateness(engine, run_id, at) for run_id, at in zip(ids, due, strict=True)]


def _timers(engine: Onceward) -> list[float]:
    due = [datetime.now(UTC) + timedelta(seconds=1 + n / 7) for n in range(TIMERS)]
    ids = [engine.client.submit("standard", "Go", key=uuid4().hex, at=at).run_id for at in due]
    return [_lateness(engine, run_id, at) for run_id, at in zip(ids, due, strict=True)]


def _slots(engine: Onceward) -> list[float]:
    schedules = engine.client.schedules
    schedules.put("often", "* * * * * *", workflow="five-steps", key=uuid4().hex)
    time.sleep(TIMERS)
    schedules.pause("often", key=uuid4().hex)
    slots = schedules.get("often").recent
    return [_lateness(engine, slot.run_id, slot.at) for slot in slots if slot.run_id]


def _lateness(engine: Onceward, run_id: str, due: datetime) -> float:
    engine.wait(run_id)
    events = engine.client.events(run_id)
    first = next(it for it in events if it.type in ("tool/admitted", "model/request"))
    return (first.at - due).total_seconds()


def long_workflows(servers: Servers, rounds: int) -> Iterator[Row]:
    """Every tenth step is followed by a wait for an event, sent once the run has paused."""
    with Onceward(servers) as engine:
        client = engine.client
        engine.start_worker()

        def milliseconds(steps: int) -> float:
            started, run_id = time.perf_counter(), engine.start("long", steps=steps)
            for _ in range(steps // 10):
                while not ((run := client.get(run_id)).status == "waiting" and run.waits):
                    time.sleep(0.004)
                client.workflows.send(run_id, "go", key=uuid4().hex)
            engine.wait(run_id)
            return (time.perf_counter() - started) * 1000 / steps

        milliseconds(100)
        short, long = (median(milliseconds(n) for _ in range(rounds)) for n in (100, 1000))
    measure = "100 steps in a workflow against 1,000, with a wait after every tenth"
    yield Row(measure, f"{short:.1f} and {long:.1f} ms a step", "within 2x", long <= 2 * short)
