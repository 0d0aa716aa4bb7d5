"""Agents and the fleet: what a worker loads."""

import re
import sys
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from copy import copy
from dataclasses import KW_ONLY, dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import chain
from typing import Any, Literal, Self

from pydantic import PydanticUserError, TypeAdapter

from onceward.core.conversation.history import History
from onceward.core.conversation.inference import Model
from onceward.core.definitions.context import Context
from onceward.core.definitions.gates import Gate, distinct, gate_list
from onceward.core.definitions.names import AGENT_NAME, AGENT_NAME_RULE
from onceward.core.definitions.tools import Tool, ToolSource
from onceward.core.definitions.validators import runs_validators
from onceward.core.definitions.workflows import Workflow, by_name_and_version
from onceward.core.engine.events import Notification
from onceward.core.errors import ConfigurationError
from onceward.core.limits import Limits, positive_seconds

_DELEGATE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_Manager = AbstractContextManager[object] | AbstractAsyncContextManager[object]


class BuiltinSpec:
    """Declares a tool that Onceward itself carries out, such as a delegate."""

    name: str


@dataclass(frozen=True, eq=False, kw_only=True)
class DelegateSpec(BuiltinSpec):
    """An agent offered as a tool. `Agent.as_delegate` makes one."""

    agent: "Agent"
    name: str
    description: str
    limits: Limits | None
    tools: tuple[str, ...] | None
    deadline: float | None
    inherit_model: bool


Offered = Sequence[Tool[..., Any] | ToolSource | BuiltinSpec]
Tools = Offered | Callable[[Context], Offered | Awaitable[Offered]]


