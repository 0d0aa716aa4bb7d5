"""What one worker uses, and how fast it hears a Stop."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from uuid import uuid4

import psutil
import psycopg

from benchmarks.engines import Onceward, Servers, cpu_seconds
from benchmarks.onceward_app import SPILL_BYTES
from benchmarks.results import Row, spread
from tests.support.provider import Provider, Reply
from tests.support.waiting import until

IDLE_SECONDS = 10
IN_FLIGHT = 500
SLOTS = 32
MB = 1e6


@contextmanager
def peak(read: Callable[[], float], every: float = 0.005) -> Iterator[list[float]]:
    """Gives a list that holds the first reading, and the highest so far."""
    seen, done = [read()] * 2, threading.Event()

    def watch() -> None:
        while not done.wait(every):
            seen[1] = max(seen[1], read())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        done.set()
        watcher.join()


def memory_of(pid: int) -> Callable[[], float]:
    process = psutil.Process(pid)
    return lambda: process.memory_info().rss


def scalar(url: str, query: str) -> float:
    with psycopg.connect(url) as connection:
        return float(connection.execute(query.encode()).fetchall()[0][0])


def idle(servers: Servers, rounds: int) -> Iterator[Row]:
    with Onceward(servers) as engine:
        worker = engine.start_worker()
        engine.run_all("standard", 50)
        percent = idle_percent(worker.pid)
    yield Row("Idle worker", f"{percent:.1f}% of a core", "under 2%", percent < 2)


def idle_percent(pid: int) -> float:
    time.sleep(2)
    before = cpu_seconds(pid)
    time.sleep(IDLE_SECONDS)
    return (cpu_seconds(pid) - before) / IDLE_SECONDS * 100


def in_flight(servers: Servers, rounds: int) -> Iterator[Row]:
    with Onceward(servers) as engine:
        url = engine.database_url
        env = {"ONCEWARD_DATABASE_URL": f"{url}?application_name=measured"}
        worker = engine.start_worker("--concurrency", IN_FLIGHT, env=env)
        connected = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'measured'"
        running = "SELECT count(*) FROM onceward_runs WHERE status = 'running'"
        with (
            peak(memory_of(worker.pid), 0.05) as memory,
            peak(lambda: scalar(url, connected), 0.25) as connections,
            peak(lambda: scalar(url, running), 0.25) as turns,
        ):
            engine.run_all("in-flight", IN_FLIGHT)
    yield Row(
        f"{turns[1]:.0f} turns in flight in one worker",
        f"{memory[1] / MB:.0f} MB, {connections[1]:.0f} connections",
        "500 in 400 MB, 16 connections",
        turns[1] == IN_FLIGHT and memory[1] <= 400 * MB and connections[1] <= 16,
    )


def spill(servers: Servers, rounds: int) -> Iterator[Row]:
    with Onceward(servers) as engine:
        store = {"ONCEWARD_ARTIFACT_URL": (servers.folder / "artifacts").as_uri()}
        worker = engine.start_worker(env=store)
        engine.run_all("standard", 20)
        with peak(memory_of(worker.pid)) as memory:
            run_id = engine.submit("exporting")
            engine.wait(run_id)
            until(lambda: not scalar(engine.database_url, "SELECT count(*) FROM onceward_chunks"))
        (artifact,) = engine.client.get(run_id).artifacts

        def timed(offset: int, length: int | None) -> float:
            started = time.perf_counter()
            engine.client.read_artifact(artifact.id, offset, length)
            return (time.perf_counter() - started) * 1000

        whole = median(timed(0, None) for _ in range(5))
        part = median(timed(n * 2_999_999, 1000) for n in range(20))
    times = (memory[1] - memory[0]) / SPILL_BYTES
    shown = f"{times:.1f}x its size, on top of {memory[0] / MB:.0f} MB"
    yield Row("A 60 MiB spill: the worker's peak memory", shown, "under 3x", times < 3)
    shown = f"{part:.1f} ms, {part / whole:.1%} of a whole read"
    yield Row("The same: a 1 kB range read", shown, "under 5%", part < 0.05 * whole)


def stop(servers: Servers, rounds: int) -> Iterator[Row]:
    """From calling `stop` until the provider sees the stream close, through the real SDK."""
    with Onceward(servers) as engine, Provider() as provider:
        engine.start_worker(env=provider.env, fleet="streaming")
        provider.script(*(Reply("Let me think", hang=True) for _ in range(SLOTS * 2)))
        runs = {}
        for number in range(SLOTS * 2):  # Half wait, so that each freed slot is filled again.
            text = f"turn {number}"
            runs[text] = engine.client.submit("streaming", text, key=uuid4().hex).run_id
        times = []
        for stopped in range(SLOTS):
            until(lambda n=stopped: sum(r.hanging for r in provider.requests) == SLOTS + n)
            request = provider.requests[stopped]
            asked = time.monotonic()
            engine.client.stop(runs[request.prompt], key=uuid4().hex)
            times.append((until(lambda r=request: r.disconnected_at) - asked) * 1000)
    measure = "Stop to an aborted model stream, every slot busy, ms"
    yield Row(measure, spread(times, 0), "at most 150", median(times) <= 150)
