"""Onceward and DBOS on the same work, in alternating rounds, each on an empty database."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from statistics import median
from uuid import uuid4

from benchmarks import effects
from benchmarks.engines import Dbos, Engine, Onceward, Servers
from benchmarks.results import Row, Samples, spread
from tests.support.waiting import until

BACKLOG = 500
WARM_UP = 100
IDLE_TURNS = 40
KILLED_TURNS = 20


def throughput(servers: Servers, rounds: int) -> Iterator[Row]:
    yield from rate_and_cost(servers, rounds, "standard", "turn", at_least=2.5, at_most=0.6)


def rate_and_cost(
    servers: Servers, rounds: int, name: str, what: str, *, at_least: float, at_most: float
) -> Iterator[Row]:
    rates: Samples = defaultdict(list)
    costs: Samples = defaultdict(list)
    shares: dict[str, Samples] = defaultdict(lambda: defaultdict(list))
    for engine in alternating(servers, rounds, poll=0.1):
        engine.start_worker()
        engine.run_all(name, WARM_UP)
        before = engine.cpu_seconds()
        rates[engine.name].append(BACKLOG / engine.run_all(name, BACKLOG))
        spent = {k: (v - before[k]) / BACKLOG * 1000 for k, v in engine.cpu_seconds().items()}
        costs[engine.name].append(sum(spent.values()))
        for part, milliseconds in spent.items():
            shares[engine.name][part].append(milliseconds)
    yield compared(f"{what.title()}s a second", rates, at_least=at_least, digits=0)
    yield compared(f"CPU per {what}, ms", costs, at_most=at_most)
    yield in_parts(shares)


def latency(servers: Servers, rounds: int) -> Iterator[Row]:
    medians: Samples = defaultdict(list)
    for engine in alternating(servers, rounds, poll=0.01):
        engine.start_worker()
        engine.run_all("standard", WARM_UP)
        times = []
        for turn in range(IDLE_TURNS):
            time.sleep(0.05 + 0.01 * turn / IDLE_TURNS)  # Spread over the phases of DBOS's poll.
            times.append(engine.run_all("standard", 1) * 1000)
        medians[engine.name].append(median(times))
    yield compared("Idle submit to result, ms", medians, at_most=0.6)


def kill(servers: Servers, rounds: int) -> Iterator[Row]:
    """SIGKILL with every turn's effect landed and its reply on the way."""
    repeats: Counter[str] = Counter()
    restarted: Samples = defaultdict(list)
    for engine in alternating(servers, rounds, poll=0.05):
        seconds, repeated = _kill_and_finish(servers, engine, spare_is_up=False)
        restarted[engine.name].append(seconds)
        repeats[engine.name] = max(repeats[engine.name], repeated)
    spared = []
    for _ in range(rounds):
        with Onceward(servers) as engine:
            seconds, repeated = _kill_and_finish(servers, engine, spare_is_up=True)
        spared.append(seconds)
        repeats[engine.name] = max(repeats[engine.name], repeated)
    measure = f"`kill -9` with {KILLED_TURNS} turns in a tool: effects repeated"
    yield Row(measure, _both(repeats), "none", repeats["Onceward"] == 0)
    measure = "The same: seconds to finish them, with a second worker up"
    yield Row(measure, spread(spared, 1), "at most 2", median(spared) <= 2)
    shown = _both({name: spread(values, 1) for name, values in restarted.items()})
    yield Row("The same, when the only worker is started again", shown)


def _kill_and_finish(servers: Servers, engine: Engine, *, spare_is_up: bool) -> tuple[float, int]:
    """The seconds from the kill to the last result, and how many effects were repeated."""
    ledger = servers.folder / f"{uuid4().hex}.ledger"
    doomed = engine.start_worker(env={effects.LEDGER: str(ledger), effects.HANG: "600"})
    run_ids = [engine.submit("charging") for _ in range(KILLED_TURNS)]
    until(lambda: len(effects.charges(ledger)) == KILLED_TURNS)
    if spare_is_up:
        engine.start_worker(env={effects.LEDGER: str(ledger)})
        time.sleep(random.uniform(1, 2))  # So that the kill comes at any phase of its watch.
    killed = time.perf_counter()
    doomed.kill()
    if not spare_is_up:
        engine.start_worker(env={effects.LEDGER: str(ledger)})
    for run_id in run_ids:
        engine.wait(run_id)
    return time.perf_counter() - killed, len(effects.charges(ledger)) - KILLED_TURNS


def alternating(servers: Servers, rounds: int, *, poll: float) -> Iterator[Engine]:
    for number in range(rounds):
        for ours in (True, False) if number % 2 else (False, True):
            with Onceward(servers) if ours else Dbos(servers, poll=poll) as engine:
                yield engine


def compared(
    measure: str, samples: Samples, *, at_least: float = 0, at_most: float = 0, digits: int = 1
) -> Row:
    samples = {name: samples[name] for name in ("Onceward", "DBOS")}
    ratio = median(samples["Onceward"]) / median(samples["DBOS"])
    shown = _both({name: spread(values, digits) for name, values in samples.items()})
    target = f"at least {at_least}x" if at_least else f"at most {at_most}x"
    met = ratio >= at_least if at_least else ratio <= at_most
    return Row(measure, f"{shown}: **{ratio:.2f}x**", target, met, samples)


def in_parts(shares: Mapping[str, Samples]) -> Row:
    parts = {
        name: " + ".join(f"{median(values):.1f}" for values in share.values())
        for name, share in shares.items()
    }
    return Row("The same as client + worker + servers", _both(parts))


def _both(figures: Mapping[str, object]) -> str:
    return f"{figures['Onceward']}; DBOS {figures['DBOS']}"
