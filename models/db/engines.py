"""Engines, set up as the protocol needs them."""

import sqlite3
from math import inf
from time import monotonic
from typing import Any

import sqlalchemy as sa

from onceward.models.db import deadlines
from onceward.models.db.errors import READ_ONLY

_SQLITE_STEPS_PER_CHECK = 1_000_000


def create_engine(
    url: sa.URL, connections: int, statement_seconds: float, primary_only: bool
) -> sa.Engine:
    """An engine in autocommit mode: `Database` says where transactions begin."""
    engine = sa.create_engine(
        url,
        isolation_level="AUTOCOMMIT",
        hide_parameters=True,
        pool_size=connections,
        max_overflow=0,
        pool_timeout=statement_seconds,
        pool_use_lifo=True,
        skip_autocommit_rollback=True,
    )

    @sa.event.listens_for(engine, "do_connect")
    def connect(_: object, entry: Any, arguments: list[Any], options: dict[str, Any]) -> Any:
        if url.get_backend_name() == "sqlite":
            return _connect_to_sqlite(arguments[0], options, statement_seconds)
        from onceward.models.db import postgresql

        replacing, entry.record_info["used"] = "used" in entry.record_info, True
        return postgresql.connect(
            options, statement_seconds, replacing=replacing, primary_only=primary_only
        )

    if url.get_backend_name() == "postgresql":
        # Many rows go in one statement, not a pipeline. A server that is waiting for the rest of a
        # pipeline applies none of its timeouts, and keeps its locks.
        engine.dialect.use_insertmanyvalues_wo_returning = True
        sa.event.listen(engine, "handle_error", _leave_demoted_server)
        sa.event.listen(engine, "checkin", _close_if_expired)
    return engine


def _close_if_expired(connection: Any, entry: sa.pool.ConnectionPoolEntry) -> None:
    if connection is not None and monotonic() > connection.expires_at:
        entry.invalidate()


def _leave_demoted_server(context: sa.engine.ExceptionContext) -> None:
    """Drop the whole pool. New connections find the primary, wherever its name leads by then."""
    if getattr(context.original_exception, "sqlstate", None) == READ_ONLY:
        context.is_disconnect = True


def _connect_to_sqlite(path: str, options: dict[str, Any], seconds: float) -> sqlite3.Connection:
    deadline = inf

    class Connection(sqlite3.Connection):
        def cursor(self, *arguments: Any) -> Any:
            """SQLAlchemy takes one for each statement."""
            nonlocal deadline
            deadline = monotonic() + deadlines.current().allows(seconds)
            return super().cursor(*arguments)

    connection = Connection(path, **{**options, "timeout": seconds})
    try:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")
    except BaseException:
        connection.close()
        raise
    connection.set_progress_handler(lambda: monotonic() > deadline, _SQLITE_STEPS_PER_CHECK)
    return connection