@dataclass(frozen=True, eq=False)
class Agent:
    """A model with instructions and tools."""

    name: str
    _: KW_ONLY
    model: object
    """A Pydantic AI model name or object, a `ScriptedModel`, or a function of `Context`."""
    instructions: str | Callable[[Context], str | Awaitable[str]] = ""
    tools: Tools = ()
    """A list, or a function of `Context` that gives one."""
    model_settings: Mapping[str, Any] = field(default_factory=dict, repr=False)
    output_type: Any = None
    limits: Limits | None = None
    history: History = field(default_factory=History)
    hold_for: float | timedelta | None = None
    """Abandon an unknown effect after this long. The default is to wait for a person."""
    model_recovery: Literal["retry", "hold"] = "retry"
    parallel_tools: bool = False
    planning: bool = False
    """Lets the agent propose a plan, for a person to approve."""
    supervises: Sequence["Agent"] = ()
    """Gives the agent tools to manage its session's tickets, and to start these agents on them."""
    fallback_models: Sequence[object] = ()
    """Names or objects, asked in order when `model` is busy, unreachable or refuses a request."""
    gates: Sequence[Gate] = ()
    """The `Rate`, `Concurrency` and `Budget` that each of its model requests must pass."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and AGENT_NAME.fullmatch(self.name)):
            raise ConfigurationError(f"An agent's name is {AGENT_NAME_RULE}, not {self.name!r}.")
        self._check_model_options()
        if not _is_function(self.tools) or isinstance(self.tools, Tool):
            self._check_tools()
        workers = tuple(self.supervises) if isinstance(self.supervises, Iterable) else (None,)
        if not all(isinstance(worker, Agent) for worker in workers):
            raise self._invalid("supervises takes a list of agents")
        object.__setattr__(self, "supervises", workers)
        try:
            object.__setattr__(self, "gates", gate_list(self.gates))
        except ValueError as error:
            raise self._invalid(str(error)) from None
        if self.model_recovery not in ("retry", "hold"):
            raise self._invalid(f"model_recovery is 'retry' or 'hold', not {self.model_recovery!r}")
        if not isinstance(self.limits, Limits | None):
            raise self._invalid("limits must be a Limits")
        if not isinstance(self.history, History):
            raise self._invalid("history must be a History")
        if self.hold_for is not None:
            positive_seconds("hold_for", self.hold_for)
        try:
            _ = self._output_schema
        except PydanticUserError as error:
            raise self._invalid(f"output_type has no JSON schema: {error.message}") from None

    def _check_tools(self) -> None:
        self._list("tools", "tools")
        for item in self._listed_tools:
            if not isinstance(item, Tool | ToolSource | BuiltinSpec):
                name = getattr(item, "__name__", item)
                raise self._invalid(f"{name!r} is not a tool. Decorate it with @tool")
        if repeated := _repeated(self._tool_names):
            raise self._invalid(f"two tools are named {repeated!r}. Rename one")

    def _with_tools(self, given: object, fleet_gates: Sequence[Gate] = ()) -> Self:
        """A copy that has what its `tools` function gave for one run."""
        own = copy(self)
        vars(own).update(tools=given)
        own._check_tools()
        try:
            distinct(chain(fleet_gates, own._all_gates))
        except ValueError as error:
            raise self._invalid(str(error)) from None
        return own

    @property
    def _listed_tools(self) -> Offered:
        """None are, if a function gives them."""
        return () if callable(self.tools) else self.tools

    @property
    def _all_gates(self) -> list[Gate]:
        holders = (self, *self._listed_tools)
        return [gate for holder in holders for gate in getattr(holder, "gates", ())]

    def _list(self, name: str, of: str) -> None:
        value = getattr(self, name)
        if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
            raise self._invalid(f"{name} takes a list of {of}, as in {name}=[...]")
        object.__setattr__(self, name, tuple(value))

    def _check_model_options(self) -> None:
        kinds = "a name such as 'anthropic:claude-sonnet-4-6', a Pydantic AI model, a ScriptedModel"
        if not (is_model(self.model) or _is_function(self.model)):
            given = _describe(self.model)
            raise self._invalid(f"model is {kinds} or a function that returns one, not {given}")
        self._list("fallback_models", "models")
        for model in self.fallback_models:
            if not is_model(model):
                raise self._invalid(f"a fallback model is one of: {kinds}. Not {_describe(model)}")
        if not (isinstance(self.instructions, str) or callable(self.instructions)):
            given = _describe(self.instructions)
            raise self._invalid(f"instructions is text or a function that returns it, not {given}")
        if not isinstance(self.model_settings, Mapping):
            raise self._invalid("model_settings takes a dict, such as {'max_tokens': 4096}")

    def as_delegate(
        self,
        *,
        name: str | None = None,
        description: str | None = None,
        limits: Limits | None = None,
        tools: Iterable[str | Tool[..., Any]] | None = None,
        deadline: float | timedelta | None = None,
        inherit_model: bool = False,
    ) -> DelegateSpec:
        """A tool that hands a `task` to this agent, as a child run, and returns its answer.

        Args:
            name: The tool's name, if not the agent's.
            description: What the parent's model is told about the tool.
            limits: The child's limits. They come before the agent's own.
            tools: Grant the child only these of its agent's tools.
            deadline: How long the child may take by the clock, queueing and waits included.
                The default is its limit of seconds.
            inherit_model: Use the parent's model and thinking level in place of the agent's.
        """
        name = self.name if name is None else name
        if not (isinstance(name, str) and _DELEGATE_NAME.fullmatch(name)):
            raise self._invalid(
                f"{name!r} cannot name a tool. Give as_delegate a name= of 1 to 64 letters, "
                "digits, '_' or '-'"
            )
        if not isinstance(limits, Limits | None):
            raise self._invalid("a delegate's limits must be a Limits")
        if not isinstance(description, str | None):
            raise self._invalid("a delegate's description must be text")
        if isinstance(tools, str) or not isinstance(tools, Iterable | None):
            raise self._invalid("a delegate's tools must be a list of tools or their names")
        granted = None if tools is None else tuple(str(getattr(it, "name", it)) for it in tools)
        if missing := self._lacks(granted or ()):
            raise self._invalid(f"it has no tool named {missing[0]!r} to grant")
        return DelegateSpec(
            agent=self,
            name=name,
            description=description
            or f"Hand a task to the agent {self.name!r}, and get its answer.",
            limits=limits,
            tools=granted,
            deadline=None if deadline is None else positive_seconds("deadline", deadline),
            inherit_model=inherit_model,
        )

    @property
    def _tool_names(self) -> list[str]:
        return [item.name for item in self._listed_tools if not isinstance(item, ToolSource)]

    def _lacks(self, tools: Iterable[str]) -> list[str]:
        """Those of these tools that it certainly lacks. A server's are known only to workers."""
        own = self._tool_names
        is_all = not callable(self.tools) and len(own) == len(self.tools)
        return [name for name in tools if name not in own] if is_all else []

    @cached_property
    def _output(self) -> TypeAdapter[Any] | None:
        return None if self.output_type in (None, str) else TypeAdapter(self.output_type)

    @cached_property
    def _output_has_validators(self) -> bool:
        return self._output is not None and runs_validators(self._output.core_schema)

    @cached_property
    def _output_schema(self) -> dict[str, Any] | None:
        return None if self._output is None else self._output.json_schema()

    def _invalid(self, problem: str) -> ConfigurationError:
        return ConfigurationError(f"Agent {self.name!r}: {problem}.")


