"""Reads for those who wait for a run, or stream it."""

from onceward.models import marks
from onceward.models.marks import Mark
from onceward.service.access import no_such
from onceward.service.backend import Backend


def owned_mark(backend: Backend, owner: str, run_id: str) -> Mark:
    mark = backend.read(lambda tx: marks.find(tx, run_id))
    if mark is None or mark.owner != owner:
        raise no_such("run", run_id)
    return mark
