"""Commands, as both ways in accept them, and their receipts."""

import json
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import sha256
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar
from uuid import UUID

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from onceward.core.api.sizes import (
    FEW_FIELDS,
    at_most,
    check_field_count,
    check_size,
    check_value,
    within,
)
from onceward.core.conversation.attachments import decode_text, is_text
from onceward.core.definitions.names import AGENT_NAME, AGENT_NAME_RULE
from onceward.core.engine.events import Decision
from onceward.core.engine.priorities import Priority
from onceward.core.errors import ConfigurationError, InvalidCommand
from onceward.core.limits import INPUT_BYTES, KIB, METADATA_BYTES, NAME_BYTES, Limits

SCHEMA_VERSION = 1
ATTACHMENTS = 100
_SPACES = dict.fromkeys(code for code in range(0x3001) if chr(code).isspace())


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"has a lone surrogate at character {error.start}") from None


def check_name(name: str) -> str:
    if not 0 < len(name) <= NAME_BYTES or len(_utf8(name)) > NAME_BYTES or "\0" in name:
        raise ValueError(f"must be 1 to {NAME_BYTES} bytes, with no NUL")
    return name


def _agent(name: str) -> str:
    if not AGENT_NAME.fullmatch(name):
        raise ValueError(f"must be {AGENT_NAME_RULE}")
    return name


def _text(text: str) -> str:
    check_size(len(text), what="The text")
    check_size(len(_utf8(text)), what="The text")
    return text


def canonical_uuid(value: object) -> str:
    try:
        return str(UUID(str(value).strip()))
    except ValueError:
        raise ValueError("must be a UUID") from None


def plain_json(limit: int, what: str) -> BeforeValidator:
    def check(value: object) -> object:
        check_value(value, limit, what)
        try:
            text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        except TypeError as error:
            raise ValueError(f"must be plain JSON: {error}") from None
        check_size(len(_utf8(text)), limit, what)
        return json.loads(text)

    return BeforeValidator(check)


def _payload(value: object) -> object:
    """JSON carries bytes as base64."""
    return b64decode(value.translate(_SPACES), validate=True) if isinstance(value, str) else value


def check_instant(value: object) -> datetime:
    """A number is refused: whoever meant "in 60 seconds" would get 1970, and so "now"."""
    try:
        at = datetime.fromisoformat(value[:100].strip()) if isinstance(value, str) else value
        if isinstance(at, datetime) and at.utcoffset() is not None and 1970 <= at.year < 9999:
            return at.astimezone(UTC)
    except ValueError:
        pass
    raise ValueError("must be a datetime with a time zone, such as 2031-05-04T08:00:00+02:00")


Instant = Annotated[datetime, BeforeValidator(check_instant)]


def _plain_word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(check_name)]
AgentName = Annotated[str, AfterValidator(_agent)]
Content = Annotated[str, AfterValidator(_text)]
Id = Annotated[str, BeforeValidator(canonical_uuid)]
Json = Annotated[JsonValue, plain_json(INPUT_BYTES, "The value")]
Metadata = Annotated[dict[str, JsonValue], plain_json(METADATA_BYTES, "The metadata")]
Payload = Annotated[bytes, BeforeValidator(_payload)]
RunLimits = Annotated[Limits, within(KIB, "The object of limits"), FEW_FIELDS]
RunPriority = Annotated[Priority, BeforeValidator(_plain_word)]
Trace = Annotated[dict[Name, Annotated[str, Field(max_length=1024)]], at_most(8)]
MediaType = Annotated[str, Field(pattern=r"^[\w.+-]+/[\w.+-]+(;[ -~]*)?$", max_length=NAME_BYTES)]


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", defer_build=True
    )

    _check_field_count = model_validator(mode="before")(check_field_count)


class Command(Strict):
    """A request to change something. Its owner, scope and key name it."""

    action: ClassVar[str]

    owner: Name
    key: Name
    trace: Trace = Field(default={})

    @property
    def scope(self) -> tuple[str, ...]:
        """Narrows the key below its owner."""
        return ()

    @property
    def id(self) -> str:
        """A hash, so that it can stay as a tombstone when the content is erased."""
        return sha256("\0".join((self.owner, *self.scope, self.key)).encode()).hexdigest()

    @property
    def digest(self) -> str:
        """Defaults are left out, so a field added later does not change an old command's digest."""
        content = self.model_dump(mode="json", exclude={"trace"}, exclude_defaults=True)
        return sha256(json.dumps([self.action, content], sort_keys=True).encode()).hexdigest()


class Attachment(Strict):
    """An image or a document for the model."""

    data: Payload = Field(repr=False)
    media_type: MediaType
    name: Name | None = None


Attachments = Annotated[tuple[Attachment, ...], Field(max_length=ATTACHMENTS), at_most(ATTACHMENTS)]


