"""Committing a command in the caller's own transaction."""

from collections.abc import Callable
from typing import TypeVar

import sqlalchemy as sa
from sqlalchemy.orm import Session

from onceward.models.tx import Tx
from onceward.service.backend import Backend

T = TypeVar("T")

Transaction = sa.Connection | Session


def join(backend: Backend, transaction: Transaction, work: Callable[[Tx], T]) -> T:
    """The sweeper publishes the work once the caller has committed."""
    connection = transaction.connection() if isinstance(transaction, Session) else transaction
    return backend.database.join(connection, work)[0]
