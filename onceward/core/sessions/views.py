"""A session, as a list of conversations shows it."""

from dataclasses import dataclass
from datetime import datetime

from onceward.core.engine.runs import Status

EXCERPT_CHARACTERS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionSummary:
    session: str
    owner: str
    title: str
    """How its oldest message begins."""
    preview: str
    """How its newest run's answer begins, or while there is none, that run's message."""
    needs_person: bool
    status: Status
    """That of the run whose turn it is, or else of the newest."""
    run_id: str
    """The newest run. The next page begins after it."""
    agent: str
    last_activity: datetime
    """When the newest run was accepted."""
