"""One request to a model, and the text that it streams."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from time import monotonic

from onceward.core.conversation.estimates import prompt_tokens
from onceward.core.conversation.history import BYTES_PER_TOKEN
from onceward.core.conversation.inference import (
    ContextOverflow,
    Model,
    ModelBusy,
    ModelRefused,
    ModelReply,
    ModelRequest,
)
from onceward.core.engine.events import Cooldown
from onceward.core.engine.outcomes import Aborted, NotStarted, Outcome, Replied, Unknown
from onceward.core.engine.progress import Effect
from onceward.core.engine.refusals import TurnedAway
from onceward.core.engine.results import describe_exception
from onceward.core.errors import Failure
from onceward.tasks.engine.attempts import Attempt
from onceward.tasks.engine.runtime import Runtime
from onceward.tasks.turns.model_choice import start_pacing
from onceward.tasks.turns.model_memory import memory_of


@dataclass(frozen=True, slots=True, kw_only=True)
class Alternatives:
    """What else the step could try, if this request is turned away."""

    remedy: Callable[[str], str | None] = lambda _: None
    """By the refusal's code, what could be left out of the request."""
    fallback: bool = False
    """Whether another model could be asked at once."""
    several: bool = False
    others_busy: bool = False
    """Whether another model, which is busy or cooling down, is worth waiting for."""


class ModelAttempt(Attempt):
    def __init__(
        self,
        runtime: Runtime,
        run_id: str,
        effect: Effect,
        model: Model,
        request: ModelRequest,
        *,
        recovery: str,
        alternatives: Alternatives,
        tool_set: str | None,
        on_news: Callable[[], None],
        aside: bool = False,
    ) -> None:
        assert request.timeout is not None
        super().__init__(effect, model.name, recovery, request.timeout)
        self._runtime = runtime
        self._run_id = run_id
        self._model = model
        self.request = request
        self._alternatives = alternatives
        self._tool_set = tool_set
        self._aside, self._is_silent = aside, aside or effect.is_summary
        self._on_news = on_news
        self._reply: Future[ModelReply] | None = None
        self._text: list[str] = []
        self._length = 0

    def on_text(self, delta: str) -> None:
        if self._is_silent:  # It is no answer to the user.
            return
        attempt_id = f"{self.effect}@{self.number}"
        self._text.append(delta)
        self._runtime.backend.broker.append_text(self._run_id, attempt_id, self._length, delta)
        self._length += len(delta)

    def on_response_id(self, response_id: str) -> None:
        if not self._is_silent:
            self.response_id = response_id
            self._on_news()

    def stop(self) -> None:
        super().stop()
        if self._reply and self._reply.cancel():
            text = "".join(self._text)
            written = len(text.encode()) // BYTES_PER_TOKEN
            self.finish(Aborted(text, prompt_tokens(self.request), written))

    def abandon(self) -> None:
        self.stop()

    def _launch(self) -> None:
        if self._tool_set:  # It was committed with the admission, if not before.
            memory_of(self._runtime).tool_sets.add(self._tool_set)
        if self.expired:
            self.finish(NotStarted())
            return
        try:
            self._reply = self._model.start(self.request, self)
        except Exception as error:
            self.finish(self._failed(error))
        else:
            self._reply.add_done_callback(self._on_done)

    def _on_done(self, reply: Future[ModelReply]) -> None:
        if not reply.cancelled():
            error = reply.exception()
            self.finish(self._failed(error) if error else Replied(reply.result(), self._aside))

    def _failed(self, error: BaseException) -> Outcome:
        if isinstance(error, ModelBusy) and not (error.may_have_run and self.recovery == "hold"):
            return self._busy(error)
        if isinstance(error, ModelRefused):
            return self._refused(error)
        return Unknown("exception", describe_exception(error))

    def _busy(self, error: ModelBusy) -> TurnedAway:
        patience, others = self._runtime.settings.provider_wait_seconds, self._alternatives
        cooldown = None
        # A server's error is about one request. Only a plain "come back later" speaks for all.
        if error.retry_after and error.retry_after <= patience and not error.may_have_run:
            cooldown = Cooldown(self._model.cooldown_key, error.retry_after)
            until, known = monotonic() + cooldown.seconds, self._runtime.cooldowns
            known[cooldown.key] = max(until, known.get(cooldown.key, until))
        pace = None
        if cooldown or (error.rate_limited and not error.retry_after):
            pace = start_pacing(self._runtime, self._model)
        return TurnedAway(
            Failure(error.code, error.message),
            busy=True,
            # Another model may be free sooner. The cool-down keeps this one spared.
            retry_after=None if others.several else error.retry_after,
            patience=patience,
            remedy="fallback" if others.fallback else None,
            cooldown=cooldown,
            pace=pace,
        )

    def _refused(self, error: ModelRefused) -> TurnedAway:
        others = self._alternatives
        tokens = error.window if isinstance(error, ContextOverflow) else None
        if tokens:
            memory_of(self._runtime).learn_context_window(self._model.cooldown_key, tokens)
        # No other model is asked for what a filter refused, or once this one has begun to reply.
        passes_on = error.code in (ModelRefused.code, ContextOverflow.code)
        fallback = "fallback" if passes_on and others.fallback else None
        return TurnedAway(
            Failure(error.code, error.message),
            busy=passes_on and others.others_busy,
            patience=self._runtime.settings.provider_wait_seconds,
            remedy=others.remedy(error.code) or fallback,
            context_tokens=tokens,
        )
