"""A PostgreSQL primary and its synchronous standby, behind a name that can move. No pytest."""

import shutil
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg

from onceward.workers.servers import LOOPBACK
from tests.support.postgres import PostgresServer
from tests.support.proxy import Proxy
from tests.support.waiting import until

SETTINGS = {
    "synchronous_standby_names": "*",
    "wal_keep_size": "256MB",
    "wal_retrieve_retry_interval": "100ms",
}


class ReplicatedPostgres:
    """`primary` and `standby` swap at each `switch_over` or `fail_over`, any number of times.

    `proxy` stands for the name by which a managed service is reached. Like a change in DNS, moving
    it leaves open connections where they are.
    """

    def __init__(self, **options):
        settings = SETTINGS | options.pop("settings", {})
        self.primary, self.standby = (PostgresServer(settings=settings, **options) for _ in "ab")
        self._ports = (self.primary.port, self.standby.port)

    def __enter__(self):
        with ExitStack() as stack:
            stack.callback(self.standby.close)
            stack.enter_context(self.primary)
            self._follow(self.standby, copy=True)
            self.start_standby()
            self.proxy = stack.enter_context(Proxy(self.primary.port))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def create_database(self):
        """The URL, by the name, of a new and empty database."""
        return self.proxy.url_of(self.primary.create_database())

    def both_hosts(self, url):
        """`url`, listing both servers in place of the name."""
        hosts = ",".join(f"{LOOPBACK}:{port}" for port in self._ports)
        return urlsplit(url)._replace(netloc=f"postgres@{hosts}").geturl()

    def switch_over(self, name_moves_after=0.0):
        """The planned way: the primary stops cleanly, and comes back as the standby.

        Until the name moves it leads to that standby. With None, call `move_name` yourself.
        """
        self.primary.stop("fast")
        self._promote(copy=False)
        if name_moves_after is not None:
            time.sleep(name_moves_after)
            self.move_name()

    def fail_over(self):
        """The primary crashes, and whatever only it had is lost. A new standby is made."""
        self.primary.stop("immediate")
        self.standby.start()
        self._promote(copy=True)
        self.move_name()

    def move_name(self):
        self.proxy.target = self.primary.port

    def start_standby(self):
        """Return once commits are being confirmed. `standby.stop()` makes them wait."""
        self.standby.start()
        confirming = "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"
        until(lambda: query(self.primary.url, confirming), what="a synchronous standby")

    def _promote(self, *, copy):
        query(self.standby.url, "SELECT pg_promote(wait => false)")
        promoted = "SELECT 1 WHERE NOT pg_is_in_recovery()"
        until(lambda: query(self.standby.url, promoted), what="the promotion")
        self.primary, self.standby = self.standby, self.primary
        self._follow(self.standby, copy=copy)
        self.start_standby()

    def _follow(self, server, *, copy):
        source = f"host={LOOPBACK} port={self.primary.port} user=postgres"
        if copy:
            shutil.rmtree(server.data, ignore_errors=True)
            server.run("pg_basebackup", "-d", source, "-D", server.data, "-c", "fast", "--no-sync")
        server.settings["primary_conninfo"] = source
        (server.data / "standby.signal").touch()


def query(url, statement, *values):
    """Run one statement on a connection of its own, and return its rows if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None
