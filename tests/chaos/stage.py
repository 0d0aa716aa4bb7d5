"""The processes of a chaos run, and what can be done to them."""

import os
import random
import sys
import time
from collections import Counter
from contextlib import ExitStack, suppress
from typing import ClassVar

import redis

from onceward import Unavailable
from onceward.adapters.broker.queues import CHORES, ORDINARY, URGENT, list_key, turn_queue
from onceward.models.migrate import migrate
from onceward.tasks.kinds import FEATURES
from onceward.workers.servers import ChildProcess, RedisServer, free_port
from tests.chaos import outside
from tests.chaos.fleet import fleet
from tests.chaos.workloads import sdks
from tests.support.cluster import ROOT
from tests.support.postgres import PostgresServer
from tests.support.provider import Provider
from tests.support.proxy import Proxy
from tests.support.release import Release

START_SECONDS = 180
STATEMENT_SECONDS = 4
WORKER_FAULTS = {
    "worker killed (SIGKILL)": ("kill_worker", "worker"),
    "worker frozen past its lease (SIGSTOP)": ("freeze_worker", "worker"),
}


class Stage:
    """Faults may overlap, as long as each process suffers one at a time."""

    FAULTS: ClassVar = {
        **WORKER_FAULTS,
        "Redis killed and restarted empty": ("kill_redis", "redis"),
        "Redis frozen": ("freeze_redis", "redis"),
        "connections to Redis gone silent": ("silence_redis", "redis"),
        "PostgreSQL crashed and restarted": ("crash_postgres", "postgres"),
        "spell of dropped messages": ("drop_messages", "redis"),
        "spell of duplicated messages": ("duplicate_messages", "redis"),
    }
    """Each with its method, and the kind of process that it strikes."""

    def __init__(self, folder, app, workers, seed):
        self.folder, self._app, self._seed = folder, app, seed
        self._stack = ExitStack()
        self.workers = [None] * workers
        self.meddled = Counter(dropped=0, duplicated=0)
        self.port, self.released = free_port(), None

    def __enter__(self):
        with ExitStack() as stack:
            self._stack = stack
            self._env = {k: v for k, v in os.environ.items() if not k.startswith("ONCEWARD_")}
            world = self._start("outside", "tests.chaos.outside", self.port, self._seed)
            database_url, broker_url = self.start_servers(stack)
            self.urls = {
                "database_url": database_url,
                "broker_url": broker_url,
                "artifact_url": (self.folder / "artifacts").as_uri(),
            }
            migrate(self.urls["database_url"])
            self._env |= {f"ONCEWARD_{name.upper()}": url for name, url in self.urls.items()}
            self._env["ONCEWARD_LEASE_SECONDS"] = str(outside.LEASE_SECONDS)
            self._env["ONCEWARD_STATEMENT_SECONDS"] = str(STATEMENT_SECONDS)
            self._env[outside.PORT_VARIABLE] = str(self.port)
            provider = stack.enter_context(Provider())
            provider.otherwise, self._env = sdks.reply_to, self._env | provider.env
            for number in range(len(self.workers)):
                self._start_worker(number)
            for process in (world, *self.workers):
                process.wait_until(lambda p=process: "is ready" in p.output(), START_SECONDS)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def start_servers(self, stack):
        """Gives the URLs of the database and the broker."""
        self.postgres = stack.enter_context(PostgresServer(fsync=True))
        self.redis = stack.enter_context(RedisServer(self.folder))
        self._to_redis = stack.enter_context(Proxy(self.redis.port))
        return self.postgres.create_database(), self._to_redis.url_of(self.redis.url)

    @property
    def redis_url(self):
        return self.redis.url

    def url_without_sentinel(self):
        return self.urls["broker_url"]

    def admit_released_worker(self):
        """It serves until it is killed. Its effects are checked, but its log is not."""
        (folder := self.folder / "release").mkdir()
        app, env = "tests.chaos.released_fleet", Release(folder).env
        env |= {"ONCEWARD_BROKER_URL": self.url_without_sentinel()}
        self.released = self._start("released", "onceward", "worker", app, env=env)

    def ask_outside(self, question, *arguments):
        return outside.ask(question, *arguments, port=self.port)

    def kill_worker(self, number, seconds):
        self._in_mid_call(number).kill()
        # A worker refuses to start without its database.
        for _ in range(20):
            if self._has_started(self._start_worker(number)):
                return
            time.sleep(seconds / 4)

    def freeze_worker(self, number, seconds):
        _freeze(self._in_mid_call(number), outside.LEASE_SECONDS + seconds)

    def kill_redis(self, _, seconds):
        self.redis.kill()
        time.sleep(seconds / 2)
        self.redis.start()

    def freeze_redis(self, _, seconds):
        _freeze(self.redis.process, seconds)

    def silence_redis(self, _, seconds):
        open_now = self._to_redis.connections
        self._to_redis.swallow(*random.Random(seconds).sample(open_now, len(open_now) // 2))

    def crash_postgres(self, _, seconds):
        self.postgres.stop("immediate")
        time.sleep(seconds)
        self.postgres.start()

    def drop_messages(self, _, seconds):
        self._meddle("dropped", 0, seconds)

    def duplicate_messages(self, _, seconds):
        self._meddle("duplicated", 3, seconds)

    def logs(self):
        return [path.read_text(errors="replace") for path in self.folder.glob("worker-*.log")]

    def _meddle(self, what, copies, seconds):
        """Compete with the workers for wake-ups, and put back so many copies of each."""
        queues = [CHORES, *map(turn_queue, FEATURES.queues(fleet))]
        keys = [list_key(queue, priority) for queue in queues for priority in (URGENT, ORDINARY)]
        seen = set()
        with redis.Redis.from_url(self.redis_url, socket_timeout=5) as client:
            began = time.monotonic()
            while time.monotonic() - began < (seconds if seen else 10):
                with suppress(redis.RedisError):
                    if taken := client.brpop(keys, 0.5):
                        key, message = taken
                        self.meddled[what] += message not in seen
                        if copies:
                            client.lpush(key, *[message] * (1 if message in seen else copies))
                        seen.add(message)
                time.sleep(0.005)

    def _in_mid_call(self, number):
        """A fault does most harm while a request is under way, so it waits a little for one."""
        self.ask_outside("await_request", self.workers[number].pid, 3)
        return self.workers[number]

    def _has_started(self, process):
        try:
            process.wait_until(lambda: "is ready" in process.output(), START_SECONDS)
        except Unavailable:
            if not any(it in process.output() for it in ("is unavailable", "is failing")):
                raise
        return process.running

    def _start_worker(self, number):
        self.workers[number] = self._start(f"worker-{number}", "onceward", "worker", self._app)
        return self.workers[number]

    def _start(self, name, module, *arguments, env=None):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        log, env = self.folder / f"{name}.log", self._env | (env or {})
        process = ChildProcess(command, log, env=env, cwd=ROOT)
        self._stack.callback(process.kill)
        return process


def _freeze(process, seconds):
    process.freeze()
    time.sleep(seconds)
    process.thaw()
