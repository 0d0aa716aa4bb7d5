"""Regenerating and editing as `chat_router` does, for tests that have no web server."""

from contextlib import suppress

from onceward import Unavailable
from onceward.core.api.commands import TurnCommand
from onceward.service.chat import sending
from onceward.service.chat.reading import Chat
from onceward.testing.faults import Crash
from tests.support.waiting import until


def replace_last(backend, run, edited=None):
    """Regenerate a run whose message was "go", or edit it. Gives the new run's id."""
    chat = Chat(backend, run.owner, run.session, run.agent)
    (turn,) = _insist(lambda: chat.backend.read(lambda tx: chat.back_to(tx, run.id)))
    names = {"owner": run.owner, "agent": run.agent, "session": run.session}
    message = TurnCommand(key=turn.message_id, text=edited or "go", metadata=run.metadata, **names)
    return _insist(lambda: sending.replace_turn(chat, turn, message, same=not edited))


def _insist(work):
    """As a page does, when its server dies or the database is away."""

    def attempt():
        with suppress(Crash, Unavailable):
            return work()
        return None

    return until(attempt, timeout=300)
