"""One request to a model, and the text that it streams."""

from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic

from onceward.core.errors import Failure
from onceward.core.inference import Model, ModelBusy, ModelRefused, ModelReply, ModelRequest
from onceward.core.limits import PROVIDER_WAIT_SECONDS
from onceward.core.outcomes import Aborted, NotStarted, Outcome, Replied, TurnedAway, Unknown
from onceward.core.progress import Effect
from onceward.core.results import describe_exception
from onceward.tasks.attempts import Attempt
from onceward.tasks.runtime import Runtime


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
        timeout: float,
        on_news: Callable[[], None],
    ) -> None:
        super().__init__(effect, model.name, recovery, timeout)
        self._runtime = runtime
        self._run_id = run_id
        self._model = model
        self._request = request
        self._on_news = on_news
        self._reply: Future[ModelReply] | None = None
        self._text: list[str] = []
        self._length = 0

    def on_text(self, delta: str) -> None:
        attempt_id = f"{self.effect}@{self.number}"
        self._text.append(delta)
        self._runtime.backend.broker.append_text(self._run_id, attempt_id, self._length, delta)
        self._length += len(delta)

    def on_response_id(self, response_id: str) -> None:
        self.response_id = response_id
        self._on_news()

    def stop(self) -> None:
        super().stop()
        if self._reply and self._reply.cancel():
            self.finish(Aborted("".join(self._text)))

    def abandon(self) -> None:
        self.stop()

    def _launch(self) -> None:
        if self.expired:
            self.finish(NotStarted())
            return
        try:
            self._reply = self._model.start(self._request, self)
        except Exception as error:
            self.finish(self._failed(error))
        else:
            self._reply.add_done_callback(self._on_done)

    def _on_done(self, reply: Future[ModelReply]) -> None:
        if not reply.cancelled():
            error = reply.exception()
            self.finish(self._failed(error) if error else Replied(reply.result()))

    def _failed(self, error: BaseException) -> Outcome:
        if isinstance(error, ModelBusy):
            if error.retry_after and error.retry_after <= PROVIDER_WAIT_SECONDS:
                self._runtime.cooldowns[self.name] = monotonic() + error.retry_after
            return TurnedAway(Failure(error.code, error.message), True, error.retry_after)
        if isinstance(error, ModelRefused):
            return TurnedAway(Failure(error.code, error.message))
        return Unknown("exception", describe_exception(error))
