"""Commands that start a turn, stop a run, or decide for one."""

import mimetypes
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, By, ExitCode, Key, Owner, Reason, RunId, command, emit
from onceward.core.engine.waits import WorkerWait
from onceward.core.errors import InvalidCommand
from onceward.core.limits import INPUT_BYTES

if TYPE_CHECKING:
    from onceward.client.client import Client
    from onceward.core.api.commands import Attachment, Receipt

app = typer.Typer()

WaitId = Annotated[str, typer.Argument(metavar="WAIT", help="The wait's id, which `show` gives.")]
Timeout = Annotated[
    float | None, typer.Option(min=0, metavar="SECONDS", help="Give up waiting after this long.")
]
# Python knows these endings only where the system has a list of its own.
_TEXT_TYPES = {
    ".md": "text/markdown",
    ".log": "text/plain",
    ".yaml": "application/yaml",
    ".yml": "application/yaml",
    ".toml": "application/toml",
}
_RUN_EXIT_CODES = {
    "completed": ExitCode.OK,
    "failed": ExitCode.FAILED,
    "cancelled": ExitCode.CANCELLED,
}


@command(app)
def submit(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help="The agent's name.")],
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="The message. Default: standard input.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="Read the message from a UTF-8 file.")] = None,
    attach: Annotated[
        list[Path] | None, typer.Option(help="An image or a document. May be repeated.")
    ] = None,
    charset: Annotated[
        str | None, typer.Option(help="Of text attachments, such as windows-1252. Default: utf-8.")
    ] = None,
    session: Annotated[str | None, typer.Option(help="The conversation to continue.")] = None,
    metadata: Annotated[
        str, typer.Option(metavar="JSON", help="An object that tools see and the model does not.")
    ] = "{}",
    if_busy: Annotated[
        Literal["queue", "reject", "interrupt"],
        typer.Option(help="What to do if the session has an unfinished run."),
    ] = "queue",
    at: common.At = None,
    priority: common.Priority = "normal",
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and print the reply.")] = False,
    timeout: Timeout = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Start a turn, and print its run's id."""
    client = common.client(owner)
    receipt = client.submit(
        agent,
        _message(text, file),
        key=common.key_or_new(key),
        session=session,
        metadata=_metadata(metadata),
        attachments=_attachments(attach or [], charset),
        if_busy=if_busy,
        at=common.parse_time(at),
        priority=priority,
    )
    report_start(client, receipt, wait, timeout)


def report_start(client: "Client", receipt: "Receipt", wait: bool, timeout: float | None) -> None:
    waiting = wait or timeout is not None
    if not waiting:
        emit(receipt, receipt.run_id)
    elif not common.wants_json():
        common.note(f"Run {receipt.run_id}")
    _warn_if_unserved(client, receipt.run_id)
    if waiting:
        _await_outcome(client, receipt.run_id, timeout)


def _message(text: str | None, file: Path | None) -> str:
    if text is not None and file is not None:
        raise InvalidCommand("Give the message as TEXT or with --file, not both.")
    if text is None and file is None and sys.stdin.isatty():
        raise InvalidCommand("Give the message as TEXT, with --file, or on standard input.")
    if text is None or text == "-":
        return common.read_text(file or Path("-"), INPUT_BYTES).rstrip("\n")
    return text


def _metadata(text: str) -> dict[str, Any]:
    value = common.parse_json(text, "--metadata")
    if not isinstance(value, dict):
        raise InvalidCommand('--metadata: must be a JSON object, such as {"order": 7}.')
    return value


def _attachments(paths: list[Path], charset: str | None) -> list["Attachment"]:
    """It stops reading at the file that passes a limit."""
    from onceward.core.api.commands import ATTACHMENTS
    from onceward.core.api.sizes import check_size

    if len(paths) > ATTACHMENTS:
        raise InvalidCommand(f"--attach: may be given at most {ATTACHMENTS} times.")
    found = []
    for path in paths:
        found.append(_attachment(path, charset))
        check_size(sum(len(item.data) for item in found), what="The text with its attachments")
    return found


def _attachment(path: Path, charset: str | None) -> "Attachment":
    from onceward.core.api.commands import Attachment, build
    from onceward.core.conversation.attachments import is_text

    media_type, compression = mimetypes.guess_type(path.name)
    media_type = media_type or _TEXT_TYPES.get(path.suffix.lower())
    data = common.read_bytes(path, INPUT_BYTES)
    if media_type is None or compression:
        raise InvalidCommand(
            f"Cannot tell the type of {path}. Give it an ending such as .png, .pdf or .txt."
        )
    if charset and is_text(media_type):
        media_type += f"; charset={charset}"
    return build(Attachment, data=data, media_type=media_type, name=path.name)


def _warn_if_unserved(client: "Client", run_id: str) -> None:
    for wait in client.get(run_id).waits:
        if wait.kind == WorkerWait.kind:
            common.warn("no_worker", wait.data["reason"])


