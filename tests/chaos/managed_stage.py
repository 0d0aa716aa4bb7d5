"""A stage on servers as managed services run them: replicated, and behind names that move."""

import random
import time
from contextlib import suppress
from typing import ClassVar

import redis

from tests.chaos.stage import WORKER_FAULTS, Stage
from tests.support.proxy import Proxy
from tests.support.replication import ReplicatedPostgres
from tests.support.sentinel import SentinelSet


class ManagedStage(Stage):
    FAULTS: ClassVar = {
        **WORKER_FAULTS,
        "PostgreSQL switched over, its name moving later": ("switch_over", "postgres"),
        "PostgreSQL crashed, its standby promoted": ("fail_over", "postgres"),
        "connections to PostgreSQL gone silent": ("silence_postgres", "postgres"),
        "Redis master killed, Sentinel failing over": ("kill_master", "redis"),
        "Redis master demoted, and still answering": ("demote_master", "redis"),
        "Redis full": ("fill_redis", "redis"),
        **{name: fault for name, fault in Stage.FAULTS.items() if name.endswith(" messages")},
    }

    def start_servers(self, stack):
        self.postgres = stack.enter_context(ReplicatedPostgres(fsync=True))
        self.redis = stack.enter_context(SentinelSet(self.folder))
        self._to_master = stack.enter_context(Proxy(self.redis.master.port))
        return self.postgres.create_database(), self.redis.url

    @property
    def redis_url(self):
        return self.redis.direct_url()

    def url_without_sentinel(self):
        return self._to_master.url_of(self.redis_url)

    def switch_over(self, _, seconds):
        self.postgres.switch_over(name_moves_after=seconds)

    def fail_over(self, _, seconds):
        self.postgres.fail_over()

    def silence_postgres(self, _, seconds):
        """One as it commits, whose sender cannot know the outcome, and some wherever they are."""
        proxy = self.postgres.proxy
        proxy.swallow_next(b"COMMIT", delivered=seconds > 1.5).wait(10)
        open_now = proxy.connections
        proxy.swallow(*random.Random(seconds).sample(open_now, min(2, len(open_now))))

    def kill_master(self, _, seconds):
        self.redis.fail_over("kill")
        self._to_master.target = self.redis.master.port

    def demote_master(self, _, seconds):
        self.redis.fail_over("demote")
        self._to_master.target = self.redis.master.port

    def fill_redis(self, _, seconds):
        client = self.redis.master.client
        client.config_set("maxmemory", 1)
        time.sleep(2 * seconds)
        for _ in range(2):  # Sentinel closes the connections of a server that it changes.
            with suppress(redis.ConnectionError):
                client.config_set("maxmemory", 0)