class Fleet:
    """The agents that a worker serves, with their delegates and workers, and the hooks."""

    def __init__(
        self,
        agents: Iterable[Agent] = (),
        *,
        on_start: Callable[[], object] | None = None,
        around_tool: Callable[[Context], _Manager | Awaitable[_Manager]] | None = None,
        on_event: Callable[[Notification], object] | None = None,
        script_tools: Iterable[Tool[..., Any]] = (),
        workflows: Iterable[Workflow] = (),
    ) -> None:
        """Each hook may be sync or async.

        Args:
            on_start: Called once in each worker process, before it takes work.
            around_tool: Gives a context manager that is entered around each tool and reconciler.
            on_event: Called at least once for each hold, wait and ending.
            script_tools: The tools that scripts may call. With none, the fleet runs no scripts.
            workflows: Functions decorated with `@workflow`. One name may have several versions.
        """
        listed = list(agents) if isinstance(agents, Iterable) else None
        if listed is None or not all(isinstance(agent, Agent) for agent in listed):
            raise ConfigurationError("A Fleet takes a list of agents: Fleet([agent, ...]).")
        served = _with_their_children(listed)
        if repeated := _repeated(agent.name for agent in served):
            raise ConfigurationError(f"Two agents are named {repeated!r}. Rename one.")
        self.agents: Mapping[str, Agent] = {agent.name: agent for agent in served}
        self.workflows = by_name_and_version(workflows, taken=self.agents)
        offered = list(script_tools)
        if not all(isinstance(item, Tool) for item in offered):
            raise ConfigurationError("script_tools takes tools. Decorate each with @tool.")
        if repeated := _repeated(item.name for item in offered):
            raise ConfigurationError(f"Two script tools are named {repeated!r}. Rename one.")
        self.script_tools: Mapping[str, Tool[..., Any]] = {item.name: item for item in offered}
        self._gates = _distinct_gates(served, offered)
        hooks = {"on_start": on_start, "around_tool": around_tool, "on_event": on_event}
        for name, hook in hooks.items():
            if hook is not None and not callable(hook):
                raise ConfigurationError(f"{name} must be a function, not {hook!r}.")
        self.on_start = on_start
        self.around_tool = around_tool
        self.on_event = on_event


def _distinct_gates(agents: Sequence[Agent], tools: Sequence[Tool[..., Any]]) -> tuple[Gate, ...]:
    try:
        return distinct(chain(*(it._all_gates for it in agents), *(it.gates for it in tools)))
    except ValueError as error:
        raise ConfigurationError(f"In this fleet, {error}.") from None


def is_model(value: object) -> bool:
    """Pydantic AI is not imported for this: whoever has one of its models has done so."""
    if isinstance(value, str):
        return bool(value.strip())
    theirs = sys.modules.get("pydantic_ai.models")
    return isinstance(value, Model) or (theirs is not None and isinstance(value, theirs.Model))


def _is_function(value: object) -> bool:
    return callable(value) and not isinstance(value, type)


def _describe(value: object) -> str:
    """An SDK's client may show its key in its `repr`."""
    if isinstance(value, type):
        return f"the class {value.__name__} itself"
    plain = isinstance(value, str | int | float | None)
    return repr(value) if plain else f"an object of type {type(value).__name__}"


def _with_their_children(listed: list[Agent]) -> list[Agent]:
    served, seen = list(listed), set(listed)
    for agent in served:  # It grows as children are found.
        delegates = (item.agent for item in agent._listed_tools if isinstance(item, DelegateSpec))
        for child in (*delegates, *agent.supervises):
            if child not in seen:
                seen.add(child)
                served.append(child)
    return served


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)