class TurnCommand(Command):
    action = "turn"
    agent: AgentName
    text: Content
    session: Name | None = None
    run_id: Id | None = None
    metadata: Metadata = Field(default={})
    attachments: Attachments = ()
    limits: RunLimits | None = None
    if_busy: Literal["queue", "reject", "interrupt"] = "queue"
    at: Instant | None = None
    priority: RunPriority = "normal"

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if self.at and self.if_busy != "queue":
            raise ValueError("with at, if_busy must be 'queue': the turn joins its session later")
        if self.attachments:
            size = len(self.text.encode()) + sum(len(item.data) for item in self.attachments)
            check_size(size, what="The text with its attachments")
        elif not self.text.strip():
            raise ValueError("text is empty, and there is no attachment")
        return self


class DecisionCommand(Command):
    """A person's say on one run."""

    run_id: Id
    by: Name | None = None
    reason: Annotated[str, Field(max_length=4096), AfterValidator(_text)] | None = None


class StopCommand(DecisionCommand):
    action = "stop"


class LookAgainCommand(Command):
    action = "look_again"
    run_id: Id


class ResolveCommand(DecisionCommand):
    action = "resolve"
    held_id: Name
    decision: Decision
    result: Json = None

    @model_validator(mode="after")
    def _check_result(self) -> Self:
        if self.result is not None and self.decision != "done":
            raise ValueError("a result goes only with the decision 'done'")
        return self


class AnswerCommand(DecisionCommand):
    action = "answer"
    wait_id: Name
    outcome: Literal["approved", "denied", "answered"]
    value: Json = None
    arguments: Annotated[dict[str, JsonValue], plain_json(INPUT_BYTES, "The arguments")] | None = (
        None
    )
    """Changes to the call that is approved."""

    @model_validator(mode="after")
    def _check_arguments(self) -> Self:
        if self.arguments is not None and self.outcome != "approved":
            raise ValueError("arguments go only with an approval")
        return self


class SpillCommand(Command):
    """Attach `text`, or `data` in base64, to a run."""

    action = "spill"
    run_id: Id
    text: Content | None = None
    data: Payload | None = None
    media_type: MediaType | None = None
    name: Name | None = None

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if (self.text is None) == (self.data is None):
            raise ValueError("give either text, or data in base64")
        check_size(len(self.data or b""), what="The payload")
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class Receipt:
    """The stored answer to a command. `accepted` says that it is durable, not that it is done."""

    key: str
    run_id: str
    status: Literal["accepted"] = "accepted"


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnReceipt(Receipt):
    session: str


@dataclass(frozen=True, slots=True, kw_only=True)
class StopReceipt(Receipt):
    stop_requested_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class SpillReceipt(Receipt):
    artifact_id: str


M = TypeVar("M", bound=BaseModel)
C = TypeVar("C", bound=Command)


def build(kind: type[M], /, **fields: object) -> M:
    """Validate the fields. The error names each bad one, and never repeats its value."""
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InvalidCommand(explain(error)) from None
    except ConfigurationError as error:
        raise InvalidCommand(_clipped(error.message)) from None


def parse(kind: type[C], message: Any) -> C:
    """Read a command in its wire format."""
    if not isinstance(message, dict):
        raise InvalidCommand('The task needs kwargs={"command": {...}}, with a JSON object.')
    try:
        check_field_count(message)
    except ValueError as error:
        raise InvalidCommand(f"command: {error}.") from None
    fields = dict(message)
    if missing := [name for name in ("schema_version", "action") if name not in fields]:
        raise InvalidCommand("; ".join(f"{name}: is required" for name in missing) + ".")
    version = fields.pop("schema_version")
    if type(version) is not int or version != SCHEMA_VERSION:
        raise InvalidCommand(f"schema_version: is unknown. This worker reads {SCHEMA_VERSION}.")
    if fields.pop("action") != kind.action:
        raise InvalidCommand(f"action: must be {kind.action!r} for task onceward.{kind.action}.")
    return build(kind, **fields)


def explain(error: ValidationError) -> str:
    if (count := error.error_count()) > 50_000:  # They can only be listed all at once.
        return f"{count} values are of the wrong type, or unknown."
    return describe_problems(error.errors(include_input=False, include_url=False))


def describe_problems(errors: Sequence[Mapping[str, Any]]) -> str:
    """The first few, each cut short: Pydantic quotes an unknown field or tag whole."""
    problems = []
    for item in errors[:10]:
        where = ".".join(ascii(str(part)[:64]).strip("'")[:64] for part in item["loc"][:10])
        what = _clipped(item["msg"]).removeprefix("Value error, ")
        what = what.replace("Field required", "is required")
        problems.append(f"{where}: {what}" if where else what)
    return "; ".join(problems) + "."


def _clipped(text: str) -> str:
    return text if len(text) <= 400 else f"{text[:150]}...{text[-250:]}"


def check_readable(attachments: Sequence[Attachment]) -> None:
    """Refuse text that the model would be shown as garbage."""
    for number, item in enumerate(attachments):
        if is_text(item.media_type):
            try:
                decode_text(item.data, item.media_type)
            except ValueError as error:
                name = f" {item.name!r}" if item.name else ""
                raise InvalidCommand(f"attachments.{number}:{name} {error}.") from None
