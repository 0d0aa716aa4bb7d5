"""Where a run stands, folded from its journal."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal, TypeVar, get_args

from onceward.core.conversation.history import Window
from onceward.core.conversation.inference import ModelBusy
from onceward.core.engine import events as ev
from onceward.core.engine.gates import GateWait
from onceward.core.engine.transcript import Transcript
from onceward.core.engine.waits import Approval, JobWait
from onceward.core.errors import Failure

SUMMARY_STEP = 0

Entry = ev.StepStart | ev.AssistantMessage | ev.ToolCalled | ev.ToolResulted | ev.ValueRecorded
_ENTRIES = frozenset((*get_args(Entry), ev.SideStart))

_N = TypeVar("_N", int, Decimal)


@dataclass(slots=True)
class Effect:
    """A model request or a tool call that has no result yet."""

    id: str
    call: ev.ToolCalled | None = None
    """None for a model request."""
    asked: ev.ToolCalled | None = None
    """The call as it was asked for, if a person has changed it since."""
    edit: ev.ToolEdited | None = None
    phase: Literal["ready", "admitted", "pending", "unknown"] = "ready"
    """It is `pending` while the job that its tool began goes on."""
    attempt: int = 0
    epoch: int = 0
    tries: int = 0
    """Attempts that count towards the limit: not those that were never sent or turned away."""
    recovery: str = ""
    model: str = ""
    response_id: str | None = None
    doubt: ev.EffectUnknown | None = None
    """Set while some attempt may have happened, even if a later one is under way."""
    earlier_doubt: ev.EffectUnknown | None = None
    """The doubt that stood when the latest attempt was admitted."""
    dismissed: bool = False
    """The latest attempt was said not to have happened. Its own result would still know better."""
    hold: ev.RunHeld | None = None
    held_since: datetime | None = None
    wait: ev.WaitStart | None = None
    answer: ev.WaitEnd | None = None
    """How the latest wait ended. An admission uses it up."""
    answer_number: int = 0
    approval: ev.WaitEnd | None = None
    """How its wait for approval ended. That holds for every attempt."""
    queued_at: datetime | None = None
    refusals: int = 0
    waited: float = 0.0
    refusal: ev.ModelTurnedAway | None = None
    """The latest attempt's, until its remedy is applied."""
    passed_over: dict[int, bool] = field(default_factory=dict)
    """The models that have failed the step since it last waited, and whether each may recover."""

    @property
    def is_summary(self) -> bool:
        return self.id == str(SUMMARY_STEP)

    @property
    def is_step(self) -> bool:
        return self.call is not None and ev.is_step(self.call)

    @property
    def attempt_id(self) -> str:
        return f"{self.id}@{self.attempt}"

    @property
    def answered(self) -> bool:
        """Whether a built-in tool has an answer that it has yet to hear."""
        return self.answer is not None and self.answer.outcome == "answered"

    def is_open(self, attempt: int, epoch: int, *, happened: bool) -> bool:
        """Whether this is the latest attempt, and nothing has proved what became of it."""
        in_doubt = self.doubt is not None and self.doubt.attempt == attempt
        in_doubt |= happened and self.dismissed
        latest = (self.attempt, self.epoch) == (attempt, epoch)
        return latest and (self.phase == "admitted" or in_doubt)

    def admit(self, attempt: int, epoch: int) -> None:
        self.epoch, self.dismissed = epoch, False
        self.phase, self.attempt, self.tries = "admitted", attempt, self.tries + 1
        self.earlier_doubt = self.doubt
        self.hold = self.held_since = self.answer = self.response_id = self.refusal = None

    def end_wait(self, end: ev.WaitEnd, at: datetime) -> None:
        """A turn at a gate answers nothing: the effect goes on as it would have without it."""
        wait, self.wait = self.wait, None
        if wait is None or wait.kind != GateWait.kind:
            self.answer = end
        elif wait.seconds and self.queued_at:  # It was the provider that kept it waiting.
            self.waited += (at - self.queued_at).total_seconds()

    def begin_wait(self, wait: ev.WaitStart) -> None:
        if wait.kind == JobWait.kind:
            self.clear()
            self.phase, self.dismissed = "pending", False
        elif wait.kind == Approval.kind:
            self.approval = None
        self.wait, self.answer = wait, None
        self.waited += wait.seconds or 0

    def take_edit(self, edit: ev.ToolEdited) -> None:
        assert self.call is not None
        self.asked, self.edit = self.asked or self.call, edit
        self.call = replace(self.call, arguments=edit.arguments)
        self.approval = self.approval and replace(self.approval, value=None)

    def clear(self) -> None:
        """Nothing is unknown any more."""
        self.phase = "ready"
        self.doubt = self.hold = self.held_since = self.wait = None


