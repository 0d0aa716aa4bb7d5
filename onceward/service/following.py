"""Reads for those who wait for a run, or stream it."""

from onceward.core.events import Event
from onceward.models import journal, marks
from onceward.models.marks import Mark
from onceward.service.access import no_such
from onceward.service.backend import Backend


def owned_mark(backend: Backend, owner: str, run_id: str) -> Mark:
    mark = backend.read(lambda tx: marks.find(tx, run_id))
    if mark is None or mark.owner != owner:
        raise no_such("run", run_id)
    return mark


def journal_page(backend: Backend, owner: str, run_id: str, after: int, size: int) -> list[Event]:
    """The owner is checked each time, since the run may be erased while it is being read."""
    through = min(owned_mark(backend, owner, run_id).seq, after + size)
    if through <= after:
        return []
    return backend.read(lambda tx: journal.read(tx, run_id, after, through))
