"""What every command shares: options, connections, output and exit codes.

    @command(app)
    def stop(run_id: RunId, key: Key = None) -> None:
        receipt = client_for_run(run_id).stop(run_id, key=key_or_new(key))
        emit(receipt, f"Run {receipt.run_id} is stopping.")

Modules of the command line import the rest of Onceward inside functions, so that `--help` is quick.
"""

import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn
from uuid import uuid4

import typer

from onceward.core import errors
from onceward.core.errors import InputTooLarge, InvalidCommand, OncewardError

if TYPE_CHECKING:
    from onceward.client.client import Client
    from onceward.core.settings import Settings
    from onceward.service.backend import Backend

DEFAULT_OWNER = "default"

RunId = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]
Owner = Annotated[str, typer.Option("--owner", envvar="ONCEWARD_OWNER", help="Whom to act for.")]
AnyOwner = Annotated[str | None, typer.Option("--owner", help="Look at this owner alone.")]
Key = Annotated[
    str | None,
    typer.Option("--key", help="The idempotency key. Give one to make a retry safe."),
]
At = Annotated[
    str | None, typer.Option("--at", metavar="TIME", help="Start then: 2031-05-04T08:00+02:00.")
]
Priority = Annotated[
    Literal["high", "normal", "low"],
    typer.Option("--priority", case_sensitive=False, help="Who goes first when slots are scarce."),
]
By = Annotated[str | None, typer.Option("--by", help="Who decided, for the journal.")]
Reason = Annotated[str | None, typer.Option("--reason", help="Why, for the journal.")]


class ExitCode(IntEnum):
    OK = 0
    FAILED = 1
    INVALID = 2
    NOT_FOUND = 3
    CONFLICT = 4
    UNAVAILABLE = 5
    MISCONFIGURED = 6
    TIMEOUT = 7
    NEEDS_PERSON = 8
    CANCELLED = 9


_EXIT_CODES = {
    errors.InvalidCommand: ExitCode.INVALID,
    errors.NotFound: ExitCode.NOT_FOUND,
    errors.Conflict: ExitCode.CONFLICT,
    errors.Unavailable: ExitCode.UNAVAILABLE,
    errors.ConfigurationError: ExitCode.MISCONFIGURED,
    errors.NotMigrated: ExitCode.MISCONFIGURED,
    errors.WaitTimeout: ExitCode.TIMEOUT,
}
# Control characters, the marks that reorder text, and surrogates, which cannot be encoded.
_ACTIVE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass
class _Invocation:
    json_output: bool = False
    database_url: str | None = None
    broker_url: str | None = None
    new_key: str | None = None
    backend: "Backend | None" = None
    closing: ExitStack = field(default_factory=ExitStack)


_current: ContextVar[_Invocation] = ContextVar("invocation")


def _shared_options(
    *,
    json_output: Annotated[bool, typer.Option("--json", help="Print JSON, errors too.")] = False,
    database_url: Annotated[
        str | None, typer.Option(metavar="URL", help="In place of ONCEWARD_DATABASE_URL.")
    ] = None,
    broker_url: Annotated[
        str | None, typer.Option(metavar="URL", help="In place of ONCEWARD_BROKER_URL.")
    ] = None,
) -> None:
    pass


