"""Whether cost stays level as tables, turns, sessions and the fleet grow."""

import time
from collections.abc import Iterator
from statistics import median

import psycopg
import redis

from benchmarks.engines import Onceward, Servers
from benchmarks.footprint import MB, memory_of, peak, scalar
from benchmarks.onceward_app import NAP_SECONDS
from benchmarks.results import Row, spread
from onceward.adapters.broker.client import Broker
from onceward.core.engine.wakeups import TurnWakeUp

DRAINED = 3000
QUEUED = 100_000
FINISHED = 1_000_000
SLOTS = 8

# Copies a run's rows under new ids. Of a finished run's journal, only the first and last events.
_CLONE = """
CREATE TEMPORARY TABLE clone AS
    SELECT gen_random_uuid() AS new_id, gen_random_uuid() AS new_session
    FROM generate_series(1, {count});
INSERT INTO onceward_sessions SELECT new_session, owner, name, accepted, head
    FROM onceward_sessions, clone
    WHERE id = (SELECT session_id FROM onceward_runs WHERE id = '{run}');
INSERT INTO onceward_commands
    SELECT md5(new_id::text) || md5(new_session::text), digest, action, owner, key, new_session,
           new_id, receipt, created_at
    FROM onceward_commands, clone WHERE run_id = '{run}';
INSERT INTO onceward_events SELECT new_id, seq, type, at, data FROM onceward_events, clone
    WHERE run_id = '{run}' AND type IN ('session/created', 'turn/start', 'turn/end');
INSERT INTO onceward_admissions
    SELECT new_id, effect, attempt, name, recovery, epoch, worker, dispatch_by, quiet_at
    FROM onceward_admissions, clone WHERE run_id = '{run}' AND effect = '1';
INSERT INTO onceward_runs (id, session_id, created_at, {columns})
    SELECT new_id, new_session, clock_timestamp(), {columns}
    FROM onceward_runs, clone WHERE id = '{run}';
"""


def tables(servers: Servers, rounds: int) -> Iterator[Row]:
    """The rate at which one worker drains runs that were queued before it started."""
    with Onceward(servers) as empty, Onceward(servers) as full, Onceward(servers) as backed_up:
        worker = full.start_worker()
        template = full.submit("standard")
        full.wait(template)
        worker.stop()
        clone(full, template, FINISHED)
        rates: dict[Onceward, list[float]] = {empty: [], full: [], backed_up: []}
        clone(backed_up, backed_up.submit("standard"), QUEUED)
        for _ in range(min(rounds, 3)):
            for engine in rates:
                servers.redis.restart()
                if engine is not backed_up:
                    clone(engine, engine.submit("standard"), DRAINED)
                rate, worker_bytes, redis_bytes, growth = _drain(engine)
                rates[engine].append(rate)
    base = median(rates[empty])
    yield Row("Turns a second, draining a small backlog", spread(rates[empty], 0))
    for engine, measure in ((full, f"{FINISHED:,} finished"), (backed_up, f"{QUEUED:,} queued")):
        ratio = median(rates[engine]) / base
        shown = f"{spread(rates[engine], 0)}: {ratio:.2f}x"
        yield Row(f"The same with {measure} runs", shown, "at least 0.8x", ratio >= 0.8)
    shown = f"worker {worker_bytes / MB:.0f} MB; Redis {redis_bytes / MB:.0f} MB, {growth:+.1%}"
    yield Row(f"Peak memory with {QUEUED:,} queued", shown, "Redis grows under 5%", growth < 0.05)


def clone(engine: Onceward, run_id: str, count: int) -> None:
    with psycopg.connect(engine.database_url, autocommit=True) as connection:
        described = connection.execute("SELECT * FROM onceward_runs LIMIT 0").description or []
        names = {column.name for column in described} - {"id", "session_id", "created_at"}
        script = _CLONE.format(run=run_id, count=count, columns=", ".join(names))
        connection.execute("SET maintenance_work_mem = '512MB'")
        connection.execute(script.encode())
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")


