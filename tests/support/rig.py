"""A worker's node in the test's own process, on a real database and a real Redis.

The test decides when each wake-up is delivered, so it can stage exact races.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sa

from onceward import Client, Fleet
from onceward.core.engine.wakeups import ChoreWakeUp
from onceward.core.settings import load_settings
from onceward.models import simulation
from onceward.models.tables.engine import CHORES
from onceward.service.backend import Backend
from onceward.tasks.handlers import TaskHandlers
from onceward.testing.faults import Crash
from tests.support.cluster import key
from tests.support.waiting import until


class Rig:
    def __init__(self, database_url, broker_url, artifact_url=None):
        urls = {
            "database_url": database_url,
            "broker_url": broker_url,
            "artifact_url": artifact_url,
        }
        self.settings = load_settings(**urls)
        self.client = Client("alice", **urls)
        self.backend = Backend(self.settings)
        self._backends = [self.backend]
        self._nodes = []
        self._threads = ThreadPoolExecutor(64)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in self._nodes:
            node.runtime.pause_before_retry = (
                sys.exit
            )  # Or it waits for the dropped database for ever.
        self._threads.shutdown(wait=False)
        self.client.close()
        for backend in self._backends:
            backend.close()

    def node(self, *agents, **hooks):
        """A worker with connections of its own. It has no heartbeat and no sweeper."""
        backend = Backend(self.settings)
        self._backends.append(backend)
        self._nodes.append(
            TaskHandlers(Fleet(agents, **hooks), backend, f"node-{len(self._backends)}")
        )
        self._nodes[-1].runtime.notifier.patience = 60
        return self._nodes[-1]

    def submit(self, agent, text="go", **options):
        return self.client.submit(getattr(agent, "name", agent), text, key=key(), **options).run_id

    def run(self, agent, text="go", **options):
        """Submit a turn and execute it on a new node, until it ends or pauses."""
        run_id = self.submit(agent, text, **options)
        return self.resume(agent, run_id)

    def resume(self, agent, run_id, *, after=0):
        if after:
            self.advance(after)
        self.node(agent).execute(run_id)
        return self.client.get(run_id)

    def crash(self, agent, point, **options):
        """Submit a turn whose worker dies at the first probe that starts with `point`."""
        run_id = self.submit(agent, **options)
        self.crash_at(self.node(agent), run_id, point)
        return run_id

    def crash_at(self, node, run_id, point):
        def probe(reached):
            if reached.startswith(point):
                node.runtime.leave = lambda *_: None  # The dead record nothing late.
                raise Crash

        node.runtime.backend.database.probe = probe
        try:
            node.execute(run_id)
        except Crash:
            return
        raise AssertionError(f"the run never reached {point!r}")

    def in_background(self, work, *arguments):
        return self._threads.submit(work, *arguments)

    def stop(self, run_id):
        return self.client.stop(run_id, key=key())

    def do_chores(self, node):
        """Do every stop, spill and notification that is owed."""
        query = sa.select(CHORES.c.chore, CHORES.c.run_id, CHORES.c.ref).order_by("created_at")
        return [node.do_chore(ChoreWakeUp(*row)) for row in self.rows(query)]

    def advance(self, seconds):
        """As if the database's clock had moved on: every stored time moves back."""
        self.backend.commit("advance", lambda tx: simulation.advance(tx, seconds))

    def rows(self, query):
        return self.backend.read(lambda tx: tx.execute(query).all())

    def write(self, statement):
        self.backend.commit("test", lambda tx: tx.execute(statement))

    def types(self, run_id):
        return [event.type for event in self.client.events(run_id)]

    def data(self, run_id, type):
        return [event.data for event in self.client.events(run_id) if event.type == type]

    def until_status(self, run_id, status):
        return until(
            lambda: (run := self.client.get(run_id)).status == status and run,
            what=f"run {run_id} to be {status}",
        )
