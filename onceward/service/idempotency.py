"""Recording a command once under its key. Every command, by either way in, goes through here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from onceward.core import codec
from onceward.core.api.commands import Command
from onceward.core.errors import Conflict, IdempotencyConflict
from onceward.models.db.tx import Tx
from onceward.models.engine import commands
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction, join

R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Applied(Generic[R]):
    """A receipt, and what it is about, so that it is erased with its session or run."""

    receipt: R
    session_id: str | None
    run_id: str | None = None


def record(
    backend: Backend,
    command: Command,
    receipt_type: type[R],
    apply: Callable[[Tx], Applied[R]],
    transaction: Transaction | None = None,
) -> R:
    """Apply the command, or give its first receipt again. If `apply` raises, no key is used up."""
    digest = command.digest

    def work(tx: Tx) -> R:
        return record_in(tx, command, digest, receipt_type, apply)

    if transaction is None:
        return backend.commit(command.action, work)
    return join(backend, transaction, work)


def record_in(
    tx: Tx, command: Command, digest: str, receipt_type: type[R], apply: Callable[[Tx], Applied[R]]
) -> R:
    """`record`, within a transaction of ours, such as a built-in tool's."""
    if stored := commands.reserve(tx, command, digest):
        return _replay(command, digest, stored, receipt_type)
    applied = apply(tx)
    text = codec.encode(applied.receipt)
    commands.store_receipt(tx, command, text, applied.session_id, applied.run_id)
    return applied.receipt


def _replay(
    command: Command, digest: str, stored: commands.StoredCommand, receipt_type: type[R]
) -> R:
    if stored.receipt is None:
        raise Conflict(
            "This key was used by a command that has since been erased. It will not run again.",
            code="erased",
        )
    if stored.digest != digest:
        raise IdempotencyConflict(
            f"The key {command.key!r} was already used for a different command. "
            "Send the same content again, or use a new key."
        )
    return codec.decode(receipt_type, stored.receipt)
