"""One chaos run, from its seed to its verdict."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from onceward import Client
from onceward.models.db.columns import now
from onceward.models.tables.engine import CHORES
from onceward.testing.promises import read_records
from tests.chaos.customers import Abandoned, Desk, Stopped, Turn
from tests.chaos.stage import START_SECONDS, Stage
from tests.chaos.tools import ACTING, GATED, OnPurpose
from tests.chaos.verdict import Verdict, judge, recoveries
from tests.chaos.workloads import load_workloads

ROUND_SECONDS = 2.4
"""Each round submits an equal share of the turns, and has one fault."""
MOST_OPEN_TURNS = 300
STUCK_SECONDS = 120
AUDITS = "gates exceeded, places leaked or spend miscounted"


@dataclass(frozen=True)
class Fault:
    name: str
    worker: int
    seconds: float
    after: float
    """The part of its round's turns that are submitted before it."""


def schedule(seed, faults, workers, kinds=Stage.FAULTS):
    """Dealt from a shuffled deck, so that even a short run has every kind. Workers get double."""
    chance, names = random.Random(seed), []
    once, extra = list(kinds), [name for name, (_, target) in kinds.items() if target == "worker"]
    while len(names) < faults:
        names += chance.sample(once, len(once)) + chance.sample(extra, len(extra))
    return [
        Fault(name, chance.randrange(workers), chance.uniform(0.5, 2.5), chance.uniform(0.3, 0.9))
        for name in names[:faults]
    ]


