import json
import os
import re
from contextlib import closing
from pathlib import Path

import celery

from onceward.adapters.broker.client import Broker
from tests.support.forking import PythonProcess
from tests.support.waiting import until


class Worker(PythonProcess):
    """A process of recording_worker.py, with two turn slots for the agents "a" and "b"."""

    def __init__(self, folder, url, *, redeliver=600, agents=("a", "b")):
        self.folder = folder
        # The application's own Celery settings must not lead the worker astray.
        env = os.environ | {"CELERY_BROKER_URL": "memory://", "CELERY_RESULT_BACKEND": "none://"}
        arguments = [folder, url, redeliver, *agents]
        super().__init__("tests.broker.recording_worker", arguments, folder / "log", env=env)

    def __exit__(self, *_):
        self.kill()

    def calls(self):
        path = self.folder / "calls"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [tuple(json.loads(line)) for line in lines]

    def turns(self, prefix):
        return [it[1] for it in self.calls() if it[0] == "turn" and it[1].startswith(prefix)]

    def expect(self, *call, times=1):
        def seen():
            running = self.running
            found = self.calls().count(call) >= times
            assert found or running, self.output()
            return found

        until(seen, what=f"the call {call}")

    def warnings(self):
        """What an operator's log would hold at the level of warnings."""
        levels = ("WARNING:", "ERROR:", "CRITICAL:")
        return [line for line in self.output().splitlines() if line.startswith(levels)]

    def unblock(self, *orders):
        for order in orders:
            (self.folder / order).touch()


def documented_acl():
    page = (Path(__file__).parents[2] / "docs/redis.md").read_text()
    [rule] = re.findall(r"^ACL SETUSER onceward .*?(?=\n```)", page, re.MULTILINE | re.DOTALL)
    return rule.split()


def as_user(url):
    return url.replace("//", "//onceward:PASSWORD@")


def publish(url, *wakeups):
    with closing(Broker(url)) as broker:
        until(lambda: broker.publish(wakeups))


def send_command(url, command, *, task="onceward.turn", **options):
    """Send as a backend would that has only Celery, with its default settings."""
    options.setdefault("kwargs", {"command": command})
    options.setdefault("queue", "onceward.commands")
    with celery.Celery(broker=url, set_as_current=False) as app, app.connection() as connection:
        return app.send_task(task, connection=connection, **options).id
