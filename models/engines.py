"""Database URLs, and engines set up as the protocol needs them."""

import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from onceward.core.errors import ConfigurationError

SQLITE_BUSY_SECONDS = 30
POOL_WAIT_SECONDS = 30

# A server that vanishes without closing its sockets must not block a worker for hours.
_LIBPQ_DEFAULTS = {
    "application_name": "onceward",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}


def parse_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text.strip())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url and url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        path = Path(str(url.database)).expanduser().absolute()
        return url.set(drivername="sqlite", database=str(path))
    # The URL is not quoted, since a wrong one may well hold a password.
    raise ConfigurationError(
        "ONCEWARD_DATABASE_URL must be postgresql://user:password@host/database or "
        "sqlite:///path/to/file.db."
    )


def create_engine(url: sa.URL, connections: int) -> sa.Engine:
    """An engine in autocommit mode: `Database` says where transactions begin."""
    sqlite = url.get_backend_name() == "sqlite"
    defaults = {name: value for name, value in _LIBPQ_DEFAULTS.items() if name not in url.query}
    engine = sa.create_engine(
        url,
        connect_args={"timeout": SQLITE_BUSY_SECONDS} if sqlite else defaults,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        pool_size=connections,
        max_overflow=0,
        pool_timeout=POOL_WAIT_SECONDS,
        pool_use_lifo=True,
        skip_autocommit_rollback=True,
    )
    sa.event.listen(engine, "connect", _set_up_sqlite if sqlite else _set_up_postgresql)
    return engine


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=FULL")


def _set_up_postgresql(connection: Any, _: object) -> None:
    """Prepare statements only on a direct connection, since a pooler hands its server on.

    A pooler shows itself by announcing a process id that is not the server's.
    """
    (server_pid,) = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    connection.prepare_threshold = 2 if server_pid == connection.info.backend_pid else None
