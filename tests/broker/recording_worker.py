"""A consumer process whose handlers write each call to a file, and act as their argument says."""

import json
import logging
import sys
import threading
import time
from pathlib import Path

import celery
from celery.backends.redis import RedisBackend

from onceward.adapters.broker import fetched_commands
from onceward.adapters.broker.client import Broker
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import Conflict, Unavailable
from onceward.workers.consumer import celery_consumer, fetching
from onceward.workers.consumer.main import Consumer


class Recording:
    def __init__(self, folder, url):
        self.folder = folder
        self.broker = Broker(url)
        self.draining = threading.Event()
        self.calls = (folder / "calls").open("ab", buffering=0)

    def note(self, *call):
        self.calls.write(json.dumps(call, default=str).encode() + b"\n")

    def obey(self, order):
        if order.startswith("block"):
            while not (self.folder / order).exists():
                time.sleep(0.01)
        elif order == "hand-back":
            self.draining.wait()
            self.broker.publish([TurnWakeUp("handed-back", "a", urgent=True)])
        elif order == "which-app":
            self.note("app", celery.current_app.main, "onceward.turn" in celery.current_app.tasks)
        elif order.startswith("join "):
            backend = RedisBackend(app=celery.current_app, url=order.split()[1])
            self.note("joined", celery.current_app.AsyncResult("sum", backend).get(timeout=60))
        elif order == "outage" and not (self.folder / order).exists():
            raise Unavailable("SECRET")
        elif order == "refuse":
            raise Conflict("SECRET")
        elif order == "crash":
            raise ValueError("SECRET")
        elif order == "exit":
            sys.exit("SECRET")

    def wake(self, run_id, urgent):
        self.note("turn", run_id)
        self.obey(run_id)
        return "completed"

    def do_chore(self, wakeup):
        self.note(wakeup.chore, wakeup.run_id, wakeup.ref)
        self.obey(wakeup.run_id)
        return "done"

    def record(self, action, command):
        self.note("command", action, command)
        if isinstance(command, dict):
            self.obey(command.get("do", ""))
        return "accepted"

    def refuse(self, task, command, error):
        self.note("refusal", task, error.code)

    def drain(self):
        self.note("drain")
        self.draining.set()


def report_health(consumer, handlers):
    was = False
    while True:
        if (now := consumer.consuming()) != was:
            handlers.note("consuming", was := now)
        time.sleep(0.05)


if __name__ == "__main__":
    folder, url = Path(sys.argv[1]), sys.argv[2]
    logging.basicConfig(level=logging.DEBUG)
    celery.Celery("application")
    fetched_commands.REDELIVER_SECONDS = int(sys.argv[3])
    fetching._REDELIVER_SECONDS = 0.2
    celery_consumer._EVENTS_SECONDS = 0.1
    handlers = Recording(folder, url)
    consumer = Consumer(handlers, broker_url=url, agents=sys.argv[4:], concurrency=2, name="w")
    threading.Thread(target=report_health, args=(consumer, handlers), daemon=True).start()
    consumer.run(lambda: handlers.note("ready"))
