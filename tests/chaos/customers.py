"""The people in a chaos run: customers who submit and stop, and an honest operator."""

import random
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from uuid import uuid4

import sqlalchemy as sa

from onceward import Conflict, RunEnded, Unavailable
from onceward.models.tables.engine import RUNS

STOPPED_SHARE = 0.06
OWNERS = 5

# Hundreds of threads that all want the interpreter's lock would starve the workers of CPU.
_CALLS = threading.Semaphore(6)


class Stopped(Exception):
    """The chaos run stopped the run that a workload was waiting for."""


class Abandoned(Exception):
    """The chaos run is over."""


class Patient:
    """A client whose caller sends a command again until the database answers."""

    def __init__(self, client, over):
        self._client, self._over = client, over

    def __getattr__(self, name):
        found = getattr(self._client, name)

        def call(*args, **kwargs):
            while True:
                with _CALLS, suppress(Unavailable):
                    return self._wrapped(found(*args, **kwargs))
                if self._over.wait(0.3):
                    raise Abandoned

        return call if callable(found) else self._wrapped(found)

    def _wrapped(self, value):
        return Patient(value, self._over) if hasattr(value, "_scope") else value


class Turn:
    """What a workload's `play` is given. `key` and `number` are its own, and `chance` is seeded."""

    def __init__(self, desk, seed, number):
        self._desk = desk
        self.number, self.key = number, f"turn-{number}"
        self.chance = random.Random(f"{seed} {number}")
        self.client = desk.client.for_owner(f"owner-{number // 2 % OWNERS}")

    @property
    def backend(self):
        return self._desk.backend

    def finish(self, run_id):
        """Wait until the run ends. Its approvals are granted and its holds resolved meanwhile.

        Some runs are stopped instead, and `play` then goes no further.
        """
        self._desk.accepted.add(run_id)
        if self.chance.random() < STOPPED_SHARE:
            time.sleep(self.chance.uniform(0, 0.6))
            with suppress(RunEnded):
                self.client.stop(run_id, key=f"stop-{run_id}")
                self._desk.stopped.add(run_id)
        self._desk.await_end(run_id)
        if run_id in self._desk.stopped:
            raise Stopped
        return self.client.get(run_id)


class Desk:
    """Watches every open run with one query, and does what a person must."""

    def __init__(self, client, stage):
        self.over = threading.Event()
        self.client = Patient(client, self.over)
        self.backend = client._scope.backend
        self.accepted, self.stopped = set(), set()
        self.open_runs = 0
        self._stage = stage
        self._waiting = {}

    def read(self, work):
        """A connection that a fault has silenced may still be in the pool."""
        for _ in range(5):
            with suppress(Unavailable):
                return self.backend.read(work)
        return self.backend.read(work)

    def await_end(self, run_id):
        ended = self._waiting.setdefault(run_id, threading.Event())
        while not ended.wait(3):
            if self.over.is_set():
                raise Abandoned

    def watch(self):
        columns = (RUNS.c.id, RUNS.c.owner, RUNS.c.status, RUNS.c.version)
        query, attended = sa.select(*columns).where(RUNS.c.ended_at.is_(None)), set()
        while not self.over.wait(0.4):
            awaited = set(self._waiting)
            with suppress(Unavailable, Abandoned):
                rows = self.backend.read(lambda tx: tx.execute(query).all())
                self.open_runs = len(rows)
                for run_id in awaited - {row.id for row in rows}:
                    self._waiting.pop(run_id).set()
                for row in rows:
                    if row.status in ("waiting", "reconciling") and row not in attended:
                        with suppress(Conflict):  # The run has moved on meanwhile.
                            if self._attend(self.client.for_owner(row.owner), row.id):
                                attended.add(row)

    def _attend(self, client, run_id):
        """Says whether nothing is left to do until the run changes."""
        run, done = client.get(run_id), True
        for wait in run.waits:
            if wait.kind == "approval":
                client.approve(run.id, wait.id, key=uuid4().hex)
        for held in run.held:
            if held.reason == "too_early":
                continue
            quiet = datetime.now(UTC) > held.quiet_at  # An absence counts only if seen after that.
            landed = self._stage.ask_outside("has_landed", held.effect_key)
            if landed or quiet:
                decision = "done" if landed else "not_done"
                client.resolve(run.id, held.id, decision, key=uuid4().hex, by="operator")
            else:
                done = False
        return done
