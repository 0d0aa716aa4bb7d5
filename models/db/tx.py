"""A transaction, and what is to be published once it commits."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from onceward.core.engine.events import EventData
from onceward.core.engine.runs import RunRecord
from onceward.core.engine.wakeups import WakeUp

Row = sa.Row[*tuple[Any, ...]]


@dataclass
class Outbox:
    wakeups: list[WakeUp] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    """Runs whose watchers should look again."""
    stopped: list[str] = field(default_factory=list)
    rested: list[str] = field(default_factory=list)
    """Runs that have paused or ended."""
    written: list[tuple[RunRecord, list[EventData]]] = field(default_factory=list)
    """Each draft's run and new events, for the worker's observer."""


class Tx:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.postgresql = connection.dialect.name == "postgresql"
        self.outbox = Outbox()

    def execute(
        self,
        statement: sa.Executable,
        parameters: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    ) -> sa.CursorResult[*tuple[Any, ...]]:
        result: Any = self.connection.execute(statement, parameters)
        if result.returns_rows and not self.postgresql:
            # A SQLite cursor that an error leaves half read would pin its connection to old data.
            result = result.freeze()()
        return cast("sa.CursorResult[*tuple[Any, ...]]", result)

    def insert(self, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that can take ON CONFLICT."""
        return postgresql.insert(table) if self.postgresql else sqlite.insert(table)

    def lock_name(self, name: str) -> None:
        """Exclude other transactions from something that may have no row yet."""
        if self.postgresql:  # On SQLite a transaction already excludes every other.
            key = int.from_bytes(sha256(f"onceward:{name}".encode()).digest()[:8], signed=True)
            self.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.cast(key, sa.BigInteger))))

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block raises, its writes and its wake-ups are undone."""
        before = Outbox(*(items.copy() for items in vars(self.outbox).values()))
        self.connection.exec_driver_sql("SAVEPOINT onceward")
        try:
            yield
        except Exception:
            self.outbox = before
            if not self.connection.invalidated:
                self.connection.exec_driver_sql("ROLLBACK TO SAVEPOINT onceward")
                self.connection.exec_driver_sql("RELEASE SAVEPOINT onceward")
            raise
        self.connection.exec_driver_sql("RELEASE SAVEPOINT onceward")
