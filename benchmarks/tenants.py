"""Sharing a fleet: a newcomer behind a backlog, a provider's limit, and many owners."""

import time
from collections import deque
from collections.abc import Iterator
from statistics import median
from typing import Any
from uuid import uuid4

from benchmarks.effects import ALLOWED
from benchmarks.engines import Onceward, Servers
from benchmarks.footprint import idle_percent, scalar
from benchmarks.onceward_app import BRIEF_SECONDS
from benchmarks.results import Row, spread
from tests.support.provider import Provider, Refusal, Reply
from tests.support.waiting import until

BACKLOG = 20_000
MANY = 10_000
SLOTS = 32
LIMITED_TURNS = 1000
_ENDED = "SELECT count(*) FROM onceward_runs WHERE ended_at IS NOT NULL"


def _submit(engine: Onceward, agent: str, owner: str) -> str:
    return engine.client.for_owner(owner).submit(agent, "Go on.", key=uuid4().hex).run_id


def fairness(servers: Servers, rounds: int) -> Iterator[Row]:
    with Onceward(servers) as engine:
        for _ in range(BACKLOG):
            _submit(engine, "brief", "hog")
        engine.start_worker(fleet="tenants")
        time.sleep(2)
        before, began = scalar(engine.database_url, _ENDED), time.perf_counter()
        time.sleep(10)
        ended = scalar(engine.database_url, _ENDED) - before
        busy = ended * BRIEF_SECONDS / SLOTS / (time.perf_counter() - began)
        seconds = []
        for _ in range(4 * rounds):
            began = time.perf_counter()
            engine.wait(_submit(engine, "brief", "bench"))
            seconds.append(time.perf_counter() - began)
    yield Row(f"One owner's {BACKLOG:,} turns of 0.4 s: the slots' time in tools", f"{busy:.0%}")
    measure = "The same: another owner's turn, seconds from submit to result"
    yield Row(measure, spread(seconds, 2), "at most 2", max(seconds) <= 2)


def pacing(servers: Servers, rounds: int) -> Iterator[Row]:
    for agent, how, most in (("paced", "with a `Rate`", 0.01), ("unpaced", "with none", 0.2)):
        refused, pace = _at_a_limit(servers, agent)
        yield Row(
            f"{LIMITED_TURNS:,} turns at a provider that allows {ALLOWED} a second, {how}",
            f"{refused:.1%} refused, at {pace:.0%} of its pace",
            f"under {most:.0%}, at least 85%",
            refused < most and pace >= 0.85,
        )


def _at_a_limit(servers: Servers, agent: str) -> tuple[float, float]:
    served: deque[float] = deque()

    def answer(request: Any) -> Reply | Refusal:
        if len(served) >= ALLOWED and request.at - served[-ALLOWED] < 1:
            return Refusal(429, headers={"Retry-After": "1"})
        served.append(request.at)
        return Reply("done")

    with Provider() as provider, Onceward(servers) as engine:
        provider.script(*[answer] * 50 * LIMITED_TURNS)
        for _ in range(2):
            engine.start_worker(fleet="limited", env=provider.env)
        engine.run_all(agent, LIMITED_TURNS)
        refused = 1 - len(served) / len(provider.requests)
    return refused, (len(served) - ALLOWED) / (served[-1] - served[0]) / ALLOWED


def crowds(servers: Servers, rounds: int) -> Iterator[Row]:
    costs: dict[str, list[float]] = {"alone": [], "owners": [], "gate": []}
    idle = []
    for _ in range(min(rounds, 3)):
        for case, found in costs.items():
            with Onceward(servers) as engine:
                if case == "gate":
                    idle.append(_fill_gate(engine))
                found.append(_cost(engine, MANY if case == "owners" else 1))
    alone = median(costs["alone"])
    yield Row(f"CPU per turn, draining one owner's {MANY:,}, ms", spread(costs["alone"]))
    for case, what in (("owners", "of as many owners"), ("gate", "with as many at a closed gate")):
        ratio = median(costs[case]) / alone
        shown = f"{spread(costs[case])}: {ratio:.2f}x"
        yield Row(f"The same {what}", shown, "within 1.2x", ratio <= 1.2)
    measure = f"Idle worker, with {MANY:,} runs at a closed gate"
    yield Row(measure, f"{median(idle):.1f}% of a core", "no busy polling", median(idle) < 3)


def _fill_gate(engine: Onceward) -> float:
    worker = engine.start_worker(fleet="tenants")
    for _ in range(MANY + 1):
        _submit(engine, "closed", "hog")
    waiting = "SELECT count(*) FROM onceward_runs WHERE status = 'waiting'"
    until(lambda: time.sleep(1) or scalar(engine.database_url, waiting) == MANY, timeout=600)
    percent = idle_percent(worker.pid)
    worker.kill()
    return percent


def _cost(engine: Onceward, owners: int) -> float:
    """Of the worker and the servers, over ten seconds."""
    for number in range(MANY):
        _submit(engine, "standard", f"owner-{number % owners}")
    engine.start_worker(fleet="tenants")

    def so_far() -> tuple[float, float]:
        spent = engine.cpu_seconds()
        return spent["worker"] + spent["servers"], scalar(engine.database_url, _ENDED)

    time.sleep(2)
    before = so_far()
    time.sleep(10)
    after = so_far()
    return (after[0] - before[0]) / (after[1] - before[1]) * 1000
