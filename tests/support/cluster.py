"""Real worker processes on a real database and a real Redis."""

import os
from pathlib import Path
from uuid import uuid4

from onceward import Client
from tests.support import world
from tests.support.forking import PythonProcess
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]


def key():
    return uuid4().hex


class Cluster:
    def __init__(self, database_url, broker_url, folder, *, lease=None, env=None):
        self.database_url, self.broker_url, self.folder = database_url, broker_url, folder
        self.world = world.World(folder / "world")
        self.env = {
            **os.environ,
            "ONCEWARD_DATABASE_URL": database_url,
            "ONCEWARD_BROKER_URL": broker_url,
            world.VARIABLE: str(self.world.folder),
            **({"ONCEWARD_LEASE_SECONDS": str(lease)} if lease else {}),
            **(env or {}),
        }
        self.client = Client("alice", database_url=database_url, broker_url=broker_url)
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            print(process.output())  # pytest shows it if the test failed
        self.client.close()

    def command(self, *arguments, env=None):
        """Start `onceward ARGUMENTS`."""
        log = self.folder / f"process-{len(self.processes)}.log"
        process = PythonProcess("onceward", arguments, log, env=self.env | (env or {}))
        self.processes.append(process)
        return process

    def worker(self, app, *options, env=None, wait=True):
        process = self.command("worker", app, *options, env=env)
        if wait:
            process.wait_until(lambda: "is ready" in process.output())
        return process

    def submit(self, agent, text="go", **options):
        return self.client.submit(agent, text, key=key(), **options).run_id

    def run(self, agent, text="go", **options):
        """Submit a turn, and wait until it ends or needs a person."""
        return self.client.wait(self.submit(agent, text, **options), timeout=60)

    def ended(self, run_id):
        return until(lambda: (run := self.client.get(run_id)).ended and run, what=f"{run_id} ends")

    def types(self, run_id):
        return [event.type for event in self.client.events(run_id)]

    def data(self, run_id, type):
        return [event.data for event in self.client.events(run_id) if event.type == type]
