"""Committing a command in the caller's own transaction, and publishing once that has committed."""

import functools
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol, TypeVar, runtime_checkable
from uuid import uuid4
from weakref import WeakKeyDictionary, WeakSet

import sqlalchemy as sa
from sqlalchemy.orm import Session, scoped_session

from onceward.core.errors import ConfigurationError, NotMigrated, OncewardError
from onceward.models.db.tx import Outbox, Tx
from onceward.models.reads import versions
from onceward.service.backend import Backend

T = TypeVar("T")


@runtime_checkable
class AsyncTransaction(Protocol):
    """An AsyncSession or an AsyncConnection. Importing those would need greenlet."""

    @property
    def run_sync(self) -> Callable[..., Any]: ...


Transaction = sa.Connection | Session | scoped_session[Any] | AsyncTransaction

_COMMIT_SECONDS = 5.0
_Owed = list[tuple[Backend, Outbox]]

# A transaction that rolls back is collected, and what it owed goes with it.
_OWED: WeakKeyDictionary[sa.RootTransaction, _Owed] = WeakKeyDictionary()
_LISTENED_TO: WeakSet[sa.Connection] = WeakSet()


def join(backend: Backend, transaction: Transaction, work: Callable[[Tx], T]) -> T:
    """Do `work` in the caller's transaction. If it raises, that transaction is as it was."""
    connection = _connection_of(transaction)
    try:
        result, outbox = backend.database.join(connection, work)
    except NotMigrated:
        backend.read(
            lambda tx: versions.find(tx, str(uuid4()))
        )  # Raises if they really are missing.
        raise ConfigurationError(
            "The transaction does not find Onceward's tables, so it seems to be on another "
            f"database or schema. It must be on {backend.database}, after `onceward migrate`."
        ) from None
    if root := connection.get_transaction():
        _OWED.setdefault(root, []).append((backend, outbox))
    if connection not in _LISTENED_TO:
        _LISTENED_TO.add(connection)
        sa.event.listen(connection, "commit", _before_commit)
    return result


def _connection_of(transaction: Transaction) -> sa.Connection:
    if isinstance(transaction, sa.Connection):
        return transaction
    if isinstance(transaction, Session | scoped_session):
        return transaction.connection()
    raise ConfigurationError(
        "transaction must be a SQLAlchemy Session or Connection, or with AsyncClient an "
        f"AsyncSession or AsyncConnection, not {type(transaction).__name__}."
    )


def _before_commit(connection: sa.Connection) -> None:
    """A connection has no event for after its commit, so a thread watches for that."""
    root = connection.get_transaction()
    if root and (owed := _OWED.pop(root, None)):
        with suppress(RuntimeError):  # Python is exiting. The sweeper publishes instead.
            _publishers(os.getpid()).submit(_publish, root, owed)


@functools.cache
def _publishers(pid: int) -> ThreadPoolExecutor:
    """One pool per process. Python waits for it at exit, so a short script publishes too."""
    return ThreadPoolExecutor(2, thread_name_prefix="onceward-publisher")


def _publish(root: sa.RootTransaction, owed: _Owed) -> None:
    began = time.monotonic()
    while root.is_active and (waited := time.monotonic() - began) < _COMMIT_SECONDS:
        time.sleep(0.0005 + waited / 8)
    with suppress(OncewardError):  # The sweeper publishes whatever this does not.
        for backend, outbox in owed:
            if _was_committed(backend, outbox):
                backend.publish(outbox)


def _was_committed(backend: Backend, outbox: Outbox) -> bool:
    """The commit may have failed, or a savepoint been rolled back. Then the new run is missing."""
    run_ids = list(set(outbox.changed))
    return len(backend.read(lambda tx: versions.of_runs(tx, run_ids))) == len(run_ids)
