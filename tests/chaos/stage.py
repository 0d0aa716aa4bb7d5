"""The processes of a chaos run, and what can be done to them."""

import os
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress

import redis

from onceward.adapters.queues import CHORES, ORDINARY, URGENT, list_key, turn_queue
from onceward.models.migrate import migrate
from onceward.tasks.features import served
from onceward.workers.servers import ChildProcess, RedisServer, free_port
from tests.chaos import outside
from tests.chaos.fleet import fleet
from tests.support.cluster import ROOT
from tests.support.postgres import PostgresServer

START_SECONDS = 180


class Stage:
    """Faults may overlap, but each process suffers one at a time."""

    def __init__(self, folder, app, workers, seed):
        self._folder, self._app, self._seed = folder, app, seed
        self._locks = defaultdict(threading.Lock)
        self._stack = ExitStack()
        self.workers = [None] * workers
        self.meddled = Counter()
        self.port = free_port()

    def __enter__(self):
        with ExitStack() as stack:
            self._stack = stack
            self._env = {k: v for k, v in os.environ.items() if not k.startswith("ONCEWARD_")}
            world = self._start("outside", "tests.chaos.outside", self.port, self._seed)
            self.postgres = stack.enter_context(PostgresServer(fsync=True))
            self.redis = stack.enter_context(RedisServer(self._folder))
            self.urls = {
                "database_url": self.postgres.create_database(),
                "broker_url": self.redis.url,
                "artifact_url": (self._folder / "artifacts").as_uri(),
            }
            migrate(self.urls["database_url"])
            self._env |= {f"ONCEWARD_{name.upper()}": url for name, url in self.urls.items()}
            self._env["ONCEWARD_LEASE_SECONDS"] = str(outside.LEASE_SECONDS)
            self._env[outside.PORT_VARIABLE] = str(self.port)
            for number in range(len(self.workers)):
                self._start_worker(number)
            for process in (world, *self.workers):
                process.wait_until(lambda p=process: "is ready" in p.output(), START_SECONDS)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def ask_outside(self, question, *arguments):
        return outside.ask(question, *arguments, port=self.port)

    def kill_worker(self, number, seconds):
        with self._locks[number]:
            self.workers[number].kill()
            # A worker refuses to start without its database and its broker.
            while not self._has_started(self._start_worker(number)):
                time.sleep(seconds / 4)

    def freeze_worker(self, number, seconds):
        self._freeze(number, lambda: self.workers[number], outside.LEASE_SECONDS + seconds)

    def kill_redis(self, _, seconds):
        with self._locks["redis"]:
            self.redis.kill()
            time.sleep(seconds / 2)
            self.redis.start()

    def freeze_redis(self, _, seconds):
        self._freeze("redis", lambda: self.redis.process, seconds)

    def crash_postgres(self, _, seconds):
        with self._locks["postgres"]:
            self.postgres.stop("immediate")
            time.sleep(seconds)
            self.postgres.start()

    def drop_messages(self, _, seconds):
        self._meddle("dropped", 0, seconds)

    def duplicate_messages(self, _, seconds):
        self._meddle("duplicated", 3, seconds)

    def logs(self):
        return [path.read_text(errors="replace") for path in self._folder.glob("worker-*.log")]

    def _meddle(self, what, copies, seconds):
        """Compete with the workers for wake-ups, and put back so many copies of each."""
        queues = [CHORES, *map(turn_queue, served(fleet))]
        keys = [list_key(queue, priority) for queue in queues for priority in (URGENT, ORDINARY)]
        seen = set()
        with self._locks["redis"], redis.Redis.from_url(self.redis.url, socket_timeout=1) as client:
            began = time.monotonic()
            while time.monotonic() - began < (seconds if seen else 2 * seconds):
                with suppress(redis.RedisError):
                    if taken := client.brpop(keys, 0.5):
                        key, message = taken
                        self.meddled[what] += message not in seen
                        if copies:
                            client.lpush(key, *[message] * (1 if message in seen else copies))
                        seen.add(message)
                time.sleep(0.005)

    def _freeze(self, name, find, seconds):
        with self._locks[name]:
            find().freeze()
            time.sleep(seconds)
            find().thaw()

    def _has_started(self, process):
        while "is ready" not in process.output():
            if process.wait(0.1) is not None:
                if "unavailable" not in process.output():
                    raise RuntimeError(f"A worker did not start:\n{process.output()[-2000:]}")
                return False
        return True

    def _start_worker(self, number):
        self.workers[number] = self._start(f"worker-{number}", "onceward", "worker", self._app)
        return self.workers[number]

    def _start(self, name, module, *arguments):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = ChildProcess(command, self._folder / f"{name}.log", env=self._env, cwd=ROOT)
        self._stack.callback(process.kill)
        return process


FAULTS = {
    "worker killed (SIGKILL)": (Stage.kill_worker, 2),
    "worker frozen past its lease (SIGSTOP)": (Stage.freeze_worker, 2),
    "Redis killed and restarted empty": (Stage.kill_redis, 1),
    "Redis frozen": (Stage.freeze_redis, 1),
    "PostgreSQL crashed and restarted": (Stage.crash_postgres, 1),
    "spell of dropped messages": (Stage.drop_messages, 1),
    "spell of duplicated messages": (Stage.duplicate_messages, 1),
}
"""Each with its share of the schedule."""
