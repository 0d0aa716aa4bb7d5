"""Many holds at once: finding them, and saying one thing of each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from onceward.core.api.commands import LookAgainCommand, ResolveCommand, build
from onceward.core.api.views import Held, Run
from onceward.core.errors import Conflict, NotFound
from onceward.models.db import deadlines
from onceward.models.db.tx import Tx
from onceward.models.reads import inbox
from onceward.models.reads import runs as run_views
from onceward.models.reads.inbox import HoldFilter
from onceward.models.sessions.copies import clock
from onceward.service import decisions, verdicts
from onceward.service.access import owned_run
from onceward.service.backend import Backend
from onceward.service.reads import check_optional_name

MOST = 500
"""How many are listed, and decided, at once."""
_BATCH = 100

Address = tuple[str, str]
"""The ids of a run and of its hold."""


@dataclass(frozen=True, slots=True)
class Hold:
    run: Run
    held: Held


def matching(backend: Backend, wanted: HoldFilter, limit: int) -> list[Hold]:
    """The oldest runs first."""
    for field in ("tool", "agent", "owner"):
        check_optional_name(field, getattr(wanted, field))

    def each(tx: Tx) -> Iterator[Hold]:
        now = clock(tx)
        for skip in count(0, _BATCH):
            if not (run_ids := inbox.maybe_held(tx, wanted, skip, _BATCH)):
                return
            for hold in _holds_of(tx, run_ids).values():
                age = (now - hold.held.since).total_seconds()
                of_age = (wanted.older or 0) <= age and (
                    wanted.newer is None or age <= wanted.newer
                )
                if of_age and wanted.tool in (None, hold.held.tool):
                    yield hold

    with deadlines.bulk():
        return backend.read(lambda tx: list(islice(each(tx), limit)))


def still_open(backend: Backend, addresses: Sequence[Address]) -> list[Hold]:
    with deadlines.bulk():
        found = backend.read(lambda tx: _holds_of(tx, [run_id for run_id, _ in addresses]))
    return [found[it] for it in addresses if it in found]


def _holds_of(tx: Tx, run_ids: Sequence[str]) -> dict[Address, Hold]:
    """No decision ends a divergence, so those are left out."""
    runs = {run.id: run for run in run_views.find_all(tx, run_ids)}
    return {
        (id, held.id): Hold(runs[id], held)
        for id in run_ids
        if id in runs
        for held in runs[id].held
        if held.reason != "diverged"
    }


def resolve_all(
    backend: Backend, addresses: Sequence[Address], key: str, **decided: object
) -> dict[Address, str]:
    """Each is a command of its own, so the same key finishes what an outage cut short.

    Returns why, for each that was refused.
    """

    def resolve(held_id: str, **names: str) -> None:
        decisions.resolve(backend, build(ResolveCommand, held_id=held_id, **names, **decided))

    return _for_each(backend, addresses, key, resolve)


def look_again_at(backend: Backend, addresses: Sequence[Address], key: str) -> dict[Address, str]:
    def look(_: str, **names: str) -> None:
        decisions.look_again(backend, build(LookAgainCommand, **names))

    return _for_each(backend, addresses, key, look)


def _for_each(
    backend: Backend, addresses: Sequence[Address], key: str, act: Callable[..., None]
) -> dict[Address, str]:
    def refusal(run_id: str, held_id: str) -> str | None:
        try:
            owner = backend.read(lambda tx: owned_run(tx, None, run_id)).owner
            act(held_id, owner=owner, run_id=run_id, key=f"{key}:{run_id}:{held_id}")
        except NotFound as error:
            return error.message
        except Conflict as error:
            return verdicts.on_hold(backend, run_id, held_id) or error.message
        return None

    return {it: why for it in addresses if (why := refusal(*it))}
