"""The journal's events.

An effect is named by its position: "3" is the model request of step 3, and "3.0" is the first
tool call of that step's reply.
"""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, Literal

from onceward.core import quoting
from onceward.core.codec import decode
from onceward.core.conversation.history import Window
from onceward.core.conversation.messages import Message
from onceward.core.errors import Failure

Decision = Literal["done", "not_done", "abandon"]
ResultStatus = Literal["ok", "error", "interrupted", "denied", "abandoned"]
Source = Literal["tool", "reconciler", "operator", "runtime"]
HoldReason = Literal["no_reconciler", "cannot_tell", "too_early", "worker_lost"]

_BY_TYPE: dict[str, type["EventData"]] = {}


class EventData:
    """The typed content of an event. Subclassing registers its `type`."""

    __slots__ = ()
    type: ClassVar[str]

    def __init_subclass__(cls) -> None:
        _BY_TYPE[cls.type] = cls

    def describe(self, width: int | None) -> str | None:
        """A feature's event in words, for the timeline. Without any, it is shown field by field."""
        return None


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    run_id: str
    seq: int
    type: str
    at: datetime
    data: Any
    """The `EventData` of this type, or a dict for a type from a newer version."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Notification(Event):
    """What `on_event` is given: an event, and whose run it is."""

    owner: str
    session: str
    metadata: dict[str, Any] = field(repr=False)


def decode_data(type_: str, text: str) -> Any:
    return decode(_BY_TYPE.get(type_, dict), text)


@dataclass(frozen=True, slots=True)
class SessionCreated(EventData):
    type = "session/created"
    session: str


@dataclass(frozen=True, slots=True)
class TurnStart(EventData):
    """The turn was accepted."""

    type = "turn/start"
    agent: str
    message: Message


@dataclass(frozen=True, slots=True)
class UserMessage(EventData):
    """A further message to the model, such as why its output did not validate."""

    type = "user/message"
    message: Message


@dataclass(frozen=True, slots=True)
class StepStart(EventData):
    type = "step/start"
    step: int


@dataclass(frozen=True, slots=True)
class SideStart(StepStart):
    """That of an agent inside an adopted one. `branch` tells it from others that run at once."""

    type = "step/side-start"
    branch: str


@dataclass(frozen=True, slots=True)
class ModelRequested(EventData):
    """One attempt at a model request was admitted."""

    type = "model/request"
    effect: str
    attempt: int
    epoch: int
    model: str


@dataclass(frozen=True, slots=True)
class ModelAccepted(EventData):
    """The provider named the reply, so it can be retrieved if this worker is lost."""

    type = "model/accepted"
    effect: str
    attempt: int
    response_id: str


@dataclass(frozen=True, slots=True)
class ModelNotStarted(EventData):
    """Nothing was sent: a Stop fenced the request, or its admission ran out first."""

    type = "model/effect-not-started"
    effect: str
    reason: Literal["fenced", "expired"]


@dataclass(frozen=True, slots=True)
class Cooldown:
    """No worker asks the models with this `cooldown_key` for so long."""

    key: str
    seconds: float


@dataclass(frozen=True, slots=True)
class ModelTurnedAway(EventData):
    """The provider gave no reply. The step asks again after `retry_in` seconds, or never."""

    type = "model/turned-away"
    effect: str
    attempt: int
    reason: str
    retry_in: float | None
    code: str | None = None
    remedy: str | None = None
    """What the next attempt changes: `shorten`, `withhold`, `drop_files` or `fallback`."""
    context_tokens: int | None = None
    cooldown: Cooldown | None = None


@dataclass(frozen=True, slots=True)
class ModelChosen(EventData):
    """From here on the run asks another of its models. The agent's own has the index 0."""

    type = "model/chosen"
    effect: str
    index: int
    model: str


@dataclass(frozen=True, slots=True)
class ToolsOffered(EventData):
    """From here on the model is offered other tool definitions than the run began with."""

    type = "model/tools"
    digest: str