@command(app, "wait")
def wait_for_run(run_id: RunId, timeout: Timeout = None, owner: AnyOwner = None) -> None:
    """Wait until a run ends or needs a person, and print its reply."""
    client = common.client_for_run(run_id, owner)
    _warn_if_unserved(client, run_id)
    _await_outcome(client, run_id, timeout)


def _await_outcome(client: "Client", run_id: str, timeout: float | None) -> None:
    from onceward.cli.display import needs
    from onceward.core.quoting import quote

    run = client.wait(run_id, timeout)
    reply = run.text if run.output is None else quote(run.output, None)
    emit(run, [reply] if reply else [])
    if not common.wants_json():
        if run.error:
            common.report(run.error.code, run.error.message, as_json=False)
        for line in ["The run was cancelled."] if run.status == "cancelled" else needs(run):
            common.note(line)
    raise typer.Exit(_RUN_EXIT_CODES.get(run.status, ExitCode.NEEDS_PERSON))


@command(app)
def stop(
    run_id: RunId, by: By = None, reason: Reason = None, owner: AnyOwner = None, key: Key = None
) -> None:
    """Stop a run and its descendants."""
    client = common.client_for_run(run_id, owner)
    receipt = client.stop(run_id, key=common.key_or_new(key), by=by, reason=reason)
    emit(receipt, f"Stop accepted. Run {receipt.run_id} admits nothing new.")


@command(app)
def resolve(
    run_id: RunId,
    held_id: Annotated[
        str, typer.Argument(metavar="HELD", help="The held attempt's id, which `show` gives.")
    ],
    decision: Annotated[
        Literal["done", "not_done", "abandon"], typer.Argument(help="What became of the effect.")
    ],
    result: Annotated[
        str | None, typer.Option(help="With `done`: the result that the model is given.")
    ] = None,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
    key: Key = None,
) -> None:
    """Say what became of an effect whose outcome is unknown."""
    receipt = common.client_for_run(run_id, owner).resolve(
        run_id, held_id, decision, key=common.key_or_new(key), result=result, by=by, reason=reason
    )
    emit(receipt, f"Resolved {held_id} of run {receipt.run_id} as {decision}.")


@command(app)
def look_again(run_id: RunId, owner: AnyOwner = None, key: Key = None) -> None:
    """Have a held run's reconcilers asked now."""
    receipt = common.client_for_run(run_id, owner).look_again(run_id, key=common.key_or_new(key))
    emit(receipt, f"A worker will look run {receipt.run_id} up again. `show` tells what it finds.")


@command(app)
def approve(
    run_id: RunId,
    wait_id: WaitId,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
    key: Key = None,
    arguments: Annotated[
        str | None, typer.Option(metavar="JSON", help="Change these: '{\"cents\": 450}'.")
    ] = None,
) -> None:
    """Let a tool call that awaits approval go ahead."""
    changes = None if arguments is None else common.parse_json(arguments, "--arguments")
    receipt = common.client_for_run(run_id, owner).approve(
        run_id, wait_id, key=common.key_or_new(key), by=by, reason=reason, arguments=changes
    )
    emit(receipt, f"Approved {wait_id} of run {receipt.run_id}.")


@command(app)
def deny(
    run_id: RunId,
    wait_id: WaitId,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
    key: Key = None,
) -> None:
    """Refuse a tool call that awaits approval."""
    client = common.client_for_run(run_id, owner)
    receipt = client.deny(run_id, wait_id, key=common.key_or_new(key), by=by, reason=reason)
    emit(receipt, f"Denied {wait_id} of run {receipt.run_id}.")


@command(app)
def answer(
    run_id: RunId,
    wait_id: WaitId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The answer.")],
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
    key: Key = None,
) -> None:
    """Answer a question that a run asked."""
    receipt = common.client_for_run(run_id, owner).answer(
        run_id, wait_id, text, key=common.key_or_new(key), by=by, reason=reason
    )
    emit(receipt, f"Answered {wait_id} of run {receipt.run_id}.")


@command(app)
def complete(
    effect_key: Annotated[str, typer.Argument(metavar="EFFECT_KEY", help="`show` gives it.")],
    result: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="The job's result.")
    ] = None,
    value: Annotated[
        str | None, typer.Option(metavar="JSON", help="A result that is not text.")
    ] = None,
    error: Annotated[str | None, typer.Option(help="Why it failed, having done nothing.")] = None,
    by: By = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Give the result of a job that a tool began."""
    if result is not None and value is not None:
        raise InvalidCommand("Give TEXT or --value, not both.")
    given = result if value is None else common.parse_json(value, "--value")
    client = common.client(owner)
    receipt = client.complete(effect_key, given, key=common.key_or_new(key), error=error, by=by)
    emit(receipt, f"The result for run {receipt.run_id} is {receipt.outcome}.")
