"""Reading runs and their journals."""

from dataclasses import replace
from typing import get_args

from onceward.core.api.commands import check_name
from onceward.core.api.views import AdmissionRecord, Refusal, Run
from onceward.core.engine.events import Event
from onceward.core.engine.runs import Status
from onceward.core.errors import InvalidCommand
from onceward.models.db.tx import Tx
from onceward.models.engine import admissions, commands, journal
from onceward.models.reads import inbox, search
from onceward.models.reads import runs as run_views
from onceward.models.reads.runs import RunFilter
from onceward.service.access import Owner, known_id, no_such, owned_run
from onceward.service.backend import Backend

LARGEST_PAGE = 1000


def get(backend: Backend, owner: Owner, run_id: str) -> Run:
    wanted = known_id("run", run_id)
    run = backend.read(lambda tx: run_views.find(tx, wanted))
    if run is None or owner not in (None, run.owner):
        raise no_such("run", run_id)
    return run


def events(backend: Backend, owner: Owner, run_id: str, after: int = 0) -> list[Event]:
    check_count("after", after, 0, journal.LAST_SEQ)
    return backend.read(lambda tx: journal.read(tx, owned_run(tx, owner, run_id).id, after))


def admissions_of(backend: Backend, owner: Owner, run_id: str) -> list[AdmissionRecord]:
    return backend.read(lambda tx: admissions.of_run(tx, owned_run(tx, owner, run_id).id))


def list_runs(backend: Backend, wanted: RunFilter, limit: int) -> list[Run]:
    checked = _checked(backend, wanted, limit, wanted.owner)
    return backend.read(lambda tx: run_views.page(tx, checked, limit))


def search_runs(backend: Backend, wanted: RunFilter, id: str | None, limit: int) -> list[Run]:
    """For operators. `id` is the beginning of a run's id, or of an effect key."""
    checked = _checked(backend, wanted, limit, None)

    def work(tx: Tx) -> list[Run]:
        ids = None if id is None else search.ids_beginning(tx, id) or _held_under(tx, id)
        return search.page(tx, checked, ids, limit)

    return backend.read(work)


def _held_under(tx: Tx, effect_key: str) -> list[str]:
    """The first release stored no effect keys. Those of its holds are worked out."""
    held = run_views.find_all(tx, inbox.held_without_keys(tx, LARGEST_PAGE))
    return [run.id for run in held if any(it.effect_key == effect_key.lower() for it in run.held)]


def _checked(backend: Backend, wanted: RunFilter, limit: int, owner: Owner) -> RunFilter:
    check_count("limit", limit, 1, LARGEST_PAGE)
    if wanted.status not in (None, *get_args(Status)):
        raise InvalidCommand(f"status: must be one of {', '.join(get_args(Status))}.")
    for field in ("owner", "session", "agent"):
        check_optional_name(field, getattr(wanted, field))
    if wanted.before is not None:
        wanted = replace(wanted, before=get(backend, owner, wanted.before).id)
    return wanted


def refusals(backend: Backend, owner: Owner, limit: int) -> list[Refusal]:
    check_count("limit", limit, 1, LARGEST_PAGE)
    check_optional_name("owner", owner)
    return backend.read(lambda tx: commands.list_refusals(tx, owner=owner, limit=limit))


def check_count(name: str, value: object, least: int, most: int) -> None:
    if type(value) is not int or not least <= value <= most:
        raise InvalidCommand(f"{name}: must be a whole number from {least} to {most}.")


def check_optional_name(field: str, value: object) -> None:
    try:
        if value is not None:
            check_name(value if isinstance(value, str) else "")
    except ValueError as error:
        raise InvalidCommand(f"{field}: {error}.") from None