@dataclass(frozen=True, slots=True)
class HistoryWindow(EventData):
    """From here on the model is shown this much of the earlier turns."""

    type = "history/window"
    cause: str
    """`moved`, `summary`, `overflow` or `refusal`."""
    window: Window

    @property
    def is_remedy(self) -> bool:
        return self.cause in ("overflow", "refusal")


@dataclass(frozen=True, slots=True)
class HistorySummary(EventData):
    """The result of step 0. Without a `text`, the turn goes on with a plain window."""

    type = "history/summary"
    effect: str
    attempt: int
    text: str | None
    model: str
    problem: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: Decimal | None = None
    replied: bool = False


@dataclass(frozen=True, slots=True)
class ModelLost(EventData):
    """The attempt gave no reply. Any live text from it is void."""

    type = "model/lost"
    effect: str
    attempt: int
    reason: str


@dataclass(frozen=True, slots=True)
class AssistantMessage(EventData):
    type = "assistant/message"
    effect: str
    attempt: int
    message: Message
    model: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    finish_reason: str | None = None
    finish_detail: str | None = None
    cached_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost: Decimal | None = None


@dataclass(frozen=True, slots=True)
class SideReply(EventData):
    """A reply to an agent inside an adopted one. It is no part of the session's conversation."""

    type = "assistant/side-reply"
    effect: str
    reply: AssistantMessage


@dataclass(frozen=True, slots=True)
class ToolShown(EventData):
    """An adopted agent's hooks have seen this result. `content` is what they put in its place."""

    type = "tool/shown"
    effect: str
    content: str | None = None


@dataclass(frozen=True, slots=True)
class ToolCalled(EventData):
    """The intent to call a tool. Each gets exactly one `tool/result`."""

    type = "tool/call"
    effect: str
    call_id: str
    tool: str
    arguments: dict[str, Any] | str


@dataclass(frozen=True, slots=True)
class ToolEdited(EventData):
    """A person approved the call with changes. It is made with these arguments instead."""

    type = "tool/edited"
    effect: str
    arguments: dict[str, Any]
    by: str | None = None
    reason: str | None = None

    def describe(self, width: int | None) -> str:
        return quoting.fields(self.arguments, width) + quoting.credit(self.by, self.reason, width)


@dataclass(frozen=True, slots=True)
class ToolAdmitted(EventData):
    """One attempt at a tool call was admitted, under this recovery policy."""

    type = "tool/admitted"
    effect: str
    attempt: int
    epoch: int
    recovery: str


@dataclass(frozen=True, slots=True)
class ToolNotStarted(EventData):
    """Nothing was dispatched: a Stop fenced the call, or its admission ran out first."""

    type = "tool/effect-not-started"
    effect: str
    reason: Literal["fenced", "expired"]


@dataclass(frozen=True, slots=True)
class ToolProgress(EventData):
    """What a running tool gave `ctx.progress`. No model reads it."""

    type = "tool/progress"
    effect: str
    call_id: str
    tool: str
    text: str

    def describe(self, width: int | None) -> str:
        return quoting.quote(self.text, width)


@dataclass(frozen=True, slots=True)
class JobCompleted(EventData):
    """The result that follows came from `complete`. `digest` tells a repeat from another result."""

    type = "job/completed"
    effect: str
    digest: str
    by: str | None = None

    def describe(self, width: int | None) -> str:
        return "completed" + quoting.credit(self.by, None, width)


@dataclass(frozen=True, slots=True)
class ResultImage:
    artifact_id: str
    media_type: str
    size: int


