"""A script as its author gives it, and the program that starting freezes."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from hashlib import sha256
from importlib.util import decode_source
from io import BytesIO, StringIO
from tokenize import detect_encoding
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from onceward.core.api.commands import Content, Json, Name, RunLimits, Strict, build
from onceward.core.api.sizes import at_most
from onceward.core.conversation.attachments import known_charset
from onceward.core.engine.runs import RunConfig
from onceward.core.errors import InputTooLarge, InvalidCommand
from onceward.core.limits import Limits, layered
from onceward.core.scripts import syntax
from onceward.core.scripts.errors import InvalidScript, ScriptFailure
from onceward.core.scripts.limits import SCRIPT_LIMITS, SOURCE_BYTES

KIND = "script"
QUEUE = "@scripts"
"""No agent's name can hold an "@"."""

Restart = Literal["never", "checkpoint", "replay"]
_ToolName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
_Permissions = Annotated[
    tuple[_ToolName, ...],
    Field(max_length=1000),
    at_most(1000),
    AfterValidator(lambda names: tuple(sorted(set(names)))),
]

_STEPS_IN_JSON = re.compile(r"""["']steps["']\s*:""")
_STEPS_IN_YAML = re.compile(r"^steps[ \t]*:", re.MULTILINE)
_DEFINES = re.compile(r"^def ", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Script:
    """Python that calls a fleet's tools. It is checked when it is started."""

    source: str | bytes = field(repr=False)
    """Defines `main(ctx, inputs)`. Bytes are decoded as Python decodes a file."""
    _: KW_ONLY
    target: str | None = None
    """What the script changes. One script at a time changes a target."""
    permissions: Sequence[str] = ()
    """The names of the tools that it may call."""
    restart: Restart = "never"
    inputs: Any = field(default_factory=dict, repr=False)
    name: str = "script"
    entry: str = "main"
    language: Literal["python"] = "python"
    limits: Limits | None = None


class Program(Strict):
    """A script that has been checked, with its source in one spelling."""

    name: Name
    language: Literal["python"]
    source: Content = Field(repr=False)
    entry: Name
    inputs: Json = Field(repr=False)
    target: Name | None
    permissions: _Permissions
    restart: Restart
    limits: RunLimits | None = None

    @property
    def hash(self) -> str:
        content = self.model_dump(mode="json", exclude_defaults=True)
        return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


class Header(Strict):
    """What each run knows of its script. Unlike the program, it is always kept."""

    script_id: str
    name: str
    hash: str
    target: str | None
    permissions: tuple[str, ...]
    restart: Restart


def config_of(header: Header, limits: Limits | None) -> RunConfig:
    return RunConfig(limits=layered(limits, SCRIPT_LIMITS), tools=header.permissions)


def session_of(script_id: str) -> str:
    return f"script:{script_id}"


def freeze(
    script: object, find_problem: Callable[[str, str], str | None] = syntax.find_problem
) -> Program:
    """Check the script without running any of it. `find_problem` takes its source and entry."""
    source = script.source if isinstance(script, Script) else script
    if isinstance(source, dict) and "steps" in source:
        raise _format_removed()
    if not isinstance(script, Script) or not isinstance(source, str | bytes):
        raise _invalid("Give Script(source), with the source as text or bytes.")
    start = source[: SOURCE_BYTES + 1]
    if len(start.encode(errors="replace") if isinstance(start, str) else start) > SOURCE_BYTES:
        message = f"The source is larger than the limit of {SOURCE_BYTES} bytes. Send less."
        raise _invalid(message, InputTooLarge.code)
    given = {item.name: getattr(script, item.name) for item in fields(script)}
    given["source"] = _text(source).rstrip("\n") + "\n"  # Editors differ on the last newline.
    try:
        program = build(Program, **given)
        problem = find_problem(program.source, program.entry)
    except InvalidCommand as error:
        code = error.code if isinstance(error, InputTooLarge) else "invalid_script"
        raise _invalid(error.message, code) from None
    if problem:
        raise _format_removed() if _is_step_list(program.source) else _invalid(problem)
    return program


def _text(source: str | bytes) -> str:
    """A byte order mark or another line ending makes no other program."""
    if isinstance(source, str):
        return StringIO(source.removeprefix("\ufeff"), newline=None).read()
    try:
        known_charset(detect_encoding(BytesIO(source).readline)[0])
        return decode_source(source)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise _invalid(f"The source cannot be decoded: {error!s:.200}. Save it as UTF-8.") from None


def _is_step_list(source: str) -> bool:
    pattern = _STEPS_IN_JSON if source.lstrip().startswith("{") else _STEPS_IN_YAML
    return bool(pattern.search(source)) and not _DEFINES.search(source)


def _format_removed() -> InvalidScript:
    return _invalid(
        "A list of steps is not a script. Write Python: def main(ctx, inputs), with one "
        "ctx.call(tool, ...) for each step.",
        "script_format_removed",
    )


def _invalid(message: str, code: str = "invalid_script") -> InvalidScript:
    return InvalidScript(ScriptFailure(code=code, message=message))
