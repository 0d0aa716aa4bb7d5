"""Connections to PostgreSQL: each seeks the primary, and waits only until a deadline."""

import os
from math import inf
from time import monotonic
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen

from onceward.models.db import deadlines
from onceward.models.db.errors import NoAnswer

T = TypeVar("T")

CONNECT_SECONDS = 5
_READ_ONLY_SECONDS = 2
"""A server may be read-only because of a switchover, and its name be about to move."""

# A server that vanishes without closing its sockets is noticed even while a statement may run long.
_LIBPQ_DEFAULTS = {
    "application_name": "onceward",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
# The server reports these, and a pooler keeps them for each client. psycopg reads only ISO dates.
_REPORTED_SETTINGS = {"DateStyle": "ISO", "TimeZone": "UTC", "standard_conforming_strings": "on"}

_END_ABANDONED = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = session_user
    AND application_name = current_setting('application_name') AND strpos(query, 'onceward_') > 0
    AND state = 'active' AND wait_event = 'ClientRead'
    AND query_start < now() - %s * interval '1 second'
"""


class _TimedOut(NoAnswer, psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[Any]):
    statement_seconds: float
    expires_at = inf
    unreplicated = False
    """A commit was reported as done although its wait for the synchronous standby was cut short."""

    def wait(self, gen: PQGen[T], interval: float = 0.1, timeout: float | None = None) -> T:
        """Every exchange with the server passes through here.

        The server's own timeouts cannot stand in: a silent connection never delivers them.
        """
        seconds = deadlines.current().allows(self.statement_seconds)
        try:
            return super().wait(gen, interval, seconds if timeout is None else timeout)
        except psycopg.errors._WaitTimeout:
            # No cancel request: it would end a commit's wait for the standby, and so show that
            # commit to everyone.
            self.pgconn.finish()
            raise _TimedOut(f"no answer in {round(seconds, 1):g} s") from None


def connect(
    parameters: dict[str, Any], statement_seconds: float, *, replacing: bool, primary_only: bool
) -> Connection:
    """`replacing` says that an earlier connection was lost."""
    with deadlines.scaled(min(deadlines.current().factor, 1)):
        seconds = min(deadlines.current().allows(statement_seconds), CONNECT_SECONDS)
        options: dict[str, Any] = {
            **_LIBPQ_DEFAULTS,
            "connect_timeout": max(round(seconds), 2),  # The least that libpq takes.
            **parameters,
            "client_encoding": "UTF8",
            "autocommit": True,
        }
        wanted = options.get("target_session_attrs") or os.environ.get("PGTARGETSESSIONATTRS")
        if not wanted and "," in options.get("host", os.environ.get("PGHOST", "")):
            options["target_session_attrs"] = "read-write"
        connection = Connection.connect(**options)
        connection.statement_seconds = statement_seconds
        try:
            _set_up(connection, primary_only=primary_only, seeks_primary=not wanted)
            if replacing:
                _end_abandoned_transactions(connection)
        except BaseException:
            connection.close()
            raise
    return connection


def transaction_settings(statement_seconds: float) -> dict[str, object]:
    """What must hold whatever the server's defaults are."""
    return {
        # Just ahead of our own deadline, so that no abandoned statement goes on running.
        "statement_timeout": min(round(statement_seconds * 900), 2**31 - 1),
        "lock_timeout": 0,
        "client_min_messages": "warning",
    }


def _end_abandoned_transactions(connection: Connection) -> None:
    """Behind a connection that went silent in mid-statement, the server waits for the rest with no
    timeout, and keeps its locks. It has not begun to commit, so ending it is a rollback.
    """
    try:
        connection.execute(_END_ABANDONED, [connection.statement_seconds * 0.8], prepare=False)
    except psycopg.errors.InsufficientPrivilege:
        return  # Some services withhold the view or the function.


def _set_up(connection: Connection, *, primary_only: bool, seeks_primary: bool) -> None:
    # Asked, and not left to libpq: that trusts PgBouncer's greeting, which outlives a promotion.
    ((server_pid, standby, read_only),) = connection.execute(
        "SELECT pg_backend_pid(), pg_is_in_recovery(), current_setting('transaction_read_only')",
        prepare=False,
    )
    if primary_only and standby:
        raise psycopg.OperationalError("it is a read-only standby, and a worker needs the primary")
    if seeks_primary and read_only == "on":
        connection.expires_at = monotonic() + _READ_ONLY_SECONDS
    settings: dict[str, object] = {
        name: value
        for name, value in _REPORTED_SETTINGS.items()
        if value not in (connection.info.parameter_status(name) or "")
    }
    # A pooler shows itself by announcing a process id that is not the server's. It hands its
    # server on, so nothing else may be left there, be it a setting or a prepared statement.
    direct = server_pid == connection.info.backend_pid
    if direct:
        settings |= transaction_settings(connection.statement_seconds)
        settings |= {"default_transaction_isolation": "read committed", "extra_float_digits": 1}
    if settings:
        connection.execute("; ".join(f"SET {k} = '{v}'" for k, v in settings.items()).encode())
    connection.prepare_threshold = 2 if direct else None

    def note(notice: psycopg.errors.Diagnostic) -> None:
        if notice.source_function == "SyncRepWaitForLSN":  # The text depends on the language.
            connection.unreplicated = True

    connection.add_notice_handler(note)
