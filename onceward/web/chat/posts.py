"""What `useChat` posts, and the commands that it stands for. Only one of its messages is read."""

from collections.abc import Callable
from time import monotonic
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, Field, model_validator

from onceward.client.async_client import AsyncClient
from onceward.client.awaitable import in_thread
from onceward.core.api.commands import ATTACHMENTS, Attachment, Name, TurnCommand, build
from onceward.core.api.sizes import JSON_VALUES, check_field_count, check_size
from onceward.core.api.views import Run
from onceward.core.chat import answers
from onceward.core.chat.messages import SentMessage, SentPart, attachment_of
from onceward.core.engine.events import WaitEnd, WaitStart
from onceward.core.engine.waits import JobWait
from onceward.core.errors import Conflict, InvalidCommand, SessionBusy, WaitTimeout
from onceward.models.chat import ChatTurn
from onceward.models.db.tx import Tx
from onceward.models.engine import journal
from onceward.service import artifacts
from onceward.service.access import no_such
from onceward.service.chat import sending
from onceward.service.chat.reading import Chat

STOP_SECONDS = 10.0
"""How long an edit waits for the answers that it replaces to stop."""
_ALREADY_DECIDED = ("wait_closed", "run_ended", "idempotency_conflict")


class Post(BaseModel):
    """Other fields are the application's own, for its dependencies to read."""

    most_values: ClassVar[int] = JSON_VALUES

    id: Name
    messages: Annotated[list[Any], Field(min_length=1)]
    trigger: Literal["submit-message", "regenerate-message"] = "submit-message"
    messageId: Name | None = None

    _check_field_count = model_validator(mode="before")(check_field_count)

    def subject(self) -> SentMessage:
        """The last message, unless an approval in an earlier one was answered."""
        named = (
            it for it in self.messages if isinstance(it, dict) and it.get("id") == self.messageId
        )
        message = next(named, self.messages[-1]) if self.messageId else self.messages[-1]
        if not isinstance(message, dict):
            raise InvalidCommand("messages: each must be an object with id, role and parts.")
        return build(
            SentMessage, **{k: message[k] for k in SentMessage.model_fields if k in message}
        )


async def send(
    client: AsyncClient,
    chat: Chat,
    post: Post,
    message: SentMessage,
    files_url: str,
    **more: object,
) -> str:
    """Returns the id of the run that answers the message."""
    command = await in_thread(lambda: _command(chat, message, files_url, more))

    def find(tx: Tx) -> tuple[list[ChatTurn], bool]:
        found = chat.back_to(tx, message.id)
        return found, bool(found) and sending.says_the_same(tx, found[0], command)

    again = post.trigger == "regenerate-message"
    turns, same = list[ChatTurn](), False
    if names_a_turn := again or post.messageId:
        turns, same = await in_thread(lambda: chat.backend.read(find))
    if not turns:
        run_id = await in_thread(lambda: sending.submit(chat, command))
        if names_a_turn and not await in_thread(
            lambda: chat.backend.read(lambda tx: chat.back_to(tx, run_id))
        ):
            raise sending.moved_on()  # Another tab has replaced it.
        return run_id
    if same and not again and len(turns) == 1:
        return turns[0].id  # Sent twice.
    if same and not again and turns[0].edited:
        raise sending.moved_on()  # An edit was sent twice, and the chat went on in between.
    unfinished = [await client.get(turn.id) for turn in turns if not turn.ended]
    if same and len(turns) == 1 and unfinished and not unfinished[0].stop_requested_at:
        return turns[0].id  # The browser lost the stream. The answer is still coming.
    await _stop(client, chat, unfinished)
    return await in_thread(lambda: sending.replace_turn(chat, turns[0], command, same=same))


async def _stop(client: AsyncClient, chat: Chat, runs: list[Run]) -> None:
    if any(run.held or any(it.kind == JobWait.kind for it in run.waits) for run in runs):
        raise SessionBusy("A call's outcome is not known yet. Until then, nothing can be replaced.")
    run_ids, deadline = [run.id for run in runs], monotonic() + STOP_SECONDS
    await in_thread(lambda: sending.stop(chat, run_ids, "Its message was replaced."))
    try:
        for run_id in run_ids:
            await client.wait(run_id, deadline - monotonic())
    except WaitTimeout:
        raise SessionBusy("The answers are stopping, but have not ended. Try again soon.") from None


def _command(
    chat: Chat, message: SentMessage, files_url: str, more: dict[str, object]
) -> TurnCommand:
    parts = [part for part in message.parts if part.type == "file"]
    if len(parts) > ATTACHMENTS:
        raise InvalidCommand(f"messages: a message may have {ATTACHMENTS} files.")
    files, size = [], 0
    for part in parts:
        is_ours = part.url.startswith(f"{files_url}/")
        files.append(_stored(chat, part) if is_ours else attachment_of(part))
        check_size(size := size + len(files[-1].data), what="The text with its attachments")
    names = {"owner": chat.owner, "session": chat.session, "agent": chat.agent, "key": message.id}
    return build(TurnCommand, text=message.text, attachments=files, **names, **more)


def _stored(chat: Chat, part: SentPart) -> Attachment:
    """A message from the history is sent again, with its files."""
    file = artifacts.describe(chat.backend, chat.owner, part.url.rpartition("/")[2])
    check_size(file.size, what="The file")
    data = artifacts.read(chat.backend, chat.owner, file.id)
    return build(Attachment, data=data, media_type=file.media_type, name=file.name)


def answers_in(chat: Chat, message: SentMessage) -> dict[str, Any]:
    """By wait, the outputs that a browser gave to questions. Any other output counts for nothing.

    It also checks that the message is one of the chat's answers.
    """

    def work(tx: Tx) -> dict[str, str]:
        turns = chat.back_to(tx, message.id)
        if not turns or turns[0].id != message.id:
            raise no_such("answer in this chat", message.id)
        events = journal.read_kinds(tx, [message.id], (WaitStart, WaitEnd))[message.id]
        return answers.open_questions(message.id, events)

    waits = chat.backend.read(work)
    given = (part for part in message.parts if part.state == "output-available")
    return {waits[part.toolCallId]: part.output for part in given if part.toolCallId in waits}


def approvals_in(message: SentMessage) -> dict[str, tuple[bool, str | None]]:
    """By wait: whether the call is approved, and why."""
    found = {}
    for part in (it for it in message.parts if it.state == "approval-responded"):
        run_id, _, wait_id = (part.approval.id if part.approval else "").partition(":")
        if run_id != message.id or not part.approval or part.approval.approved is None:
            raise InvalidCommand("messages: a response needs the approval's id, and `approved`.")
        found[wait_id] = (part.approval.approved, part.approval.reason)
    return found


async def decide(
    client: AsyncClient,
    run_id: str,
    by: str,
    approvals: dict[str, tuple[bool, str | None]],
    replies: dict[str, Any],
) -> None:
    """The first decision stands. One that comes later is no error: the stream shows what holds."""

    async def once(command: Callable[..., Any], wait_id: str, **fields: object) -> None:
        try:
            await command(run_id, wait_id, key=f"chat-wait:{run_id}:{wait_id}", by=by, **fields)
        except Conflict as error:
            if error.code not in _ALREADY_DECIDED:
                raise

    for wait_id, (approved, reason) in approvals.items():
        await once(client.approve if approved else client.deny, wait_id, reason=reason)
    for wait_id, value in replies.items():
        await once(client.answer, wait_id, value=value)
