"""Reads and transactions, none of which waits for the database without a deadline."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

import sqlalchemy as sa

from onceward.core.errors import ConfigurationError, NotMigrated, Unavailable
from onceward.models.db import deadlines, errors
from onceward.models.db.connections import Connections
from onceward.models.db.tx import Outbox, Tx
from onceward.models.db.urls import parse_url, show_url

T = TypeVar("T")

Probe = Callable[[str], None]
"""Called at each point where a crash would matter, with the point's name."""

_TRIES = 3
_LEAST_STALL_SECONDS = 5
_LEAST_URGENT_SECONDS = 0.25


class Database:
    def __init__(
        self,
        url: str,
        *,
        connections: int = 8,
        stall_seconds: float = 10,
        statement_seconds: float = 10,
        primary_only: bool = False,
    ) -> None:
        """`stall_seconds` is the lease. A transaction that stalls is ended well within it, so that
        its locks do not keep the heartbeat from renewing. Without `primary_only`, a standby may
        serve reads.
        """
        self.url = parse_url(url)
        self.postgresql = self.url.get_backend_name() == "postgresql"
        self.probe: Probe = lambda point: None
        self._seconds = statement_seconds
        self._stall_seconds = max(stall_seconds / 2, _LEAST_STALL_SECONDS)
        self._urgent_seconds = min(
            max(stall_seconds / 5, _LEAST_URGENT_SECONDS), statement_seconds / 2
        )
        self._inherited: list[Connections] = []
        self._open = partial(
            Connections, self.url, connections, statement_seconds, primary_only=primary_only
        )
        self._own = self._open()

    def __str__(self) -> str:
        return show_url(self.url)

    @property
    def path(self) -> Path | None:
        return None if self.postgresql else Path(str(self.url.database))

    def read(self, work: Callable[[Tx], T]) -> T:
        """Run statements outside any transaction. Each sees the database as of its own start."""
        if self.postgresql and deadlines.current().factor > 1:
            # Only within a transaction can the server be told to allow them longer too.
            return self._attempt(self._transaction, work)[0]
        return self._attempt(self._reading, work)[0]

    def read_back(self, table: sa.Table, row_id: str, work: Callable[[Tx], T]) -> T:
        """Read what may be acted on: it is on the primary, and a failover will not undo it.

        A commit whose wait for the synchronous standby was cut short is visible all the same.
        Locking its row waits for it if it is still under way, and is a write. So this commit is
        confirmed only once the standby has everything that `work` saw.
        """
        if not self.postgresql:
            return self.read(work)

        def locked(tx: Tx) -> T:
            row = sa.select(table.c.id).where(table.c.id == row_id)
            tx.execute(row.with_for_update(key_share=True))
            return work(tx)

        return self._attempt(self._transaction, locked)[0]

    def transact(
        self, name: str, work: Callable[[Tx], T], *, urgent: bool = False
    ) -> tuple[T, Outbox]:
        """Commit `work`, which may be run again if its transaction is known to be rolled back.

        An urgent transaction has a connection of its own, and goes first in line on SQLite. It
        must be safe to commit twice: if that connection is slow to answer, a new one is tried.
        """

        def probed(tx: Tx) -> T:
            result = work(tx)
            self.probe(f"before commit {name}")
            return result

        def commit() -> tuple[T, Outbox]:
            return self._attempt(lambda: self._transaction(urgent=urgent), probed)

        done = self._hastily(commit) if urgent and self.postgresql else commit()
        self.probe(f"after commit {name}")
        return done

    def run_statement(self, statement: str, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """Commit one PostgreSQL statement, straight through the driver, in one round trip.

        If the server refuses it there are no rows. The general way then names the cause.
        """
        import psycopg

        connections = self._connections()
        try:
            with connections.borrow(sa.Engine.raw_connection) as pooled:
                driver: Any = pooled.driver_connection
                try:
                    # A cursor remembers how it adapted its last statement, so each keeps one.
                    if (cursor := pooled.info.get(statement)) is None:
                        cursor = pooled.info[statement] = driver.cursor()
                    rows: list[tuple[Any, ...]] = cursor.execute(statement, values).fetchall()
                    self._check_replicated(driver)
                except psycopg.Error as error:
                    if not driver.broken:
                        errors.report_unless_expected(error.sqlstate)
                        return []
                    connections.discard(pooled)
                    raise errors.outcome_unknown(self) from error
                except BaseException:
                    pooled.invalidate()
                    raise
                finally:
                    pooled.close()
        except psycopg.Error as error:
            raise self.explain(sa.exc.OperationalError(None, None, error)) from None
        except sa.exc.SQLAlchemyError as error:
            raise self.explain(error) from None
        return rows

    def join(self, connection: sa.Connection, work: Callable[[Tx], T]) -> tuple[T, Outbox]:
        """Do `work` in the caller's transaction. If it raises, that transaction is as it was.

        The connection is the caller's, and so are its deadlines.
        """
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
        if self._own.pid == os.getpid():
            self._own.close()

    def explain(self, error: sa.exc.SQLAlchemyError) -> Exception:
        return errors.explain(error, self)

    def not_migrated(self) -> NotMigrated:
        return errors.not_migrated(self)

    def _attempt(
        self, begin: Callable[[], AbstractContextManager[Tx]], work: Callable[[Tx], T]
    ) -> tuple[T, Outbox]:
        for tries_left in reversed(range(_TRIES)):
            try:
                with begin() as tx:
                    return work(tx), tx.outbox
            except sa.exc.SQLAlchemyError as error:
                if not (tries_left and errors.worth_retrying(error)):
                    raise self.explain(error) from None
        raise AssertionError

    def _hastily(self, commit: Callable[[], T]) -> T:
        """The usual deadline would let the leases lapse. The second try does have it, so that a
        database which is only slow still gets its heartbeat.
        """
        began = monotonic()
        try:
            with deadlines.scaled(self._urgent_seconds / self._seconds):
                return commit()
        except Unavailable:
            if monotonic() - began < self._urgent_seconds / 2:
                raise  # It was refused, and not slow.
        return commit()

    def _connections(self) -> Connections:
        if self._own.pid != os.getpid():
            # Kept alive: collecting the parent's connections here would close them for it too.
            self._inherited.append(self._own)
            self._own = self._open()
        return self._own

    @contextmanager
    def _reading(self, *, urgent: bool = False) -> Iterator[Tx]:
        if self.path and not self.path.exists():
            raise self.not_migrated()
        with self._connections().borrow(sa.Engine.connect, urgent=urgent) as connection, connection:
            yield Tx(connection)

    @contextmanager
    def _transaction(self, *, urgent: bool = False) -> Iterator[Tx]:
        turn = nullcontext() if self.postgresql else self._connections().sole_writer(urgent=urgent)
        with turn, self._reading(urgent=urgent) as tx:
            connection = tx.connection
            self._begin(connection)
            try:
                yield tx
            except BaseException:
                if not connection.invalidated:
                    with suppress(sa.exc.SQLAlchemyError):
                        connection.exec_driver_sql("ROLLBACK")
                raise
            try:
                connection.exec_driver_sql("COMMIT")
            except sa.exc.SQLAlchemyError as error:
                connection.invalidate()
                raise errors.outcome_unknown(self) from error
            if self.postgresql:
                self._check_replicated(connection.connection.driver_connection)

    def _begin(self, connection: sa.Connection) -> None:
        factor = deadlines.current().factor
        if not self.postgresql:
            self._begin_on_sqlite(connection, self._seconds * (factor - 1))
            return
        from onceward.models.db.postgresql import transaction_settings

        settings = transaction_settings(self._seconds * factor)
        # Behind a silent connection, a hasty transaction must have let go by its second try.
        stall = self._stall_seconds if factor >= 1 else self._urgent_seconds
        settings["idle_in_transaction_session_timeout"] = round(stall * 1000)
        local = "".join(f"; SET LOCAL {name} = {value}" for name, value in settings.items())
        connection.exec_driver_sql(f"BEGIN ISOLATION LEVEL READ COMMITTED{local}")

    def _begin_on_sqlite(self, connection: sa.Connection, extra_seconds: float) -> None:
        """The busy timeout is fixed for a connection, so bulk work waits it out several times."""
        give_up_at = monotonic() + extra_seconds
        while True:
            try:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                return
            except sa.exc.OperationalError as error:
                if "locked" not in str(error.orig) or monotonic() >= give_up_at:
                    raise

    def _check_replicated(self, driver: Any) -> None:
        if driver.unreplicated:
            driver.unreplicated = False
            raise errors.outcome_unknown(self)
