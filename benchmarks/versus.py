"""Onceward and DBOS on the same work, in alternating rounds, each on an empty database."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from statistics import median

from benchmarks import effects
from benchmarks.engines import Dbos, Engine, Onceward, Servers
from benchmarks.results import Row, Samples, spread
from tests.support.waiting import until

BACKLOG = 500
WARM_UP = 100
IDLE_TURNS = 40
KILLED_TURNS = 20


def throughput(servers: Servers, rounds: int) -> Iterator[Row]:
    rates: Samples = defaultdict(list)
    costs: Samples = defaultdict(list)
    shares: dict[str, Samples] = defaultdict(lambda: defaultdict(list))
    for engine in _alternating(servers, rounds, poll=0.1):
        engine.start_worker()
        engine.run_all("standard", WARM_UP)
        before = engine.cpu_seconds()
        rates[engine.name].append(BACKLOG / engine.run_all("standard", BACKLOG))
        spent = {k: (v - before[k]) / BACKLOG * 1000 for k, v in engine.cpu_seconds().items()}
        costs[engine.name].append(sum(spent.values()))
        for part, milliseconds in spent.items():
            shares[engine.name][part].append(milliseconds)
    yield _compared("Turns a second", rates, at_least=2, digits=0)
    yield _compared("CPU per turn, ms", costs, at_most=0.6)
    parts = {
        name: " + ".join(f"{median(values):.1f}" for values in share.values())
        for name, share in shares.items()
    }
    yield Row("The same as client + worker + servers", _both(parts))


def latency(servers: Servers, rounds: int) -> Iterator[Row]:
    medians: Samples = defaultdict(list)
    for engine in _alternating(servers, rounds, poll=0.01):
        engine.start_worker()
        engine.run_all("standard", WARM_UP)
        times = []
        for turn in range(IDLE_TURNS):
            time.sleep(0.05 + 0.01 * turn / IDLE_TURNS)  # Spread over the phases of DBOS's poll.
            times.append(engine.run_all("standard", 1) * 1000)
        medians[engine.name].append(median(times))
    yield _compared("Idle submit to result, ms", medians, at_most=0.6)


def kill(servers: Servers, rounds: int) -> Iterator[Row]:
    """SIGKILL with every turn's effect landed and its reply on the way, then a new worker."""
    repeats, seconds = {}, {}
    for engine in _alternating(servers, 1, poll=0.05):
        ledger = servers.folder / f"{engine.name}.ledger"
        doomed = engine.start_worker(env={effects.LEDGER: str(ledger), effects.HANG: "600"})
        run_ids = [engine.submit("charging") for _ in range(KILLED_TURNS)]
        until(lambda ledger=ledger: len(effects.charges(ledger)) == KILLED_TURNS)
        doomed.kill()
        killed = time.perf_counter()
        engine.start_worker(env={effects.LEDGER: str(ledger)})
        for run_id in run_ids:
            engine.wait(run_id)
        seconds[engine.name] = time.perf_counter() - killed
        repeats[engine.name] = len(effects.charges(ledger)) - KILLED_TURNS
    measure = f"`kill -9` with {KILLED_TURNS} turns in a tool: effects repeated"
    yield Row(measure, _both(repeats), "none", repeats["Onceward"] == 0)
    shown = _both({name: f"{value:.1f}" for name, value in seconds.items()})
    yield Row("The same: seconds to finish them", shown, "the lease + 3", seconds["Onceward"] <= 13)


def _alternating(servers: Servers, rounds: int, *, poll: float) -> Iterator[Engine]:
    for number in range(rounds):
        for ours in (True, False) if number % 2 else (False, True):
            with Onceward(servers) if ours else Dbos(servers, poll=poll) as engine:
                yield engine


def _compared(
    measure: str, samples: Samples, *, at_least: float = 0, at_most: float = 0, digits: int = 1
) -> Row:
    samples = {name: samples[name] for name in ("Onceward", "DBOS")}
    ratio = median(samples["Onceward"]) / median(samples["DBOS"])
    shown = _both({name: spread(values, digits) for name, values in samples.items()})
    target = f"at least {at_least}x" if at_least else f"at most {at_most}x"
    met = ratio >= at_least if at_least else ratio <= at_most
    return Row(measure, f"{shown}: **{ratio:.2f}x**", target, met, samples)


def _both(figures: Mapping[str, object]) -> str:
    return f"{figures['Onceward']}; DBOS {figures['DBOS']}"