@dataclass(frozen=True, slots=True)
class ToolResulted(EventData):
    """`content` is what the model reads: for a spilled result, a receipt and a preview."""

    type = "tool/result"
    effect: str
    call_id: str
    tool: str
    status: ResultStatus
    content: str
    source: Source = "tool"
    media_type: str = "text/plain"
    code: str | None = None
    artifact_id: str | None = None
    ends_turn: bool = False
    images: tuple[ResultImage, ...] = ()
    """Those that the model is shown with the result."""
    notice: str | None = None
    """What else the model is told: that a person changed the call."""

    @property
    def for_model(self) -> str:
        return f"{self.notice}\n{self.content}" if self.notice else self.content

    opaque: dict[str, Any] | None = None
    """What an adopted agent's framework needs back at a replay, and nobody else reads."""

    @property
    def is_error(self) -> bool:
        return self.status != "ok"


@dataclass(frozen=True, slots=True)
class EffectUnknown(EventData):
    """The attempt may or may not have happened."""

    type = "effect/unknown"
    effect: str
    attempt: int
    cause: Literal["worker_lost", "timeout", "exception"]
    detail: str = ""


@dataclass(frozen=True, slots=True)
class EffectNotDone(EventData):
    """No attempt so far took place, so another may be admitted."""

    type = "effect/not-done"
    effect: str
    attempt: int
    source: Source


@dataclass(frozen=True, slots=True)
class LateResult(EventData):
    """An attempt succeeded after it was given up, so the effect may have been repeated."""

    type = "tool/late-result"
    effect: str
    attempt: int


@dataclass(frozen=True, slots=True)
class RunHeld(EventData):
    type = "run/held"
    effect: str
    attempt: int
    reason: HoldReason
    detail: str = ""


@dataclass(frozen=True, slots=True)
class RunResolved(EventData):
    type = "run/resolved"
    effect: str
    attempt: int
    decision: Decision
    by: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class ValueRecorded(EventData):
    """Replayed code read this, such as the time, and reads the same on every replay."""

    type = "replay/value"
    name: str
    value: Any


@dataclass(frozen=True, slots=True)
class RunDiverged(EventData):
    """The code no longer fits the journal. `effect` is the one that it did not ask for again."""

    type = "run/diverged"
    effect: str | None
    message: str

    def describe(self, width: int | None) -> str:
        return self.message


@dataclass(frozen=True, slots=True)
class RunRealigned(EventData):
    type = "run/realigned"

    def describe(self, width: int | None) -> str:
        return "the code fits the journal again"


@dataclass(frozen=True, slots=True)
class RunTakenOver(EventData):
    type = "run/takeover"
    epoch: int
    worker: str


@dataclass(frozen=True, slots=True)
class RunRetried(EventData):
    """The events before this one are copied from the run that this one goes on from."""

    type = "run/retried"
    run_id: str
    by: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class StopRequested(EventData):
    type = "run/stop-requested"
    by: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class RunFailing(EventData):
    """Nothing more is admitted, and the run fails once its effects are accounted for."""

    type = "run/failing"
    error: Failure


@dataclass(frozen=True, slots=True)
class WaitStart(EventData):
    """The effect pauses until an answer comes, or `seconds` pass."""

    type = "wait/start"
    id: str
    kind: str
    effect: str
    data: dict[str, Any] = field(default_factory=dict)
    seconds: float | None = None
    outlasts_stop: bool = False
    """Whether a stopped run still needs the answer, as it does from a child."""
    schema: dict[str, Any] | None = None
    """Of an approval: what the call's arguments must fit, if a person changes them."""


@dataclass(frozen=True, slots=True)
class WaitEnd(EventData):
    type = "wait/end"
    id: str
    outcome: Literal["approved", "denied", "answered", "elapsed"]
    value: Any = None
    by: str | None = None
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class TurnEnd(EventData):
    """The last event of every run."""

    type = "turn/end"
    outcome: Literal["completed", "failed", "interrupted"]
    text: str | None = None
    output: Any = None
    error: Failure | None = None
    finish_reason: str | None = None
    model: str | None = None
    """Both are those of the last reply."""


def is_step(call: ToolCalled | ToolResulted) -> bool:
    """Whether it is replayed code's own work: no call of a tool, and nothing for a model."""
    return not call.call_id and ":" in call.tool
