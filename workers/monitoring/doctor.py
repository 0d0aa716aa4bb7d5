"""Checking a deployment from outside: database, schema, broker, store and workers."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

from onceward.adapters.stores.urls import Store, open_store
from onceward.core.errors import OncewardError
from onceward.core.settings import Settings
from onceward.models.db.database import Database
from onceward.models.engine import notes, workers
from onceward.models.migrate import check_migrated
from onceward.models.reads import fleet_counts
from onceward.service.backend import Backend
from onceward.workers.monitoring.broker_doctor import check_broker
from onceward.workers.monitoring.logs import first_few

Verdict = Literal["ok", "warning", "failed", "skipped"]
Said = tuple[Verdict, str]

_OVERDUE_SECONDS = 300
_WEEK_SECONDS = 7 * 86400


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
    run("workers", with_database(_workers), unless)
    run("runs", with_database(_runs), unless)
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


def _workers(database: Database) -> Iterator[Said]:
    live = [worker.presence for worker in database.read(workers.list_workers) if worker.alive]
    for worker in live:
        if worker.state == "not_consuming":
            yield (
                "failed",
                f"{worker.name} takes no messages. Check its log and its ONCEWARD_BROKER_URL.",
            )
        for label, count in worker.stuck.items():
            calls = "1 call" if count == 1 else f"{count} calls"
            yield (
                "warning",
                f"The {label} is stuck on {worker.name}, in {calls}. Its log says where.",
            )
    if serving := [worker for worker in live if worker.state == "serving"]:
        agents = first_few(sorted({agent for worker in serving for agent in worker.agents}))
        busy, slots = sum(it.busy for it in serving), sum(it.slots for it in serving)
        yield "ok", f"{len(serving)} serving {agents}; {busy} of {slots} slots in use."
    else:
        yield "failed", "No worker is serving. Start one with `onceward worker APP`."


def _runs(database: Database) -> Iterator[Said]:
    counts, served = database.read(lambda tx: (fleet_counts.take(tx), workers.served_agents(tx)))
    said: list[Said] = [
        (
            "failed",
            f"No worker serves the agent {agent!r}, for which {_runs_are(pile.count)} ready. "
            "Start a worker whose fleet has it, or stop them if the name is wrong.",
        )
        for agent, pile in sorted(counts.backlog.items())
        if agent not in served
    ]
    for agent, pile in sorted(counts.backlog.items()):
        if agent in served and agent not in counts.lacking and pile.age > _OVERDUE_SECONDS:
            message = f"{_runs_are(pile.count)} ready for {agent!r}, for up to {pile.age:.0f} s."
            said.append(("warning", f"{message} Add workers or slots, or look for a slow tool."))
    for agent, count in sorted(counts.lacking.items()):
        message = f"{_runs_are(count)} waiting for a worker whose {agent!r} has other tools."
        said.append(("warning", f"{message} Start one with the code that began them."))
    if held := sum(pile.count for pile in counts.holds.values()):
        said.append(("warning", f"{_runs_are(held)} held. Decide in `onceward console`."))
    for kind, pile in sorted(counts.chores.items()):
        if pile.age > _OVERDUE_SECONDS:
            message = f"A {kind} has been owed for {pile.age:.0f} s."
            said.append(("warning", f"{message} Look for onceward.{kind} in the workers' logs."))
    if late := database.read(lambda tx: notes.runs_with_late_results(tx, _WEEK_SECONDS, 5)):
        message = "A call succeeded after it was given up, and may have been repeated."
        said.append(("warning", f"{message} See `onceward show` for: {', '.join(late)}."))
    yield from said or [("ok", "No run is stuck.")]


def _runs_are(count: int) -> str:
    return "1 run is" if count == 1 else f"{count} runs are"
