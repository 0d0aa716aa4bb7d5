"""Finding a run on an owner's behalf. Another owner's run looks like one that does not exist."""

from onceward.core.api.commands import canonical_uuid
from onceward.core.engine.runs import RunRecord
from onceward.core.errors import NotFound, RunEnded
from onceward.models.db.tx import Tx
from onceward.models.engine import runs

Owner = str | None
"""None is an operator, who sees every owner's runs."""


def no_such(what: str, id: object) -> NotFound:
    return NotFound(f"There is no {what} {str(id)[:64]!r}. Check the id, and the owner.")


def known_id(what: str, id: object) -> str:
    """What is no UUID names nothing."""
    try:
        return canonical_uuid(id)
    except ValueError:
        raise no_such(what, id) from None


def owned_run(tx: Tx, owner: Owner, run_id: str, *, lock: bool = False) -> RunRecord:
    run = runs.find(tx, known_id("run", run_id), lock=lock)
    if run is None or owner not in (None, run.owner):
        raise no_such("run", run_id)
    return run


def check_not_ended(run: RunRecord) -> None:
    if run.ended:
        raise RunEnded(f"Run {run.id} has already ended as {run.status}. Nothing was changed.")