def _drain(engine: Onceward) -> tuple[float, float, float, float]:
    url, broker = engine.database_url, Broker(engine.servers.redis.url)
    with psycopg.connect(url) as connection:
        query = "SELECT id::text FROM onceward_runs WHERE status = 'queued' AND ended_at IS NULL"
        queued = [TurnWakeUp(run_id, "standard") for (run_id,) in connection.execute(query)]
    for start in range(0, len(queued), 1000):
        broker.publish(queued[start : start + 1000])
    server = redis.Redis.from_url(engine.servers.redis.url)
    worker = engine.start_worker()
    with (
        peak(memory_of(worker.pid), 0.1) as memory,
        peak(lambda: server.info("memory")["used_memory"], 0.1) as redis_memory,
    ):
        marks = []
        for taken in (300, DRAINED - 300):
            while (left := broker.depth("standard") or 0) > len(queued) - taken:
                time.sleep(0.02)
            marks.append((left, time.perf_counter()))
    worker.stop()
    broker.close()
    server.close()
    (first_left, started), (last_left, ended) = marks
    rate = (first_left - last_left) / (ended - started)
    return rate, memory[1], redis_memory[1], redis_memory[1] / redis_memory[0] - 1


def length(servers: Servers, rounds: int) -> Iterator[Row]:
    with Onceward(servers) as engine:
        engine.start_worker()
        engine.run_all("standard", 50)

        def cost(agent: str, steps: int, session: str | None = None) -> tuple[float, float]:
            """Milliseconds and stored bytes per step."""
            started = time.perf_counter()
            engine.wait(run_id := engine.submit(agent, session))
            seconds = time.perf_counter() - started
            stored = f"SELECT sum(length(data)) FROM onceward_events WHERE run_id = '{run_id}'"
            return seconds * 1000 / steps, scalar(engine.database_url, stored) / steps

        pairs = [(cost("steps-20", 20), cost("steps-200", 200)) for _ in range(9)]
        yield _level("20 steps in a turn against 200", pairs)
        for session, turns in (("young", 50), ("old", 500)):
            engine.wait([engine.submit("standard", session) for _ in range(turns)][-1])
        pairs = [(cost("standard", 3, "young"), cost("standard", 3, "old")) for _ in range(15)]
        yield _level("50 turns in a session against 500", pairs)
        pairs = [(cost("standard", 3), cost("standard", 3, "old")) for _ in range(100)]
        first, later = (median(pair[side][0] for pair in pairs) for side in (0, 1))
        shown = f"{first:.1f} and {later:.1f} ms a step: {later / first:.2f}x"
        measure = "No history against the full window of 50 turns"
        yield Row(measure, shown, "within 1.3x", later <= 1.3 * first)


def _level(measure: str, pairs: list[tuple[tuple[float, float], tuple[float, float]]]) -> Row:
    short, long = ([median(p[side][i] for p in pairs) for i in (0, 1)] for side in (0, 1))
    shown = f"{short[0]:.1f} and {long[0]:.1f} ms, {short[1]:.0f} and {long[1]:.0f} bytes a step"
    met = long[0] <= 1.5 * short[0] and long[1] <= 1.5 * short[1]
    return Row(measure, shown, "within 1.5x", met)


def workers(servers: Servers, rounds: int) -> Iterator[Row]:
    rates = {}
    with Onceward(servers) as engine:
        for count in (1, 2, 4, 8):
            while len(engine.workers) < count:
                engine.start_worker("--concurrency", SLOTS)
            engine.run_all("napping", count * SLOTS)
            turns = count * SLOTS * 6
            rates[count] = turns / engine.run_all("napping", turns)
    shares = [rate / (count * rates[1]) for count, rate in rates.items()]
    yield Row(
        f"1, 2, 4 and 8 workers of {SLOTS} slots, two tools of {NAP_SECONDS} s a turn",
        f"{', '.join(f'{rate:.1f}' for rate in rates.values())} turns a second: "
        f"{min(shares):.0%} of linear at worst",
        "at least 85%",
        min(shares) >= 0.85,
    )
