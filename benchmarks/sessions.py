"""Whether a page of sessions costs the same however many are stored."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.engines import Onceward, Servers
from benchmarks.results import Row
from benchmarks.scale import FINISHED, clone

FEW = 1000
PAGE = 50


def sessions(servers: Servers, rounds: int) -> Iterator[Row]:
    """All are one owner's, and the later page is the tenth."""
    with Onceward(servers) as engine:
        worker = engine.start_worker()
        engine.wait(template := engine.submit("standard"))
        worker.stop()
        costs = []
        for more in (FEW, FINISHED - FEW):
            clone(engine, template, more)
            deep = engine.client.sessions(limit=9 * PAGE)[-1].run_id
            costs.append([_milliseconds(engine, before, rounds) for before in (None, deep)])
    for name, few, many in zip(("The first", "The tenth"), *costs, strict=True):
        measure = f"{name} page of {PAGE} sessions, with {FEW:,} and {FINISHED:,} stored"
        yield Row(measure, f"{few:.1f} and {many:.1f} ms", "within 2x", many <= 2 * few)


def _milliseconds(engine: Onceward, before: str | None, rounds: int) -> float:
    samples = []
    for _ in range(5 * rounds):
        started = time.perf_counter()
        page = engine.client.sessions(before=before, limit=PAGE)
        samples.append((time.perf_counter() - started) * 1000)
        assert len(page) == PAGE
    return median(samples)
