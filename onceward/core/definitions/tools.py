"""Tools: functions that a model may call, each with a policy for when its outcome is unknown."""

import functools
import logging
import math
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any, Generic, Literal, ParamSpec, TypeVar, get_args, overload

from onceward.core.conversation.inference import ToolSchema
from onceward.core.definitions.bindings import Binding, bind
from onceward.core.definitions.context import Context
from onceward.core.definitions.gates import Gate, call_gate_list
from onceward.core.definitions.signatures import Arguments, SignatureArguments
from onceward.core.definitions.wrappers import is_cached, layers, uncached
from onceward.core.errors import ConfigurationError

log = logging.getLogger("onceward.tools")

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

Recovery = Literal["read_only", "idempotent", "reconcile"]
Approval = bool | Callable[..., bool | Awaitable[bool]]
Duration = float | timedelta
Failures = type[BaseException] | Sequence[type[BaseException]]

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # what every provider accepts
LONGEST_SECONDS = timedelta(days=3650).total_seconds()

inside_workflow: ContextVar[str] = ContextVar("onceward_inside_workflow", default="")
"""Names the workflow or step that is running, if one is."""


@dataclass(frozen=True, slots=True)
class Done:
    """A reconciler's finding that the effect happened, with the result to record."""

    result: Any = None


@dataclass(frozen=True, slots=True)
class NotDone:
    """A reconciler's finding that the effect did not happen."""


class Tool(Generic[P, R]):
    """A function that a model may call. Make one with `@tool`; it stays callable as it was."""

    gates: Sequence[Gate] = ()
    _opaque_of_failure: dict[str, Any] | None = None
    """Of a tool that is made for one call: what to record if that fails."""

    def __init__(
        self,
        binding: Binding,
        arguments: Arguments,
        *,
        name: str,
        description: str,
        recovery: Recovery,
        approval: Approval,
        timeout: Duration,
        approval_expires: Duration | None = None,
        fails_with: Failures = (),
        gates: Sequence[Gate] = (),
        argument_names: Sequence[str] = (),
        scope: Mapping[str, Any] | None = None,
    ) -> None:
        functools.update_wrapper(self, binding.function, updated=())
        self.name = name
        self.recovery = recovery
        self.is_async = binding.style == "async"
        self.style = binding.style
        self.has_validators = arguments.has_validators
        self.schema = ToolSchema(name, description, arguments.schema)
        self._function = binding.function
        # A cache may answer a question. It may not stand in for an effect, nor hold a coroutine.
        may_cache = recovery == "read_only" and binding.style == "sync" and not binding.contexts
        self._binding = binding if may_cache else _run_each_time(binding, f"Tool {name!r}")
        self._arguments = arguments
        self._argument_names = argument_names
        self._reconciler: Binding | None = None
        with _defining(name):
            if not isinstance(name, str) or not _NAME.fullmatch(name):
                raise ValueError("a name is 1 to 64 letters, digits, _ or -; give one with name=")
            if not isinstance(description, str):
                raise ValueError(f"description must be text, not {description!r}")
            if recovery not in get_args(Recovery):
                raise ValueError(f"recovery must be one of {get_args(Recovery)}, not {recovery!r}")
            self.timeout = _seconds("timeout", timeout)
            self.fails_with = _exception_types(fails_with)
            self.gates = call_gate_list(gates)
            self.approval = _approval(name, approval, scope or {}, argument_names)
            self.approval_expires: float | None = None
            if approval_expires is not None:
                if approval is False:
                    raise ValueError("approval_expires means nothing without approval=")
                self.approval_expires = _seconds("approval_expires", approval_expires)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if where := inside_workflow.get():
            raise ConfigurationError(
                f"Tool {self.name!r} was called as a plain function in {where}, where a replay "
                f"would repeat it. Use flow.call({self.name}, ...) in the workflow's body."
            )
        result: R = self._function(*args, **kwargs)
        return result

    def __repr__(self) -> str:
        return f"<Tool {self.name} recovery={self.recovery}>"

    def reconciler(self, function: F) -> F:
        """Register the function that finds out whether an interrupted call happened.

        It takes any of the tool's arguments, and a `Context` if it likes, and returns
        `Done(result)`, `NotDone()`, or None if it cannot tell.
        """
        with _defining(self.name, "its reconciler: "):
            if self._reconciler is not None:
                raise ValueError("there is one already")
            binding = bind(function, sys._getframe(1).f_locals, self._argument_names)
            self._reconciler = _run_each_time(binding, f"The reconciler of tool {self.name!r}")
        return function

    @property
    def has_reconciler(self) -> bool:
        return self._reconciler is not None

    @property
    def reconciler_is_async(self) -> bool:
        return self._reconciler is not None and self._reconciler.style == "async"

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        """The arguments as the function takes them, or a `ToolError` for the model to read."""
        return self._arguments.validate(arguments)

    def invoke(self, ctx: Context, validated: Mapping[str, Any]) -> Any:
        """Whatever the function returns, which may have yet to be awaited."""
        return self._binding.call(ctx, validated)

    def look_up(self, ctx: Context, validated: Mapping[str, Any]) -> Any:
        """Whatever the reconciler returns, which may have yet to be awaited."""
        return None if self._reconciler is None else self._reconciler.call(ctx, validated)

    def needs_approval(self, ctx: Context, validated: Mapping[str, Any]) -> Any:
        """Whether a person must approve this call: whatever the predicate returns, if any."""
        approval = self.approval
        return approval if isinstance(approval, bool) else approval.call(ctx, validated)


