"""Reads for those who wait for a run, or stream it."""

from onceward.core.api.views import Run
from onceward.core.engine.events import Event
from onceward.models.engine import journal
from onceward.models.reads import endings, versions
from onceward.models.reads.versions import RunVersion
from onceward.service import reads
from onceward.service.access import no_such
from onceward.service.backend import Backend


def owned_version(backend: Backend, owner: str, run_id: str) -> RunVersion:
    version = backend.read(lambda tx: versions.find(tx, run_id))
    if version is None or version.owner != owner:
        raise no_such("run", run_id)
    return version


def run_at_rest(backend: Backend, owner: str, run_id: str, *, likely: bool) -> Run | None:
    """The run, or None where it is cheaper to find out only that it is still under way."""
    if seen := endings.read_ending(backend.database, owner, run_id):
        return seen if isinstance(seen, Run) else None
    if likely or owned_version(backend, owner, run_id).at_rest:
        return reads.get(backend, owner, run_id)
    return None


def awaited_runs(backend: Backend, run: Run) -> list[str]:
    """The run, and those below it that could make it need a person without changing it."""
    if run.status != "waiting" or run.usage.descendants is None:
        return [run.id]
    return [run.id, *backend.read(lambda tx: versions.unfinished_below(tx, run.id))]


def journal_page(backend: Backend, owner: str, run_id: str, after: int, size: int) -> list[Event]:
    """The owner is checked each time, since the run may be erased while it is being read."""
    through = min(owned_version(backend, owner, run_id).seq, after + size)
    if through <= after:
        return []
    return backend.read(lambda tx: journal.read(tx, run_id, after, through))
