"""Reading a chat: its messages, and how an unfinished run stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from onceward.core.chat import answers, messages, replaced, standing
from onceward.core.chat.answers import Answer
from onceward.core.chat.messages import UIMessage
from onceward.core.chat.standing import Standing
from onceward.core.engine.runs import session_id
from onceward.models import chat as rows
from onceward.models.chat import ChatTurn
from onceward.models.db.tx import Tx
from onceward.models.engine import journal, runs, sessions, workers
from onceward.models.reads import runs as run_views
from onceward.service.access import no_such
from onceward.service.backend import Backend
from onceward.service.conversations import turns_in_page
from onceward.service.reads import LARGEST_PAGE, check_count, check_optional_name

REACH = 1000
"""How many turns back a message is looked for by its id."""


@dataclass(frozen=True, slots=True)
class Chat:
    backend: Backend
    owner: str
    session: str
    agent: str

    def __post_init__(self) -> None:
        check_optional_name("id", self.session)

    @property
    def id(self) -> str:
        return session_id(self.owner, self.session)

    def back_to(self, tx: Tx, message_id: str) -> list[ChatTurn]:
        """The turn that has this message, and those after it, in order. Empty if there is none."""
        for most in (2, REACH):
            newest = rows.turns(tx, self.id, self.agent, most)
            for at, turn in enumerate(newest):
                if message_id in (turn.id, turn.message_id):
                    return newest[at::-1]
        return []

    def unfinished(self, tx: Tx) -> list[str]:
        """The ids of the runs, in order."""
        return rows.own(tx, self.agent, sessions.unfinished(tx, self.id))


@dataclass(frozen=True, slots=True)
class Sighting:
    standing: Standing
    open_waits: Sequence[str]
    seq: int
    """The journal was no longer than this."""
    lease_until: datetime | None


def sight(tx: Tx, run_id: str) -> Sighting | None:
    """None if the run has ended, or is gone."""
    run = run_views.find(tx, run_id)
    if run is None or run.ended:
        return None
    ahead = None
    if run.status == "queued":
        first = next(iter(sessions.unfinished(tx, session_id(run.owner, run.session))), run.id)
        ahead = None if first == run.id else run_views.find(tx, first)
    served = run.agent in workers.served_agents(tx)
    record = runs.find(tx, run_id)
    if record is None:
        return None
    now = standing.of_unfinished(run, served=served or record.leased, ahead=ahead)
    return Sighting(now, [wait.id for wait in run.waits], record.seq, record.lease_until)


def history(
    chat: Chat, files_url: str, before: str | None, turns: int, *, whole: bool
) -> list[UIMessage]:
    """The newest whole turns that fit a page, oldest first.

    A last answer that is being written has no parts, unless `whole` is set: resuming gives them,
    and early releases of the SDK would add those to what they have.
    """
    check_count("turns", turns, 1, LARGEST_PAGE)

    def work(tx: Tx) -> list[UIMessage]:
        newest = rows.turns(tx, chat.id, chat.agent, turns, _position(tx, chat, before))
        page = newest[: turns_in_page(it.size for it in newest)][::-1]
        journals = journal.read_kinds(tx, [turn.id for turn in page], answers.EVENTS)
        found = []
        for turn in (it for it in page if journals[it.id]):
            opening, answer = replaced.opening_of(journals[turn.id]), Answer(turn.id, files_url)
            for event in journals[turn.id]:
                answer.add_event(event.data)
            if not answer.finished and (seen := sight(tx, turn.id)):
                answer.stand(seen.standing)
                answer.pause(seen.open_waits)
            found.append(messages.user_message(turn.message_id, opening, files_url))
            found.append(messages.assistant_message(answer.take()))
        if found and not whole and found[-1]["metadata"]["state"] == "running":
            found[-1]["parts"] = []
        return found

    return chat.backend.read(work)


def _position(tx: Tx, chat: Chat, message_id: str | None) -> int:
    if message_id is None:
        return journal.LAST_SEQ
    before = journal.LAST_SEQ
    while page := rows.turns(tx, chat.id, chat.agent, REACH, before):
        for turn in page:
            if message_id in (turn.id, turn.message_id):
                return turn.position
        before = page[-1].position
    raise no_such("message in this chat", message_id)
