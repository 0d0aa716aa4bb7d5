"""Connections and transactions. This is the one place that interprets the database's errors."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa

from onceward.core.errors import (
    ConfigurationError,
    NotMigrated,
    OncewardError,
    OutcomeUnknown,
    Unavailable,
)
from onceward.models.engines import create_engine, parse_url
from onceward.models.tx import Outbox, Tx

T = TypeVar("T")

Probe = Callable[[str], None]
"""Called at each point where a crash would matter, with the point's name."""

_TRIES = 3
_DEADLOCK = "40P01"
_SERIALIZATION_FAILURE = "40001"
_UNDEFINED_TABLE_OR_COLUMN = ("42P01", "42703")
_IDLE_IN_TRANSACTION = "25P03"


class Database:
    def __init__(self, url: str, *, connections: int = 8, stall_seconds: float = 10) -> None:
        """A transaction whose process stalls for `stall_seconds` is ended, to free its locks."""
        self.url = parse_url(url)
        self.postgresql = self.url.get_backend_name() == "postgresql"
        self.probe: Probe = lambda point: None
        self._connections = connections
        self._begin = (
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL "
            f"idle_in_transaction_session_timeout = {round(max(stall_seconds, 5) * 1000)}"
            if self.postgresql
            else "BEGIN IMMEDIATE"
        )
        self._inherited: list[sa.Engine] = []
        self._open()

    def _open(self) -> None:
        self._pid = os.getpid()
        self._engine = create_engine(self.url, self._connections)
        self._urgent_engine = create_engine(self.url, 1)
        self._turnstile, self._writer = threading.Lock(), threading.Lock()

    def __str__(self) -> str:
        return self.url.set(drivername=self.url.get_backend_name(), query={}).render_as_string()

    @property
    def path(self) -> Path | None:
        return None if self.postgresql else Path(str(self.url.database))

    def read(self, work: Callable[[Tx], T]) -> T:
        """Run statements outside any transaction. Each sees the database as of its own start."""
        for tries_left in reversed(range(_TRIES)):
            try:
                with self._connect() as connection:
                    return work(Tx(connection))
            except sa.exc.SQLAlchemyError as error:
                if not (tries_left and _worth_retrying(error)):
                    raise self.explain(error) from None
        raise AssertionError

    def transact(
        self, name: str, work: Callable[[Tx], T], *, urgent: bool = False
    ) -> tuple[T, Outbox]:
        """Commit `work`, which may be run again if its transaction is known to be rolled back.

        An urgent transaction has a connection of its own, and goes first in line on SQLite.
        """
        for tries_left in reversed(range(_TRIES)):
            try:
                with self._transaction(name, urgent) as tx:
                    result = work(tx)
            except sa.exc.SQLAlchemyError as error:
                if not (tries_left and _worth_retrying(error)):
                    raise self.explain(error) from None
            else:
                self.probe(f"after commit {name}")
                return result, tx.outbox
        raise AssertionError

    def run_statement(self, statement: str, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """Commit one PostgreSQL statement, straight through the driver, in one round trip.

        If the server refuses it there are no rows, and the general way finds out why.
        """
        import psycopg

        try:
            pooled = self._pick_engine().raw_connection()
        except psycopg.Error as error:
            raise self.explain(sa.exc.OperationalError(None, None, error)) from None
        except sa.exc.SQLAlchemyError as error:
            raise self.explain(error) from None
        driver: Any = pooled.driver_connection
        try:
            # A cursor remembers how it adapted its last statement, so each statement keeps one.
            if (cursor := pooled.info.get(statement)) is None:
                cursor = pooled.info[statement] = driver.cursor()
            rows: list[tuple[Any, ...]] = cursor.execute(statement, values).fetchall()
        except psycopg.Error as error:
            if not driver.broken:
                return []
            pooled.invalidate()
            raise self._outcome_unknown() from error
        except BaseException:
            pooled.invalidate()
            raise
        finally:
            pooled.close()
        return rows

    def join(self, connection: sa.Connection, work: Callable[[Tx], T]) -> tuple[T, Outbox]:
        """Do `work` in the caller's transaction. If it raises, that transaction is as it was."""
        if connection.dialect.name != self.url.get_backend_name():
            raise ConfigurationError(f"The transaction must be on Onceward's database, {self}.")
        driver: Any = connection.connection.driver_connection
        if not connection.in_transaction():
            connection.begin()  # The application may send its own BEGIN on this event.
        if self.postgresql:
            autocommit = getattr(driver, "autocommit", False)
        else:
            autocommit = driver.isolation_level is None and not driver.in_transaction
        if autocommit:
            raise ConfigurationError("The connection is in autocommit mode. Begin a transaction.")
        if not self.postgresql and not driver.in_transaction:
            # sqlite3 puts BEGIN off until the first write; releasing a savepoint would commit.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        tx = Tx(connection)
        try:
            with tx.savepoint():
                return work(tx), tx.outbox
        except sa.exc.SQLAlchemyError as error:
            raise self.explain(error) from None

    def close(self) -> None:
        if self._pid == os.getpid():
            self._engine.dispose()
            self._urgent_engine.dispose()

    def explain(self, error: sa.exc.SQLAlchemyError) -> Exception:
        cause = getattr(error, "orig", error)
        state, reason = getattr(cause, "sqlstate", None), str(cause).partition("\n")[0]
        if state in _UNDEFINED_TABLE_OR_COLUMN or reason.startswith("no such table"):
            return self.not_migrated()
        if state == _SERIALIZATION_FAILURE:
            return Unavailable("Your transaction conflicted with another. Do all of it again.")
        transient = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
        if isinstance(error, transient) or _worth_retrying(error) or state == "25006":
            return Unavailable(
                f"The database at {self} is unavailable: {reason.rstrip('.')}. "
                "Check that it is running, and check ONCEWARD_DATABASE_URL."
            )
        return OncewardError(f"The database at {self} refused: {reason}", code="database_error")

    def not_migrated(self) -> NotMigrated:
        return NotMigrated(
            f"The database at {self} does not have this version's tables. Run `onceward migrate`."
        )

    def _outcome_unknown(self) -> OutcomeUnknown:
        return OutcomeUnknown(
            f"The database at {self} did not confirm the commit, which may or may not have "
            "happened. Send the command again with the same key."
        )

    def _connect(self, urgent: bool = False) -> sa.Connection:
        if self.path and not self.path.exists():
            raise self.not_migrated()
        return self._pick_engine(urgent).connect()

    def _pick_engine(self, urgent: bool = False) -> sa.Engine:
        if self._pid != os.getpid():
            # Kept alive: collecting the parent's connections here would close them for it too.
            self._inherited += [self._engine, self._urgent_engine]
            self._open()
        return self._urgent_engine if urgent else self._engine

    @contextmanager
    def _transaction(self, name: str, urgent: bool) -> Iterator[Tx]:
        with ExitStack() as stack:
            if not self.postgresql:
                # SQLite's own busy handler polls, and is not fair. Threads queue here instead,
                # and only one at a time gets to compete with an urgent transaction.
                if not urgent:
                    stack.enter_context(self._turnstile)
                stack.enter_context(self._writer)
            connection = stack.enter_context(self._connect(urgent))
            connection.exec_driver_sql(self._begin)
            try:
                yield Tx(connection)
                self.probe(f"before commit {name}")
            except BaseException:
                with suppress(sa.exc.SQLAlchemyError):
                    connection.exec_driver_sql("ROLLBACK")
                raise
            try:
                connection.exec_driver_sql("COMMIT")
            except sa.exc.SQLAlchemyError as error:
                connection.invalidate()
                raise self._outcome_unknown() from error


def _worth_retrying(error: sa.exc.SQLAlchemyError) -> bool:
    """A deadlock's victim, or a pooled connection that the server closed meanwhile."""
    state = getattr(getattr(error, "orig", None), "sqlstate", None)
    return state in (_DEADLOCK, _IDLE_IN_TRANSACTION) or getattr(
        error, "connection_invalidated", False
    )