@dataclass(slots=True)
class Progress:
    step: int = 0
    copied_steps: int = 0
    """Those that a retry began with. They count toward no limit."""
    effects: dict[str, Effect] = field(default_factory=dict)
    """Only those without a result, in the order that they were asked for."""
    results: dict[str, ev.ToolResulted] = field(default_factory=dict)
    """Of every call so far, by the id of its effect."""
    entries: list[Entry] = field(default_factory=list)
    """What was asked for and what came of it, in the journal's order, for a replay."""
    calls: int = 0
    diverged: ev.RunDiverged | None = None
    diverged_since: datetime | None = None
    transcript: Transcript = field(default_factory=Transcript)
    reply: ev.AssistantMessage | None = None
    """The latest step's reply, until the model has been told something new."""
    last_reply: ev.AssistantMessage | None = None
    last_text: str | None = None
    cut_replies: int = 0
    """How many of the latest replies in a row ran out of tokens."""
    called: bool = False
    window: Window | None = None
    """Set if this run has changed the one that it inherited."""
    untrimmed_window: Window | None = None
    """Likewise, but for what it has left out because of a refusal."""
    summarised: bool = False
    model_index: int = 0
    tool_set: str | None = None
    abandoned: list[ev.ToolCalled] = field(default_factory=list)
    corrections: int = 0
    spilled: bool = False
    open_waits: set[str] = field(default_factory=set)
    """The ids of those whose end is not journalled. Each has a row in the table of waits."""
    answers: int = 0
    queued: set[str] = field(default_factory=set)
    """The effects that have waited at a gate since their last admission."""
    failure: Failure | None = None
    finished: bool = False
    """A built-in tool ended the turn."""
    end: ev.TurnEnd | None = None

    requests: int = 0
    lost_requests: int = 0
    tool_calls: int = 0
    own_steps: int = 0
    """Of replayed code: see `events.is_step`."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = 0
    reasoning_tokens: int | None = 0
    cost: Decimal | None = Decimal(0)
    """These three become None with the first whole reply that does not give them."""

    @property
    def answer(self) -> str | None:
        """The text of the latest reply, if that called no tool."""
        return self.reply.message.text if self.reply and not self.reply.message.calls else None

    @property
    def held(self) -> list[Effect]:
        return [effect for effect in self.effects.values() if effect.hold]

    @property
    def is_held(self) -> bool:
        return self.diverged is not None or bool(self.held)

    def apply(self, data: Any, at: datetime) -> None:
        self.transcript.apply(data)
        if type(data) in _ENTRIES:
            self.entries.append(data)
        match data:
            case ev.StepStart():
                self.step, self.reply = data.step, None
                self.effects[str(data.step)] = Effect(str(data.step))
            case ev.ModelRequested():
                self.effects[data.effect].admit(data.attempt, data.epoch)
                self.effects[data.effect].model = data.model
                self.requests += 1
                self.queued.discard(data.effect)
            case ev.AssistantMessage():
                self._take_reply(data)
            case ev.ToolCalled():
                self.effects[data.effect] = Effect(data.effect, data)
                self.called, self.calls = True, self.calls + 1
            case ev.ToolAdmitted():
                effect = self.effects[data.effect]
                effect.admit(data.attempt, data.epoch)
                effect.recovery = data.recovery
                self.tool_calls += data.attempt == 1 and not effect.is_step
                self.own_steps += data.attempt == 1 and effect.is_step
                self.queued.discard(data.effect)
            case ev.ToolResulted():
                effect = self.effects.pop(data.effect)
                self.results[data.effect] = data
                if data.status == "abandoned":
                    self.abandoned += filter(None, (effect.call, effect.asked))
                self.finished |= data.ends_turn
                self.spilled |= data.artifact_id not in (
                    None,
                    *(i.artifact_id for i in data.images),
                )
            case ev.TurnEnd():
                self.end = data
                self.effects.clear()
            case ev.UserMessage():
                self.reply = None
                self.corrections += 1
            case ev.RunFailing():
                self.failure = self.failure or data.error
            case ev.WaitStart(kind=GateWait.kind):
                self.open_waits.add(data.id)
                self.queued.add(data.effect)
                self.effects[data.effect].wait, self.effects[data.effect].queued_at = data, at
            case ev.WaitStart():
                self.open_waits.add(data.id)
                self.effects[data.effect].begin_wait(data)
            case ev.WaitEnd():
                self.open_waits.discard(data.id)
                for effect in self.effects.values():
                    if effect.wait and effect.wait.id == data.id:
                        if effect.wait.kind == Approval.kind:
                            effect.approval = data
                        effect.end_wait(data, at)
                        self.answers = effect.answer_number = self.answers + 1
            case ev.HistoryWindow():
                self.window = data.window
                if not data.is_remedy:
                    self.untrimmed_window = data.window
                for effect in self.effects.values():
                    effect.refusal = None
            case ev.HistorySummary():
                del self.effects[data.effect]
                self.summarised = True
                if data.replied:
                    self._count(data)
            case ev.SideReply():
                del self.effects[data.effect]
                self.entries.append(data.reply)
                self._count(data.reply)
            case ev.RunRetried():
                self.copied_steps, self.cut_replies, self.corrections = self.step, 0, 0
            case ev.ModelChosen():
                self.model_index = data.index
            case ev.ToolEdited():
                self.effects[data.effect].take_edit(data)
            case ev.ToolsOffered():
                self.tool_set = data.digest
            case _:
                self._apply_setback(data, at)

    def _take_reply(self, reply: ev.AssistantMessage) -> None:
        self.effects.pop(reply.effect, None)
        self.reply = self.last_reply = reply
        self.cut_replies = self.cut_replies + 1 if reply.finish_reason == "length" else 0
        self.last_text = reply.message.text or self.last_text
        self.lost_requests += reply.message.partial
        if not reply.message.partial:
            self._count(reply)

    def _count(self, reply: ev.AssistantMessage | ev.HistorySummary) -> None:
        self.cached_tokens = _add(self.cached_tokens, reply.cached_tokens)
        self.reasoning_tokens = _add(self.reasoning_tokens, reply.reasoning_tokens)
        self.cost = _add(self.cost, reply.cost)
        if reply.input_tokens is not None:
            self.input_tokens = (self.input_tokens or 0) + reply.input_tokens
        if reply.output_tokens is not None:
            self.output_tokens = (self.output_tokens or 0) + reply.output_tokens

    def _apply_setback(self, data: object, at: datetime) -> None:
        match data:
            case ev.ModelAccepted():
                self.effects[data.effect].response_id = data.response_id
            case ev.ModelNotStarted(reason="expired") | ev.ToolNotStarted(reason="expired"):
                self._take_back(self.effects[data.effect])
            case ev.ModelTurnedAway():
                effect = self.effects[data.effect]
                self._take_back(effect)
                effect.refusal = data
                if data.remedy == "fallback":
                    effect.passed_over[self.model_index] = data.code == ModelBusy.code
                elif data.retry_in:
                    effect.refusals += 1
                    effect.passed_over.clear()
            case ev.ModelLost():
                effect = self.effects[data.effect]
                if effect.doubt and effect.doubt.cause != "worker_lost":
                    effect.passed_over[self.model_index] = True
                effect.clear()
                self.lost_requests += 1
            case ev.EffectUnknown():
                effect = self.effects[data.effect]
                effect.phase, effect.doubt = "unknown", data
            case ev.EffectNotDone():
                effect = self.effects[data.effect]
                effect.clear()
                effect.dismissed = True
                if data.source == "operator":
                    effect.tries = 0
            case ev.RunHeld():
                effect = self.effects[data.effect]
                effect.hold, effect.held_since = data, effect.held_since or at
            case ev.RunDiverged():
                self.diverged, self.diverged_since = data, self.diverged_since or at
            case ev.RunRealigned():
                self.diverged = self.diverged_since = None

    def _take_back(self, effect: Effect) -> None:
        """The latest attempt did nothing. An earlier one may still have."""
        if effect.earlier_doubt:
            effect.phase, effect.doubt = "unknown", effect.earlier_doubt
        else:
            effect.clear()
        effect.tries -= 1
        self.requests -= effect.call is None


def _add(total: _N | None, more: _N | None) -> _N | None:
    return None if total is None or more is None else total + more