class Chaos:
    def __init__(
        self,
        *,
        turns,
        faults,
        seed,
        workers,
        app="tests.chaos.fleet",
        only=None,
        stage=Stage,
        released=0,
    ):
        """`only` names the workloads to play, if not all.

        A worker of the first release serves too, for the share `released` of the turns.
        """
        self._released_turns = round(released * turns)
        self._turns, self._seed, self._workers, self._app = turns, seed, workers, app
        self._stage, self._faults = stage, schedule(seed, faults, workers, stage.FAULTS)
        self._workloads = {k: v for k, v in load_workloads().items() if not only or k in only}
        self._played, self._errors = [], []
        self._struck, self._latest = [], {}

    def run(self, folder, show=lambda turns, faults: None):
        """`show` is told how many turns have ended and how many faults have begun."""
        self._show = lambda: show(len(self._played), len(self._struck))
        with (
            self._stage(folder, self._app, self._workers, self._seed) as stage,
            Client("operator", **stage.urls) as client,
        ):
            desk, began = Desk(client, stage), time.monotonic()
            with ThreadPoolExecutor(MOST_OPEN_TURNS + self._workers + 3) as threads:
                self._watcher = threads.submit(desk.watch)
                try:
                    self._play(stage, desk, threads)
                except TimeoutError as error:
                    self._errors.append(str(error))
                finally:
                    desk.over.set()
            return self._verdict(stage, desk, time.monotonic() - began)

    def _play(self, stage, desk, threads):
        rounds = max(len(self._faults), 1)
        due = [(int((n + f.after) * self._turns / rounds), f) for n, f in enumerate(self._faults)]
        gap, next_at = ROUND_SECONDS * rounds / self._turns, time.monotonic()
        if self._released_turns:
            stage.admit_released_worker()
            stage.released.wait_until(lambda: "is ready" in stage.released.output(), START_SECONDS)
        for number in range(self._turns):
            if stage.released and number == self._released_turns:
                if not stage.released.running:
                    self._errors.append("the released worker exited by itself")
                stage.released.kill()
            self._wait("room for a turn", lambda n=number: n - len(self._played) < MOST_OPEN_TURNS)
            threads.submit(self._play_turn, Turn(desk, self._seed, number))
            while due and due[0][0] <= number:
                self._strike(stage, threads, due.pop(0)[1])
            next_at = max(next_at + gap, time.monotonic() - 1)
            time.sleep(max(next_at - time.monotonic(), 0))
        self._wait("the faults to end", lambda: all(fault.done() for fault in self._struck))
        self._wait("the turns to end", lambda: len(self._played) == self._turns)
        self._wait("every run to end", lambda: not desk.open_runs)
        owed = sa.select(sa.func.count()).where(CHORES.c.created_at <= now())
        self._wait("the chores", lambda: not desk.read(lambda tx: tx.execute(owed).scalar()))

    def _strike(self, stage, threads, fault):
        """The turns wait too while the victim recovers from its last fault, so none goes unfelt."""
        method, target = stage.FAULTS[fault.name]
        victim = fault.worker if target == "worker" else target
        if last := self._latest.get(victim):
            self._wait("a fault to end", last.done)
        self._latest[victim] = threads.submit(getattr(stage, method), fault.worker, fault.seconds)
        self._struck.append(self._latest[victim])

    def _play_turn(self, turn):
        weights = [workload.WEIGHT for workload in self._workloads.values()]
        (name,) = turn.chance.choices(list(self._workloads), weights)
        if turn.number < 3 * len(weights):  # So that even a short run plays every workload.
            name = list(self._workloads)[turn.number % len(weights)]
        try:
            with suppress(Stopped, Abandoned):
                self._workloads[name].play(turn)
        except Exception as error:
            self._errors.append(f"{turn.key} ({name}) raised {error!r:.600}")
        self._played.append(name)

    def _wait(self, what, condition):
        """Give up only once no turn has ended for a long time."""
        played, since = len(self._played), time.monotonic()
        self._show()
        while not condition():
            if self._watcher.done():
                self._watcher.result()
            if len(self._played) > played:
                played, since = len(self._played), time.monotonic()
            if time.monotonic() - since > STUCK_SECONDS:
                raise TimeoutError(f"waited {STUCK_SECONDS} s in vain for {what}")
            self._show()
            time.sleep(0.1)

    def _verdict(self, stage, desk, seconds):
        errors = self._errors + [repr(f.exception()) for f in self._struck if f.exception()]
        errors += [f"a worker exited by itself: {w.log}" for w in stage.workers if not w.running]
        lines = (line for log in stage.logs() for line in log.splitlines())
        lines = (line for line in lines if f"] raised {OnPurpose.__name__} " not in line)
        errors += [line for line in lines if "] raised " in line or line.startswith("Traceback")]
        for worker in stage.workers:
            worker.kill()
        records, books = desk.read(read_records), stage.ask_outside("totals")
        allowed, acting, gated = (
            {
                getattr(it, "name", it)
                for w in load_workloads().values()
                for it in getattr(w, name, ())
            }
            for name in ("MAY_FAIL_WITH", "ACTING", "GATED")
        )
        struck = Counter(fault.name for fault in self._faults[: len(self._struck)])
        title = (
            f"Seed {self._seed}: {self._turns:,} turns and {len(self._struck)} faults "
            f"on {self._workers} workers, in {seconds:.0f} s"
        )
        facts = {
            title: {f"workload: {name}": n for name, n in Counter(self._played).most_common()},
            "Faults": {
                **{name: struck[name] for name in stage.FAULTS},
                **{f"messages {what}": count for what, count in stage.meddled.items()},
                "Stops": len(desk.stopped),
            },
            "Runs": dict(Counter(record.run.status for record in records).most_common()),
            "Outside world": {
                "effects": sum(books["effects"].values()),
                **{f"requests: {fate}": n for fate, n in Counter(books["fates"]).most_common()},
            },
            "Recovery": recoveries(records),
        }
        if stage.released:
            admitted = (it.worker for record in records for it in record.admissions)
            count = sum(name.startswith(f"onceward-{stage.released.pid}-") for name in admitted)
            facts["Recovery"]["admissions by the released worker"] = count
        tools = {"acting": acting | ACTING, "gated": gated | GATED}
        problems = judge(records, books, desk, may_fail_with=allowed, errors=errors, **tools)
        audits = (it.audit for it in self._workloads.values() if hasattr(it, "audit"))
        problems[AUDITS] = [line for audit in audits for line in audit(records, books, desk.read)]
        return Verdict(facts, problems)
