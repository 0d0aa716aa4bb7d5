"""Checking a deployment from outside: database, schema, broker, store and workers."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from onceward.adapters.stores.urls import Store, open_store
from onceward.core.errors import OncewardError
from onceward.core.settings import Settings
from onceward.models.db.database import Database
from onceward.models.migrate import check_migrated
from onceward.models.reads import fleet_counts
from onceward.service.backend import Backend
from onceward.service.health import Said, Verdict, check_runs, check_workers
from onceward.workers.monitoring.broker_doctor import check_broker


@dataclass(frozen=True, slots=True)
class Check:
    """Unless the status is `ok`, the message names the cause and the remedy."""

    name: str
    status: Verdict
    message: str


def check_up(settings: Settings) -> list[Check]:
    """One part's failure hides nothing about the parts that do not depend on it."""
    checks: list[Check] = []

    def run(name: str, findings: Iterator[Said], unless: str = "") -> bool:
        """Says whether the part could be examined."""
        if unless:
            checks.append(Check(name, "skipped", unless))
            return False
        try:
            checks.extend(Check(name, status, message) for status, message in findings)
        except OncewardError as error:
            checks.append(Check(name, "failed", error.message))
            return False
        return True

    def with_database(examine: Callable[[Database], Iterator[Said]]) -> Iterator[Said]:
        url, seconds = settings.database_url, settings.statement_seconds
        with closing(Database(url, connections=1, statement_seconds=seconds)) as database:
            yield from examine(database)

    unless = "" if run("database", with_database(_database)) else "Mend the database first."
    if not run("schema", with_database(_schema), unless):
        unless = unless or "Mend the schema first."
    run("broker", check_broker(settings.broker_url))
    run("store", _store(settings), "" if settings.artifact_url else unless)
    run("workers", with_database(check_workers), unless)
    run("runs", with_database(check_runs), unless)
    return checks


def _database(database: Database) -> Iterator[Said]:
    unsafe, read_only = database.read(
        lambda tx: (fleet_counts.unsafe_settings(tx), fleet_counts.read_only(tx))
    )
    if read_only:
        yield "failed", f"{database} is read-only. Point ONCEWARD_DATABASE_URL at the primary."
    for name in unsafe:
        yield (
            "failed",
            f"{name} is off, so a crash of PostgreSQL or its machine can lose an admission and "
            f"repeat its effect. Set {name} = on.",
        )
    if encoding := database.read(fleet_counts.narrow_encoding):
        yield (
            "warning",
            f"The database's encoding is {encoding}, so text outside it cannot be stored. "
            "Move it to a UTF8 database.",
        )
    if not (unsafe or read_only):
        yield "ok", f"{database} answers."


def _schema(database: Database) -> Iterator[Said]:
    check_migrated(database)
    yield "ok", "The tables are up to date."


def _store(settings: Settings) -> Iterator[Said]:
    if settings.artifact_url:
        store: Store | None = open_store(settings.artifact_url)
    else:  # The database decides. The broker is not contacted, and its URL may be malformed.
        store = Backend(settings.model_copy(update={"broker_url": "filesystem:///"})).store
    if store is None:
        yield "ok", "No store is set, so artifacts stay in PostgreSQL."
    else:
        store.check()
        yield "ok", f"{store.url} can be written and read."
