"""The one place that interprets the database's errors."""

import logging

import sqlalchemy as sa

from onceward.core.errors import NotMigrated, OncewardError, OutcomeUnknown, Unavailable
from onceward.core.outages import Outage

READ_ONLY = "25006"
_DEADLOCK = "40P01"
_SERIALIZATION_FAILURE = "40001"
_UNDEFINED_TABLE_OR_COLUMN = ("42P01", "42703")
_IDLE_IN_TRANSACTION = "25P03"
# A refused connection comes with no SQLSTATE.
_NO_FREE_CONNECTION = ("too many clients", "too many connections", "remaining connection slots")


class NoAnswer(Exception):
    """A statement's deadline passed, and its connection was closed."""


# A run id that is taken, a conflict, a timeout, a standby, a full server, or no migration.
_EXPECTED_OF_A_SHORTCUT = ("23505", "25", "40", "53", "55", "57", "08", "42P01", "42703")
_shortcuts = Outage(logging.getLogger("onceward.database"), "Committing in one statement")


def explain(error: sa.exc.SQLAlchemyError, database: object) -> OncewardError:
    state, reason = _state(error), str(_cause(error)).partition("\n")[0]
    if state in _UNDEFINED_TABLE_OR_COLUMN or reason.startswith("no such table"):
        return not_migrated(database)
    if state == _SERIALIZATION_FAILURE:
        return Unavailable("Your transaction conflicted with another. Do all of it again.")
    if reason == "interrupted":  # Which is all that SQLite says.
        reason = "a statement took longer than ONCEWARD_STATEMENT_SECONDS"
    if state == READ_ONLY:
        reason = "it is a standby or otherwise read-only, and this needs the primary"
    transient = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
    if isinstance(error, transient) or worth_retrying(error) or state == READ_ONLY:
        return Unavailable(
            f"The database at {database} is unavailable: {reason.rstrip('.')}. "
            "Check that it is running, and check ONCEWARD_DATABASE_URL."
        )
    return OncewardError(f"The database at {database} refused: {reason}", code="database_error")


def not_migrated(database: object) -> NotMigrated:
    return NotMigrated(
        f"The database at {database} does not have this version's tables. Run `onceward migrate`."
    )


def outcome_unknown(database: object) -> OutcomeUnknown:
    return OutcomeUnknown(
        f"The database at {database} did not confirm the commit, which may or may not have "
        "happened. Send the command again with the same key."
    )


def worth_retrying(error: sa.exc.SQLAlchemyError) -> bool:
    """The loser of a conflict, or a pooled connection that the server closed meanwhile.

    Not one that gave no answer, as the caller has waited long enough.
    """
    if _state(error) in (_DEADLOCK, _SERIALIZATION_FAILURE, _IDLE_IN_TRANSACTION):
        return True
    closed = getattr(error, "connection_invalidated", False)
    return closed and not isinstance(_cause(error), NoAnswer)


def server_is_full(error: BaseException) -> bool:
    return any(words in str(error) for words in _NO_FREE_CONNECTION)


def _cause(error: sa.exc.SQLAlchemyError) -> BaseException:
    return getattr(error, "orig", error)


def _state(error: sa.exc.SQLAlchemyError) -> str | None:
    return getattr(_cause(error), "sqlstate", None)


def report_unless_expected(state: str | None) -> None:
    """A shortcut that is always refused would otherwise only make every commit slow."""
    if not (state or "").startswith(_EXPECTED_OF_A_SHORTCUT):
        _shortcuts.failed(f"the database refuses one with SQLSTATE {state}. Please report this.")
