"""Calling application code that a run must wait for, and that is no effect.

That is a reconciler, a predicate, a validator, or an `instructions` or `model` function.
"""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from math import inf
from typing import Any, TypeVar

from onceward.core import clock
from onceward.core.definitions.agents import Agent
from onceward.core.definitions.context import Context
from onceward.core.engine.results import describe_exception
from onceward.core.errors import (
    ConfigurationError,
    Failure,
    NotMigrated,
    OncewardError,
    Unavailable,
)
from onceward.core.limits import DEFAULT_LIMITS, Limits, layered
from onceward.models.engine.commits import Stale
from onceward.tasks.engine.application.call import Call
from onceward.tasks.engine.application.caller import note_failure, note_timeout
from onceward.tasks.engine.execution import Execution

T = TypeVar("T")

_DRAIN_SECONDS = 2.0
"""How long such code may go on once the worker drains. Another worker calls it again."""
_WATCH_SECONDS = 0.1


class HookRaised(Exception):
    """Set apart from `error`, so that the application's errors are never taken for ours."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


class HookTimedOut(OncewardError):
    code = "hook_timeout"

    @property
    def failure(self) -> Failure:
        return Failure(self.code, self.message)


class HandingBack(Exception):
    """This worker cannot go on with the run now. It is offered again after `seconds`."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds


def hook_seconds(execution: Execution, most: float, limits: Limits | None = None) -> float:
    """A hook's time counts as the run's. `limits` are the agent's, until they are frozen."""
    run = execution.draft.run
    limits = run.config.limits if run.config else layered(run.spec.limits, limits, DEFAULT_LIMITS)
    seconds = min(most, execution.runtime.settings.hook_seconds)
    # A run that is out of time fails by its limit at its next admission, not by an innocent hook.
    left = seconds if limits.seconds is None else max(limits.seconds - run.active_seconds, 1)
    return min(seconds, left)


def evaluate(
    execution: Execution, agent: Agent, what: str, function: Callable[[Context], Any]
) -> Any:
    """What an agent's `instructions` or `model` function gives. An `OncewardError` if nothing."""
    label = f"{what} function of agent {agent.name!r}"
    seconds = hook_seconds(execution, inf, agent.limits)
    context = execution.context(what, seconds)
    try:
        return call_hook(execution, label, seconds, lambda: function(context))
    except HookRaised as raised:
        keep_traceback(execution, label, raised.error)
        raise ConfigurationError(
            f"The {label} raised {describe_exception(raised.error)}."
        ) from None


def call_hook(execution: Execution, label: str, seconds: float, function: Callable[[], Any]) -> Any:
    """The function's value. Raises `HookRaised` or `HookTimedOut`."""
    patience = execution.runtime.settings.hook_seconds
    return await_call(execution, label, seconds, lambda call: call.evaluate(function, patience))


def await_call(
    execution: Execution,
    label: str,
    seconds: float,
    work: Callable[[Call[T]], T],
    *,
    effect: str = "",
    attempt: int = 0,
    charged: bool = True,
) -> T:
    """Meanwhile the run's attempts are settled, and a Stop or a drain is heeded.

    Code that ran out of time while the whole process stood still is given a second go.
    """
    began = clock.now()
    once = partial(_await_once, execution, label, seconds, work, effect, attempt, charged)
    try:
        return once()
    except HookTimedOut:
        if not execution.runtime.pauses.since(began):
            raise
    return once()


def _await_once(
    execution: Execution,
    label: str,
    seconds: float,
    work: Callable[[Call[T]], T],
    effect: str,
    attempt: int,
    charged: bool,
) -> T:
    runtime, leave_by = execution.runtime, None
    commit(execution)  # If the code kills this worker, that counts as a takeover.
    call = runtime.caller.start(label, seconds, work, lambda _: execution.ring())
    try:
        while not call.done:
            if leave_by is None and runtime.draining.is_set():
                leave_by = clock.now() + _DRAIN_SECONDS
            call.watch_loop()
            if (left := call.seconds_left) <= 0:
                execution.note(note_timeout(call, effect, attempt))
                raise _timed_out(call)
            if leave_by is not None and (left := min(left, leave_by - clock.now())) <= 0:
                raise HandingBack
            with execution.charging() if charged else nullcontext():
                execution.wait(min(left, _WATCH_SECONDS))
            execution.collect()
            commit(execution)
    finally:
        if not call.done:
            runtime.caller.abandon(call)
    if (error := call.error) is not None:
        if call.abandoned:
            raise _timed_out(call)
        raise HookRaised(error)
    return call.value


def keep_traceback(execution: Execution, label: str, error: BaseException) -> None:
    execution.note(note_failure(label, error))


def _timed_out(call: Call[Any]) -> HookTimedOut:
    return HookTimedOut(
        f"The {call.label} gave no answer in {call.seconds:.3g} s. `onceward show` says where it "
        "was. ONCEWARD_HOOK_SECONDS, Limits(seconds=...) and a tool's timeout each bound it."
    )


def commit(execution: Execution) -> None:
    """An outage must not reach callers that take an `OncewardError` for the run's own failure."""
    try:
        execution.commit()
    except (Unavailable, NotMigrated):
        raise Stale from None
