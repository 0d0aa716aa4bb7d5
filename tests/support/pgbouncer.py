"""A private PgBouncer in transaction mode, in front of every database of a `PostgresServer`."""

import os
import shutil
from urllib.parse import urlsplit

from onceward.workers.servers import LOOPBACK, ChildProcess, free_port
from tests.support.postgres import unprivileged

SERVER_CONNECTIONS = 3
"""For each database: far fewer than a worker and a client open."""

# Round robin gives a client another server connection each time, so nothing works by luck.
SETTINGS = """
[databases]
* = host={host} port={server_port} user=postgres

[pgbouncer]
listen_addr = {host}
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = {connections}
max_client_conn = 500
server_round_robin = 1
"""


class PgBouncer:
    def __init__(self, postgres):
        self.postgres, self.port = postgres, free_port()

    def __enter__(self):
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
        if program is None:
            raise RuntimeError("PgBouncer is not installed. `make test` installs it.")
        folder = self.postgres.directory  # Like PostgreSQL, it refuses to run as root.
        settings = folder / f"pgbouncer-{self.port}.ini"
        settings.write_text(
            SETTINGS.format(
                host=LOOPBACK,
                server_port=self.postgres.port,
                port=self.port,
                connections=SERVER_CONNECTIONS,
            )
        )
        settings.chmod(0o644)
        log = settings.with_suffix(".log")
        self.process = ChildProcess([program, settings], log, cwd=folder, **unprivileged())
        self.process.wait_until(lambda: "process up" in self.process.output())
        return self

    def __exit__(self, *_):
        self.process.kill()

    def url_of(self, database_url):
        return urlsplit(database_url)._replace(netloc=f"postgres@{LOOPBACK}:{self.port}").geturl()
