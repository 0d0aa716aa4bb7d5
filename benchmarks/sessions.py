"""Whether lists and searches stay quick however much is stored."""

import time
from collections.abc import Iterator
from statistics import median

from benchmarks.engines import Onceward, Servers
from benchmarks.results import Row
from benchmarks.scale import FINISHED, clone
from tests.console.visiting import fields, visit

FEW = 1000
PAGE = 50
HOLDS = 200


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


def console(servers: Servers, rounds: int) -> Iterator[Row]:
    """Whole pages, with a million finished runs and some holds."""
    with Onceward(servers) as engine:
        worker = engine.start_worker()
        engine.wait(template := engine.submit("standard", "the-needle"))
        engine.wait(other := engine.submit("standard", "hay"))
        clone(engine, other, FINISHED)
        for run_id in [engine.submit("doubtful") for _ in range(HOLDS)]:
            engine.client.wait(run_id, 60)
        worker.stop()
        site = visit(engine.client._scope.backend)

        def milliseconds(path: str) -> float:
            started = time.perf_counter()
            site.get(path).raise_for_status()
            return (time.perf_counter() - started) * 1000

        for what, path in {
            "the first page": "/",
            "the newest runs": "/runs",
            "runs by a short id": f"/runs?id={template[:8]}",
            "runs by a rare status": "/runs?status=cancelled",
            "runs by a rare agent": "/runs?agent=napping",
            "runs by a rare part of a session": "/runs?session=NEEDLE",
            "runs by a common part of an owner": "/runs?owner=enc",
        }.items():
            took = median(milliseconds(path) for _ in range(rounds))
            measure = f"The console with {FINISHED:,} runs: {what}"
            yield Row(measure, f"{took:.0f} ms", "under 1 s", took < 1000)
        started = time.perf_counter()
        ticked = fields(site.get("/holds?tool=doubt")) | {"choice": "abandon", "reason": "Unknown."}
        report = site.post("/holds/decide", data=fields(site.post("/holds/review", data=ticked)))
        took = time.perf_counter() - started
        met = f"unknown: {HOLDS}" in report.text and took < 60
        yield Row(
            f"The same: list, confirm and decide {HOLDS} holds", f"{took:.1f} s", "under 60 s", met
        )
