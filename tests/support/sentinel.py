"""A Redis master, its replica and their Sentinels, on loopback. It needs no pytest."""

from contextlib import suppress

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from onceward.workers.servers import LOOPBACK, ChildProcess, find_redis, free_port
from tests.support.waiting import until

NAME = "main"
PASSWORD, SENTINEL_PASSWORD = "data-swordfish", "sentinel-swordfish"


class Server:
    """One `redis-server`, started from a file that Sentinel may rewrite."""

    def __init__(self, folder, password, *flags):
        self.folder, self.port, self._flags = folder, free_port(), flags
        self.client = redis.Redis(
            LOOPBACK, self.port, password=password, socket_timeout=30, retry=Retry(NoBackoff(), 0)
        )
        self._settings = [f"bind {LOOPBACK}", f"port {self.port}", f"requirepass {password}"]
        self.process = None

    def start(self, *settings):
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "dump.rdb").unlink(missing_ok=True)
        config = self.folder / "redis.conf"
        config.write_text("\n".join([*self._settings, *settings, ""]))
        self.process = ChildProcess(
            [find_redis(), config, *self._flags], self.folder / "log", cwd=self.folder
        )
        self.process.wait_until(self._answers)

    def stop(self):
        self.client.close()
        if self.process:
            self.process.kill()

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class SentinelSet:
    """Both kinds of server want a password. `fail_over` may be called any number of times."""

    def __init__(self, folder, *, sentinels=3, down_after=1.0):
        self.servers = [Server(folder / f"redis-{n}", PASSWORD) for n in range(2)]
        self.sentinels = [
            Server(folder / f"sentinel-{n}", SENTINEL_PASSWORD, "--sentinel")
            for n in range(sentinels)
        ]
        self._down_after = down_after

    def __enter__(self):
        try:
            master, replica = self.servers
            self._start(master)
            self._start(replica, master)
            until(lambda: self._replicates(replica, master))
            for sentinel in self.sentinels:
                sentinel.start(
                    f"sentinel monitor {NAME} {LOOPBACK} {master.port} "
                    f"{len(self.sentinels) // 2 + 1}",
                    f"sentinel auth-pass {NAME} {PASSWORD}",
                    f"sentinel down-after-milliseconds {NAME} {self._down_after * 1000:.0f}",
                    f"sentinel failover-timeout {NAME} 3000",
                )
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for server in (*self.sentinels, *self.servers):
            server.stop()

    @property
    def url(self):
        return self.database_url(3)

    def database_url(self, number):
        hosts = ",".join(f"{LOOPBACK}:{it.port}" for it in self.sentinels)
        options = f"master_name={NAME}&sentinel_password={SENTINEL_PASSWORD}"
        return f"sentinel://:{PASSWORD}@{hosts}/{number}?{options}"

    @property
    def master(self):
        """The `Server` that the first Sentinel names."""
        return self._named_by(self.sentinels[0])

    def direct_url(self, number=3):
        """The present master's own URL, for what does not speak to Sentinel."""
        return f"redis://:{PASSWORD}@{LOOPBACK}:{self.master.port}/{number}"

    def fail_over(self, how="kill"):
        """Return once every Sentinel names the other server.

        "kill" and "freeze" leave that to the Sentinels. Then the old master comes back: empty
        and as a replica, or thawed and still believing that it is the master. "demote" orders a
        failover, and the old master goes on answering. Sentinel makes it a replica in its own time.
        """
        old, new = until(self._settled, what="the Sentinels know a replica that is in step")
        if how == "demote":
            until(self._order_failover)
        else:
            {"kill": old.process.kill, "freeze": old.process.freeze}[how]()
        until(lambda: all(self._named_by(it) is new for it in self.sentinels), what="a failover")
        if how == "kill":
            self._start(old, new)
        old.process.thaw()

    def _start(self, server, master=None):
        role = [f"replicaof {LOOPBACK} {master.port}"] if master else []
        server.start(f"masterauth {PASSWORD}", 'save ""', "repl-diskless-sync-delay 0", *role)

    def _named_by(self, sentinel):
        _, port = sentinel.client.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", NAME)
        return next(server for server in self.servers if server.port == int(port))

    def _settled(self):
        master = self.master
        [replica] = [server for server in self.servers if server is not master]
        with suppress(redis.ConnectionError):  # Sentinel closes the clients of one it changes.
            if self._replicates(replica, master) and all(map(self._is_ready, self.sentinels)):
                return master, replica
        return None

    def _replicates(self, replica, master):
        info = replica.client.info("replication")
        return (info.get("master_port"), info.get("master_link_status")) == (master.port, "up")

    def _is_ready(self, sentinel):
        master = sentinel.client.sentinel_master(NAME)
        replicas = sentinel.client.sentinel_slaves(NAME)
        return (
            master["flags"] == "master"
            and master["num-other-sentinels"] == len(self.sentinels) - 1
            and [(it["flags"], it["role-reported"]) for it in replicas] == [("slave", "slave")]
        )

    def _order_failover(self):
        with suppress(redis.ResponseError):  # It has no news of the replica yet.
            return self.sentinels[0].client.execute_command("SENTINEL", "FAILOVER", NAME)
