"""Chat turns through the real SDKs: their cost, their lag, and many at once."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from statistics import median, quantiles
from uuid import uuid4

import redis

from benchmarks import shop
from benchmarks.chats import ANSWER, chat_cost, converse, provider
from benchmarks.engines import ROOT, Onceward, Servers
from benchmarks.footprint import MB, memory_of, peak, scalar
from benchmarks.results import Row, Samples, spread
from benchmarks.versus import alternating, compared, in_parts
from tests.support.waiting import until

APP = "onceward_chat_app"
STREAMS = 2000
BURST = 900
_RUNNING = "SELECT count(*) FROM onceward_runs WHERE status = 'running'"
_SETBACKS = "SELECT count(*) FROM onceward_events WHERE type IN ('model/turned-away', 'model/lost')"


def chat(servers: Servers, rounds: int) -> Iterator[Row]:
    costs = {name: defaultdict(list) for name in shop.MODELS}
    shares: dict[str, dict[str, Samples]] = {
        name: defaultdict(lambda: defaultdict(list)) for name in shop.MODELS
    }
    with provider(servers) as env:
        for engine in alternating(servers, min(rounds, 3), poll=0.1):
            engine.start_worker(env=env, module=f"{engine.name.lower()}_chat_app")
            for name in shop.MODELS:
                spent = chat_cost(engine, name)
                costs[name][engine.name].append(sum(spent.values()))
                for part, milliseconds in spent.items():
                    shares[name][engine.name][part].append(milliseconds)
        command = [sys.executable, "-m", "benchmarks.bare_http"]
        floor = float(subprocess.check_output(command, env=os.environ | env, cwd=ROOT))
    for name in shop.MODELS:
        yield compared(f"CPU per chat turn, {name}, ms", costs[name], at_most=0.2)
        yield in_parts(shares[name])
    yield Row("The floor: OpenAI's three requests over bare HTTP, ms", f"{floor:.1f}")


def lag(servers: Servers, rounds: int) -> Iterator[Row]:
    """Each chunk holds the time at which it left the provider."""
    with provider(servers) as env, Onceward(servers) as engine:
        engine.start_worker(env=env, module=APP)

        def lags(agent: str) -> list[float]:
            found: list[float] = []
            for item in engine.client.stream(engine.say(agent, "Stamp", uuid4().hex)):
                found += [(time.monotonic() - float(it)) * 1000 for it in item.text.split()]
            return found

        for name in shop.MODELS:
            converse(engine, name, 1)
            before = sum(engine.cpu_seconds().values())
            with ThreadPoolExecutor(shop.SESSIONS) as threads:
                replies = list(threads.map(lags, [name] * shop.SESSIONS * rounds))
            cost = (sum(engine.cpu_seconds().values()) - before) / len(replies) * 1000
            slow = quantiles([it for reply in replies for it in reply], n=20)[-1]
            first = median(lags(name)[0] for _ in range(3))
            shown = f"{slow:.0f} at the 95th percentile; the first text of a lone reply {first:.0f}"
            measure = f"A chunk, from the provider to a client's stream, {name}, ms"
            yield Row(measure, shown, "under 60", slow < 60)
            yield Row("The same: CPU for that one request with its reader, ms", f"{cost:.0f}")


def streams(servers: Servers, rounds: int) -> Iterator[Row]:
    with provider(servers) as env, Onceward(servers) as engine:
        worker = engine.start_worker("--concurrency", STREAMS + 10, env=env, module=APP)
        converse(engine, "OpenAI", 1)
        server = redis.Redis.from_url(servers.redis.url)
        earlier = len(server.keys("onceward.text.*"))

        def open_streams() -> int:
            """Those that have given text, less any that was lost since."""
            begun = len(server.keys("onceward.text.*")) - earlier
            return begun - int(scalar(engine.database_url, _SETBACKS))

        with peak(memory_of(worker.pid), 0.1) as memory:
            for _ in range(STREAMS):
                engine.say("OpenAI", "Linger 600", uuid4().hex)
            with suppress(AssertionError):
                until(lambda: time.sleep(1) or open_streams() >= STREAMS, timeout=120)
            time.sleep(6)
            opened, times = open_streams(), []
            for _ in range(10):
                started = time.perf_counter()
                engine.wait(engine.say("OpenAI", "Quick", uuid4().hex))
                times.append((time.perf_counter() - started) * 1000)
    met = opened >= STREAMS and memory[1] <= 600 * MB
    shown = f"{opened:,} in {memory[1] / MB:.0f} MB"
    yield Row("Real streams open in one worker", shown, f"{STREAMS:,} in 600 MB", met)
    yield Row("The same: one more turn, ms", spread(times, 0), "under 250", median(times) < 250)


def burst(servers: Servers, rounds: int) -> Iterator[Row]:
    """All are queued before the worker starts."""
    for name in shop.MODELS:
        with provider(servers) as env, Onceward(servers) as engine:
            run_ids = [engine.say(name, shop.QUESTION, uuid4().hex) for _ in range(BURST)]
            engine.start_worker("--concurrency", BURST, env=env, module=APP)
            started = time.perf_counter()
            with peak(partial(scalar, engine.database_url, _RUNNING), 1) as running:
                for run_id in run_ids:
                    engine.wait(run_id, ANSWER)
            seconds, setbacks = (
                time.perf_counter() - started,
                scalar(engine.database_url, _SETBACKS),
            )
        shown = f"{setbacks:.0f} turned away or lost; done in {seconds:.0f} s"
        shown += f", up to {running[1]:.0f} at a time"
        yield Row(f"{BURST} turns start at once in one worker, {name}", shown, "none", not setbacks)
