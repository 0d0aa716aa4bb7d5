"""What a framework's adapter and the worker that runs it ask of each other."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from onceward.core.conversation.inference import Listener, ModelReply, ModelRequest, ToolSchema
from onceward.core.conversation.messages import Message
from onceward.core.definitions.pending import Pending
from onceward.core.engine.events import AssistantMessage

Send = Callable[[ModelRequest, Listener], Awaitable[ModelReply]]
"""Makes one model request. Of the `ModelRequest`, only the timeout and the cache key count."""
PASSED_OVER = "error"
"""The finish reason of a refusal that is left to the framework's own fallback."""
UNSUPPORTED = "unsupported_by_adoption"
"""The code of a `ToolError` that fails the run."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    model: str
    send: Send
    cooldown_key: str | None = None
    branch: str = ""
    """Set for an inner agent's, which is no part of the session's conversation."""
    falls_back: bool = False

    @property
    def aside(self) -> bool:
        return bool(self.branch)


@dataclass(frozen=True, slots=True)
class Answer:
    """A call's result."""

    text: str
    """What a model reads."""
    native: Any = None
    """Plain JSON from which the framework rebuilds its own value, if the text will not do."""
    error: str | None = None
    """A code, if the call is known to have failed."""
    needs_native: bool = False
    """Whether the run cannot go on with the text alone, or with the receipt of a large one."""
    pending: Pending | None = None
    """What the tool returned, if its result is yet to come."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Invocation:
    """A call of one of the framework's tools."""

    name: str
    arguments: dict[str, Any] | str
    run: Callable[[bool], Awaitable[Answer]]
    """Makes the call, and is told whether a person approved it. Only `ToolError` is a failure."""
    call_id: str = ""
    """Empty if the call is no part of the session's conversation."""
    named: Mapping[str, Any] = field(default_factory=dict)
    """What a reconciler or predicate may ask for, defaults included."""
    validated: Callable[[], Mapping[str, Any]] = dict
    """Those of them that the tool would be given in another form. It may raise."""
    as_run: dict[str, Any] | None = None
    """The arguments as a hook has left them. A person must approve these, not the model's."""
    schema: Callable[[], dict[str, Any]] = dict
    edited: Callable[[dict[str, Any]], "Invocation"] | None = None
    """The same call with the arguments that a person gave it, if it can take others."""
    inner_id: str = ""
    """The id of a call that an inner agent's model made."""
    alias: str = ""
    """Another name under which its policy may be given."""
    approval: bool | Callable[[], Any] = False
    timeout: float | None = None
    is_gate: bool = False
    """It has no effect, and is there only to be approved."""


class Host(ABC):
    """One pass of a turn. Everything here is the same at a replay."""

    deps: Any
    session: str
    messages: Sequence[Message]
    """The session's history, then this turn's message."""
    request_for_files: ModelRequest
    """Only its `read_file` is of use."""
    untold: Collection[str]
    """The ids of the model's calls for which the host must be `told` what the model reads."""
    notices: Mapping[str, str]
    """By the id of a call that a person changed, what the model must read before its result."""

    @abstractmethod
    async def request(self, request: Request) -> AssistantMessage: ...

    @abstractmethod
    async def call(self, invocation: Invocation) -> Answer: ...

    @abstractmethod
    async def step(self, name: str, work: Callable[[], Awaitable[Any]], **identity: Any) -> Any:
        """Record plain JSON from work that may safely run again."""

    @abstractmethod
    def asked(self, call_id: str) -> tuple[str, dict[str, Any] | str] | None:
        """The name and arguments of this call, as the model gave them."""

    @abstractmethod
    def told(self, call_id: str, text: str, *, is_error: bool = False) -> None:
        """What the model reads: a result after the hooks, or the framework's own answer."""

    @abstractmethod
    def own_tools(self) -> Sequence[ToolSchema]:
        """Onceward's tools that the model should be offered now."""

    @abstractmethod
    async def call_own(
        self, name: str, arguments: dict[str, Any] | str, call_id: str
    ) -> Answer: ...

    @abstractmethod
    def check_policies(self, found: Collection[str], *, complete: bool) -> None:
        """Raise if a policy names none of the tools that have been found at run time."""


class Framework(ABC):
    """One agent, as its framework runs it. Making one refuses what would bypass admission."""

    need: str
    name: str | None
    model: str
    context_window: int | None = None
    output_type: Any = None
    tools: Mapping[str, Sequence[str]]
    """The names of each tool's arguments, for the tools that are known before a run."""
    finds_tools: bool = False
    """Whether a run may find others, as on an MCP server."""
    screens_results: bool = False
    """Whether it has hooks that may change a result before the model reads it."""

    def load(self) -> None:  # noqa: B027
        """Import what its first run would. That would block the loop that all async code shares."""

    def check_own_tools(self, names: list[str]) -> None:  # noqa: B027
        """Raise if the agent could not call these tools of Onceward's."""

    @abstractmethod
    async def run(self, host: Host) -> Any:
        """The agent's output."""
