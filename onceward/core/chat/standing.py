"""How a run stands, in words for the person in the chat. They name no host, key or worker."""

from dataclasses import dataclass
from typing import Literal

from onceward.core.api.views import Run
from onceward.core.engine.events import TurnEnd

State = Literal["running", "waiting", "held", "completed", "stopped", "failed"]

_WAITS = {
    "approval": "Waiting for approval.",
    "question": "Waiting for an answer.",
    "person": "Waiting for a person to decide.",
    "job": "Waiting for a job to finish.",
    "backoff": "A service is busy. It will be tried again shortly.",
    "gate": "Waiting in line.",
    "stopping": "Stopping, once what is under way has finished.",
    "earlier": "Waiting for the answer to an earlier message.",
    "worker": "The assistant is not available just now. Your message is kept.",
}
_TOO_MUCH = "That is more than the assistant can take in. Try a shorter message, or a new chat."
_FAILURES = {
    "provider_unavailable": "The assistant cannot be reached. Try again in a while.",
    "provider_content_filter": "The assistant cannot answer that.",
    "provider_context_budget_exhausted": _TOO_MUCH,
    "budget_exhausted": "The limit on usage has been reached.",
    "step_limit": "The assistant gave up, as this took too many steps.",
}


@dataclass(frozen=True, slots=True)
class Standing:
    state: State
    reason: str | None = None
    """The kind of wait or hold, or the code of the error."""
    message: str = ""
    lasting: bool = False
    """Whether it takes a person to end it."""


RUNNING = Standing("running")


def of_ending(end: TurnEnd) -> Standing:
    if end.outcome == "completed":
        return Standing("completed")
    if end.error is None:
        return Standing("stopped", message="Stopped.")
    words = _FAILURES.get(end.error.code, "Something went wrong, and the answer is not finished.")
    return Standing("failed", end.error.code, words)


def of_unfinished(run: Run, *, served: bool, ahead: Run | None) -> Standing:
    """`ahead` is the run whose turn it is in the session, if that is another."""
    if run.held:
        words = "We are checking whether that went through. It will not be done twice."
        return Standing("held", run.held[0].reason, words, run.needs_person)
    if run.needs_person:
        return _waiting(next((it.kind for it in run.waits if it.answers), "person"), lasting=True)
    if run.stop_requested_at and served:
        return _waiting("stopping")
    if not served:
        return _waiting("worker")
    if ahead:
        return _waiting("earlier", lasting=ahead.needs_person)
    return _waiting(run.waits[0].kind) if run.waits and run.status != "running" else RUNNING


def _waiting(kind: str, *, lasting: bool = False) -> Standing:
    return Standing("waiting", kind, _WAITS.get(kind, "Waiting for other work to finish."), lasting)
