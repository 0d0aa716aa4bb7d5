"""What a script's process asks for, and what is to be done about it. It is all pure."""

from dataclasses import dataclass
from signal import strsignal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from onceward.core.api.commands import Name, Strict, explain
from onceward.core.codec import too_deep
from onceward.core.errors import Failure
from onceward.core.limits import JSON_DEPTH
from onceward.core.scripts.ledger import Action, Ledger
from onceward.core.scripts.limits import RECORD_BYTES
from onceward.core.scripts.records import canonical
from onceward.core.scripts.resuming import AMBIGUOUS, REPLACE_STATE


def _shallow(value: Any) -> Any:
    if too_deep(value):
        raise ValueError(f"nests deeper than {JSON_DEPTH} levels")
    return value


_Value = Annotated[Any, AfterValidator(_shallow)]


class Call(Strict):
    kind: Literal["call"]
    tool: Name
    arguments: Annotated[dict[str, Any], AfterValidator(_shallow)]


class Save(Strict):
    kind: Literal["checkpoint"]
    name: Name
    state: _Value
    enterable: bool


class Finish(Strict):
    kind: Literal["finish"]
    value: _Value


class _Raised(Strict):
    kind: Literal["raised"]
    code: Literal["script_error", "action_failed", "permission_denied", "memory_limit"]
    message: Annotated[str, Field(max_length=8192)]


class _Exited(Strict):
    kind: Literal["exited"]
    status: Annotated[int, Field(ge=-64, le=255)]


Request = Call | Save | Finish | Failure
_Line = Annotated[Call | Save | Finish | _Raised | _Exited, Field(discriminator="kind")]
_LINES: TypeAdapter[_Line] = TypeAdapter(_Line)


def read_request(line: bytes) -> Request:
    """Any bytes at all mean something: at worst, that the script has failed."""
    try:
        request = _LINES.validate_json(line)
    except ValidationError as error:
        return unreadable(explain(error))
    if isinstance(request, _Raised):
        return Failure(request.code, request.message)
    if isinstance(request, _Exited):
        status = request.status
        if status >= 0:
            return crashed(f"exited with status {status}")
        return crashed(f"was killed by signal {-status} ({strsignal(-status)})")
    return request


def unreadable(problem: str) -> Failure:
    return Failure("invalid_request", f"The script sent its worker something invalid: {problem}")


def crashed(how: str) -> Failure:
    return Failure("child_crashed", f"The script's process {how} before the script returned.")


@dataclass(frozen=True, slots=True)
class Answer:
    """The action is done: tell the script its result."""

    action: Action


@dataclass(frozen=True, slots=True)
class Acknowledge:
    """The checkpoint is stored, or the script has been past it before."""


@dataclass(frozen=True, slots=True)
class Diverge:
    expected: Action
    instead: str

    @property
    def failure(self) -> Failure:
        return Failure(
            AMBIGUOUS,
            f"Entered again, the script did not ask for {self.expected}, which is already "
            f"recorded: {self.instead}. Nothing was repeated. {REPLACE_STATE}",
        )


Step = Answer | Acknowledge | Diverge | Request
"""A request that comes back as it is has yet to be journaled."""


def next_step(ledger: Ledger, heard: int, request: Request) -> Step:
    """`heard` is the last action whose result this process knows.

    A process that was entered again and one that never stopped are served alike: each is told what
    the journal holds. So a request may be decided any number of times, and is carried out once.
    """
    recorded = ledger.next_action(heard)
    match request:
        case Call() if recorded and request.tool != recorded.call.tool:
            return Diverge(recorded, f"it called {request.tool!r}")
        case Call() if recorded:
            same = canonical(request.arguments) == canonical(recorded.call.arguments)
            return Answer(recorded) if same else Diverge(recorded, "it gave other arguments")
        case Finish() if recorded:
            return Diverge(recorded, "it returned")
        case Save() if recorded or _is_stored(ledger, request):
            return Acknowledge()
        case Call() | Save() if ledger.size >= RECORD_BYTES:
            return Failure(
                "record_limit",
                f"The script's records reached their limit of {RECORD_BYTES} bytes. "
                "Save less state, or save it less often.",
            )
    return request


def _is_stored(ledger: Ledger, request: Save) -> bool:
    last = ledger.checkpoint
    return (
        last is not None
        and (last.name, last.action) == (request.name, len(ledger.actions))
        and canonical(last.value) == canonical(request.state)
    )
