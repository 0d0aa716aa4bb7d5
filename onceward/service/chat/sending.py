"""A user's message: a new turn, or one that takes the place of a turn and all that followed it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256

from onceward.core.api.commands import (
    Id,
    StopCommand,
    TurnCommand,
    TurnReceipt,
    build,
    check_readable,
)
from onceward.core.chat import replaced
from onceward.core.conversation.messages import File, Text
from onceward.core.errors import Conflict, RunEnded, SessionBusy
from onceward.core.sessions.commands import RetryCommand
from onceward.models.chat import EDITED, MESSAGE_ID, ChatTurn
from onceward.models.db.tx import Tx
from onceward.models.engine import artifacts, journal, runs, sessions
from onceward.models.sessions import copies as copied
from onceward.service import retries, turns
from onceward.service.access import owned_run
from onceward.service.chat.reading import Chat
from onceward.service.copies import read_artifacts, whole_journal
from onceward.service.idempotency import Applied, record


class _Replace(TurnCommand):
    """A turn is replaced once at most, so its id is the key."""

    action = "replace"
    replaces: Id

    @property
    def scope(self) -> tuple[str, ...]:
        return (self.action,)


def submit(chat: Chat, command: TurnCommand) -> str:
    """The command's key is the message's id. Returns the run's id."""
    return turns.submit(chat.backend, command, details={MESSAGE_ID: command.key}).run_id


def says_the_same(tx: Tx, turn: ChatTurn, command: TurnCommand) -> bool:
    opening = replaced.opening_of(journal.read(tx, turn.id, through=2))
    texts = [it.text for it in opening.parts if isinstance(it, Text) and not replaced.is_notice(it)]
    digests = {it.id: it.sha256 for it in artifacts.of_runs(tx, [turn.id])}
    files = [digests.get(it.artifact_id) for it in opening.parts if isinstance(it, File)]
    sent = [sha256(it.data).hexdigest() for it in command.attachments]
    return ("\n\n".join(texts).strip(), files) == (command.text.strip(), sent)


def stop(chat: Chat, run_ids: Sequence[str], reason: str | None = None) -> None:
    """The last first, so that none starts as the one before it ends."""
    for run_id in reversed(run_ids):
        fields = {"run_id": run_id, "by": chat.owner, "reason": reason}
        key = f"chat-{'replace' if reason else 'stop'}:{run_id}"
        with suppress(RunEnded):
            turns.stop(chat.backend, build(StopCommand, owner=chat.owner, key=key, **fields))


def replace_turn(chat: Chat, turn: ChatTurn, message: TurnCommand, *, same: bool) -> str:
    """Effects stand. If the message is the `same`, the new run goes on from those of the old one.

    Of any others the model is told. Returns the new run's id.
    """
    backend, new_id = chat.backend, retries.retry_id(turn.id)
    command = build(_Replace, **{**dict(message), "key": turn.id, "replaces": turn.id})
    check_readable(command.attachments)
    old = backend.read(lambda tx: owned_run(tx, chat.owner, turn.id))
    own = backend.read(lambda tx: whole_journal(tx, old)) if same and old.kind == "turn" else []
    goes_on = bool(replaced.effects_of(own))
    files = read_artifacts(backend, chat.owner, [old.id] * goes_on, new_id)
    details = {MESSAGE_ID: turn.message_id} | ({EDITED: ""} if turn.edited or not same else {})

    def apply(tx: Tx) -> Applied[TurnReceipt]:
        sessions.lock(tx, chat.id)
        leaving = chat.back_to(tx, turn.id)
        if not leaving or runs.find(tx, new_id):
            raise moved_on()
        if sessions.unfinished(tx, chat.id):
            raise SessionBusy("An earlier answer has not ended, so it cannot be replaced yet.")
        journals = [whole_journal(tx, owned_run(tx, chat.owner, it.id)) for it in leaving]
        if goes_on:
            retry = build(RetryCommand, owner=chat.owner, key=turn.id, run_id=old.id, by=chat.owner)
            run = replace(old, spec=replace(old.spec, metadata=command.metadata, details=details))
            retries.go_on(tx, retry, run, new_id, files, partial(replaced.to_go_on, journals))
        else:
            new = turns.run_for(command.model_copy(update={"run_id": new_id}), {}, details)
            runs.create(tx, replace(new, message=replaced.to_begin_afresh(journals, new.message)))
        copied.leave_behind(tx, [it.id for it in leaving])
        receipt = TurnReceipt(key=command.key, run_id=new_id, session=chat.session)
        return Applied(receipt, chat.id, new_id)

    return record(backend, command, TurnReceipt, apply).run_id


def moved_on() -> Conflict:
    return Conflict("The chat has changed. Load it again.", code="session_moved_on")
