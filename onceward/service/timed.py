"""What starts runs when its time has come. The sweeper's survey asks, so there is no poller."""

from collections.abc import Collection
from functools import partial

from onceward.models import schedules
from onceward.models.engine import timers
from onceward.service import slots
from onceward.service.backend import Backend

BATCH = 50

QUERIES = {"timers": timers.DUE, "slots": schedules.DUE}
"""Each finds a row if there is anything to fire."""
_FIRE = {"timers": timers.fire_due, "slots": slots.fire_due}


def fire(backend: Backend, due: Collection[str]) -> bool:
    """Says whether a whole batch was fired, so that more may be due."""
    fired = [backend.commit(name, partial(_FIRE[name], limit=BATCH)) for name in sorted(due)]
    return BATCH in fired