class ToolSource(ABC):
    """Tools that are known only once a server has been asked."""

    label = "a server"
    """Names it in messages, so it holds no credentials."""

    @abstractmethod
    def tools(self) -> Sequence[Tool[..., Any]]:
        """The tools. The first call may block or raise; the source remembers its answer."""

    def _tools_unless(self, give_up: Callable[[], bool]) -> Sequence[Tool[..., Any]]:
        """As `tools`, for a worker's thread: it raises rather than wait on once `give_up()`."""
        return self.tools()

    @abstractmethod
    def close(self) -> None:
        """Let go of connections and child processes."""


@overload
def tool(function: Callable[P, R], /) -> Tool[P, R]: ...
@overload
def tool(
    *,
    recovery: Recovery = "reconcile",
    approval: Approval = False,
    approval_expires: Duration | None = None,
    timeout: Duration = 120,
    fails_with: Failures = (),
    gates: Sequence[Gate] = (),
    name: str | None = None,
    description: str | None = None,
) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    recovery: Recovery = "reconcile",
    approval: Approval = False,
    approval_expires: Duration | None = None,
    timeout: Duration = 120,
    fails_with: Failures = (),
    gates: Sequence[Gate] = (),
    name: str | None = None,
    description: str | None = None,
) -> Any:
    """Make a function, sync or async, a tool. Its signature and docstring give the schema.

    Args:
        recovery: What may be done when a call's outcome is unknown. `read_only` runs it again,
            `idempotent` sends it again under the same `effect_key`, and `reconcile` asks its
            reconciler or holds the run.
        approval: Whether a person approves each call first, or a predicate that says so. It takes
            any of the tool's arguments, and a `Context` if it likes.
        approval_expires: How long an approval may stay unanswered, in seconds or as a timedelta.
        timeout: How long a call may take before its outcome counts as unknown.
        fails_with: Exception types that, like `ToolError`, mean that the call did nothing.
        gates: The `Rate`, `Concurrency` and `Budget` that each call must pass.
        name: The name that the model sees, if not the function's.
        description: The description that the model sees, if not the docstring.
    """
    scope = sys._getframe(1).f_locals

    def define(function: Callable[P, R]) -> Tool[P, R]:
        called = name_of(function) if name is None else name
        with _defining(called):
            if isinstance(function, Tool):
                raise ValueError("it is a tool already; apply @tool once")
            binding = bind(function, scope)
            arguments = SignatureArguments(binding, scope)
        return Tool(
            binding,
            arguments,
            name=called,
            description=arguments.description if description is None else description,
            recovery=recovery,
            approval=approval,
            approval_expires=approval_expires,
            timeout=timeout,
            fails_with=fails_with,
            gates=gates,
            argument_names=arguments.names,
            scope=scope,
        )

    return define if function is None else define(function)


def name_of(function: object) -> str:
    """Never its `repr`, which for a partial shows what was fixed."""
    names = (getattr(each, "__name__", None) for each in layers(function))
    return next(filter(None, names), f"<{type(function).__name__} object>")


def _run_each_time(binding: Binding, label: str) -> Binding:
    if not is_cached(binding.function):
        return binding
    log.warning(
        "%s is run at every call, whatever its cache holds. Only a sync, read_only tool "
        "with no Context may answer from one.",
        label,
    )
    return replace(binding, function=uncached(binding.function))


@contextmanager
def _defining(name: str, part: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ConfigurationError(f"Tool {name!r}: {part}{error}.") from None


def _seconds(option: str, duration: object) -> float:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        seconds = math.nan
    if not 0 < seconds <= LONGEST_SECONDS:
        raise ValueError(
            f"{option} must be seconds or a timedelta, above zero and at most ten years, "
            f"not {duration!r}"
        )
    return float(seconds)


def _exception_types(given: Failures) -> tuple[type[BaseException], ...]:
    types = tuple(given) if isinstance(given, Sequence) else (given,)
    if not all(isinstance(each, type) and issubclass(each, BaseException) for each in types):
        raise ValueError(f"fails_with takes exception classes, not {given!r}")
    return types


def _approval(
    name: str, given: Approval, scope: Mapping[str, Any], offered: Sequence[str]
) -> bool | Binding:
    if isinstance(given, bool):
        return given
    if not callable(given):
        raise ValueError(f"approval must be True, False or a function, not {given!r}")
    try:
        return _run_each_time(bind(given, scope, offered), f"The predicate of tool {name!r}")
    except ValueError as error:
        raise ValueError(f"its approval predicate: {error}") from None
