"""A private PostgreSQL for tests, benchmarks and the chaos run. It needs no pytest."""

import itertools
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
from psycopg import sql

from onceward.workers.servers import LOOPBACK, ChildProcess, free_port
from tests.support.waiting import until

# Debian and Homebrew keep the server's programs off PATH.
PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
)
STOP_SIGNALS = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}
_DISCONNECT = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
_NUMBERS = itertools.count(1)  # Shared, since a promoted standby has its primary's databases.


def find_postgres() -> Path | None:
    """The folder that holds `postgres` and `initdb`: the one on PATH, else the newest."""
    folders = [folder for place in PLACES for folder in Path("/").glob(place)]
    folders.sort(key=lambda folder: [int(n) for n in re.findall(r"\d+", str(folder))], reverse=True)
    if on_path := shutil.which("postgres"):
        folders.insert(0, Path(on_path).resolve().parent)
    complete = (f for f in folders if (f / "postgres").exists() and (f / "initdb").exists())
    return next(complete, None)


def unprivileged() -> dict[str, int]:
    """Arguments that start a process as `nobody` if we are root, whom PostgreSQL refuses."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid}


class PostgresServer:
    """Its data outlives `stop` and `start`. `close`, or the end of a `with` block, removes it."""

    def __init__(self, *, fsync: bool = False, settings: dict[str, object] | None = None):
        programs = find_postgres()
        if programs is None:
            raise RuntimeError("PostgreSQL's server is not installed. `make test` installs it.")
        self.programs = programs
        self.port = free_port()
        self.process: ChildProcess | None = None
        self.settings = {
            "listen_addresses": LOOPBACK,
            "port": self.port,
            "unix_socket_directories": "",
            "max_connections": 300,
            "fsync": "on" if fsync else "off",
            **(settings or {}),
        }
        # Not pytest's temporary folder, which an unprivileged user cannot enter.
        self.directory = Path(tempfile.mkdtemp(prefix="onceward-postgres-"))
        self.data = self.directory / "data"
        self._account = unprivileged()
        if self._account:
            shutil.chown(self.directory, **self._account)
        # With no locale in its environment, the server refuses to start on macOS.
        self._env = {**os.environ, "LC_ALL": "C"}

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def pid(self) -> int:
        return self.process.pid

    @property
    def url(self) -> str:
        """The maintenance database. Use `create_database` for one to work in."""
        return self.database_url("postgres")

    def database_url(self, name: str) -> str:
        return f"postgresql://postgres@{LOOPBACK}:{self.port}/{name}"

    def start(self) -> None:
        """Return once the server accepts connections. Does nothing if it is running."""
        if self.process is not None and self.process.running:
            return
        if not self.data.exists():
            self._initialise()
        options = [f"--{name}={value}" for name, value in self.settings.items()]
        self.process = ChildProcess(
            [self.programs / "postgres", "-D", self.data, *options],
            self.directory / "postgres.log",
            env=self._env,
            cwd=self.directory,
            # Unlike SIGKILL, this lets the server end its backends and free its shared memory.
            orphan_signal=signal.SIGQUIT,
            **self._account,
        )
        ready = re.compile("ready to accept (read.only )?connections")
        self.process.wait_until(lambda: ready.search(self.process.output()))

    def stop(self, mode: str = "fast") -> None:
        """Stop as `pg_ctl` does. "immediate" is a crash: the next start replays the log."""
        if self.process is not None:
            self.process.stop(timeout=60, first=STOP_SIGNALS[mode])

    def close(self) -> None:
        self.stop("immediate")
        shutil.rmtree(self.directory, ignore_errors=True)

    def create_database(self, template: str | None = None) -> str:
        """Return the URL of a new database. `template` is the URL or name of one to copy."""
        name = f"db_{next(_NUMBERS)}"
        self._execute("CREATE DATABASE {} TEMPLATE {}", name, template or "template0")
        return self.database_url(name)

    def drop_database(self, url: str) -> None:
        self._execute("DROP DATABASE IF EXISTS {} WITH (FORCE)", url)

    def rename_database(self, url: str) -> str:
        """Shut out whoever uses it, and return its new URL."""
        old, new = _name(url), f"db_{next(_NUMBERS)}"
        names = {"old": sql.Identifier(old), "new": sql.Identifier(new)}
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(
                sql.SQL("ALTER DATABASE {old} ALLOW_CONNECTIONS off").format(**names)
            )
            # The server would wait for them to end too, but a tenth of a second at a time.
            until(lambda: not connection.execute(_DISCONNECT, [old]).fetchall())
            for statement in ("{old} RENAME TO {new}", "{new} ALLOW_CONNECTIONS on"):
                connection.execute(sql.SQL(f"ALTER DATABASE {statement}").format(**names))
        return self.database_url(new)

    def disconnect(self, url: str) -> None:
        """End every connection to one database."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(_DISCONNECT, [_name(url)])

    def _execute(self, statement: str, *databases: str) -> None:
        names = [sql.Identifier(_name(database)) for database in databases]
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(sql.SQL(statement).format(*names))

    def run(self, program: str, *arguments: object) -> None:
        """Run one of PostgreSQL's programs, as the server's user."""
        done = subprocess.run(
            [self.programs / program, *map(str, arguments)],
            env=self._env,
            cwd=self.directory,
            capture_output=True,
            text=True,
            **self._account,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{program} failed:\n{done.stderr}")

    def _initialise(self) -> None:
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        if self.settings["fsync"] == "off":
            options.append("--no-sync")
        self.run("initdb", *options, self.data)


def _name(url_or_name: str) -> str:
    return urlsplit(url_or_name).path.removeprefix("/")