def command(
    app: typer.Typer, name: str | None = None, *, urls: bool = True
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Register a command. It gains `--json` and the URL options, and its errors are reported."""
    shared = list(inspect.signature(_shared_options).parameters.values())[: None if urls else 1]

    def register(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def invoke(**arguments: Any) -> None:
            invocation = _Invocation(**{it.name: arguments.pop(it.name) for it in shared})
            _current.set(invocation)
            try:
                with invocation.closing:
                    function(**arguments)
            except OncewardError as error:
                _fail(error, invocation)

        signature = inspect.signature(function, eval_str=True)
        parameters = [*signature.parameters.values(), *shared]
        invoke.__dict__["__signature__"] = signature.replace(parameters=parameters)
        invoke.__annotations__ = {it.name: it.annotation for it in parameters}
        app.command(name)(invoke)
        return function

    return register


def _fail(error: OncewardError, invocation: _Invocation) -> NoReturn:
    message = error.message
    if isinstance(error, errors.OutcomeUnknown) and invocation.new_key:
        message += f" Add --key {invocation.new_key}"
    report(error.code, message, as_json=invocation.json_output)
    codes = (code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))
    raise typer.Exit(next(codes, ExitCode.FAILED))


def report(code: str, message: str, *, as_json: bool) -> None:
    """Errors go to standard error, so that standard output holds results alone."""
    if as_json:
        typer.echo(json.dumps({"error": {"code": code, "message": message}}), err=True)
    else:
        note(f"error: {message} [{code}]")


def warn(code: str, message: str) -> None:
    if wants_json():
        note(json.dumps({"warning": {"code": code, "message": message}}))
    else:
        note(f"warning: {message}")


def settings() -> "Settings":
    from onceward.core.settings import load_settings

    given = _current.get()
    return load_settings(database_url=given.database_url, broker_url=given.broker_url)


def backend() -> "Backend":
    """The connections, for reading across owners. They close when the command ends."""
    from onceward.service.backend import Backend

    invocation = _current.get()
    if invocation.backend is None:
        invocation.backend = Backend(settings())
        invocation.closing.callback(invocation.backend.close)
    return invocation.backend


def client(owner: str) -> "Client":
    from onceward.client.client import Client

    given = _current.get()
    made = Client(owner, database_url=given.database_url, broker_url=given.broker_url)
    return given.closing.enter_context(made)


def client_for_run(run_id: str, owner: str | None = None) -> "Client":
    """A client for whoever owns the run. With `owner`, another's run is not found."""
    from onceward.service import reads

    return client(reads.get(backend(), owner, run_id).owner)


def key_or_new(key: str | None) -> str:
    if key is None:
        key = _current.get().new_key = f"cli-{uuid4()}"
    return key


def wants_json() -> bool:
    return _current.get().json_output


def emit(value: object, text: str | Iterable[str]) -> None:
    """Print the result: `value` (dataclasses, lists, dicts) with `--json`, else `text` or lines."""
    if wants_json():
        from pydantic_core import to_jsonable_python

        typer.echo(json.dumps(to_jsonable_python(value, bytes_mode="base64", inf_nan_mode="null")))
    else:
        for line in [text] if isinstance(text, str) else text:
            say(line)


def inert(text: str) -> str:
    """Show as escapes the characters that a terminal would obey. Newlines and tabs stay."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    typer.echo(inert(text))


def note(text: str) -> None:
    """A remark on standard error, such as a warning."""
    typer.echo(inert(text), err=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    """Aligned lines for `emit`. A cell never spans lines, so it cannot pass for another row."""
    cells = [
        ["-" if it is None else " ".join(inert(str(it)).split()) for it in row]
        for row in [headings, *rows]
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def read_bytes(path: Path, limit: int) -> bytes:
    """A file, or standard input for `-`. It reads no further than the limit."""
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with path.expanduser().open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise InvalidCommand(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputTooLarge(f"{_named(path)} is larger than the limit of {limit} bytes. Send less.")
    return data


def read_text(path: Path, limit: int) -> str:
    """UTF-8 text, without a byte order mark and with `\\n` for every line ending."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidCommand(
            f"{_named(path)} is not UTF-8 (at byte {error.start}). Save it as UTF-8."
        ) from None
    return re.sub("\r\n?", "\n", text)


def _named(path: Path) -> str:
    return "Standard input" if str(path) == "-" else str(path)


def parse_time(text: str | None) -> datetime | None:
    from onceward.core.api.commands import check_instant

    try:
        return None if text is None else check_instant(text)
    except ValueError as error:
        raise InvalidCommand(f"--at: {error}.") from None


def parse_json(text: str, option: str) -> Any:
    from onceward.core.api.sizes import check_json_text

    check_json_text(text, option)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidCommand(f"{option}: is not JSON: {error}.") from None
