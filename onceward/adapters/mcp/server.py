"""Tools from an MCP server, admitted like any others. The SDK is imported on first use."""

import asyncio
import atexit
import hashlib
import os
import re
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, wait
from importlib.util import find_spec
from itertools import chain
from math import inf
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, get_args
from urllib.parse import urlsplit
from weakref import WeakSet

from onceward.adapters.event_loop import Loop
from onceward.core import clock
from onceward.core.definitions.bindings import Binding, ContextParameter
from onceward.core.definitions.context import Context
from onceward.core.definitions.gates import Gate, call_gate_list
from onceward.core.definitions.tools import Approval, Duration, Recovery, Tool, ToolSource
from onceward.core.errors import ConfigurationError, ToolError, Unavailable

if TYPE_CHECKING:
    import mcp_types

    from onceward.adapters.mcp.connection import Connection, Transport

_loop = Loop("onceward-mcp")
_connected: WeakSet["MCPServer"] = WeakSet()

_PATIENCE_SECONDS = 5.0
"""Once a server has taken this long to list its tools, only one turn goes on waiting for it."""
_GLANCE_SECONDS = 0.1


class Options(TypedDict, total=False):
    """Tools are named as the server names them, without the prefix."""

    prefix: str
    only: Collection[str]
    recovery: Mapping[str, Recovery]
    trust_hints: bool
    trust_errors: bool | Collection[str]
    approval: bool | Collection[str] | Mapping[str, Approval]
    timeout: Duration
    gates: Sequence[Gate] | Mapping[str, Sequence[Gate]]


class MCPServer(ToolSource):
    """List one in `Agent(tools=[...])`. Make it with `stdio` or `http`; it connects when needed."""

    def __init__(
        self, name: str, transport: Callable[[ModuleType], "Transport"], options: Options
    ) -> None:
        self._label = f"The MCP server {name!r}"
        self.label = f"the MCP server {name!r}"
        if find_spec("mcp") is None:
            raise ConfigurationError("MCPServer needs the extra: pip install 'onceward[mcp]'.")
        if problem := _problem_in(options):
            raise ConfigurationError(f"{self._label}: {problem}.")
        try:
            given = options.get("gates", ())
            self._gates = (
                {name: call_gate_list(each) for name, each in given.items()}
                if isinstance(given, Mapping)
                else call_gate_list(given)
            )
        except ValueError as error:
            raise ConfigurationError(f"{self._label}: {error}.") from None
        self._transport = transport
        self._options = options
        self._tools: tuple[Tool[..., Any], ...] | None = None
        self._connections: dict[int, Connection] = {}  # by process: a forked child needs its own
        self._listings: dict[int, tuple[Future[list[mcp_types.Tool]], float]] = {}
        self._lock = threading.Lock()

    @classmethod
    def stdio(
        cls,
        command: str | os.PathLike[str],
        *args: str | os.PathLike[str],
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        **options: Unpack[Options],
    ) -> Self:
        """A server that each worker starts as a child. It gets `env`, not the worker's secrets."""
        program, arguments = os.fspath(command), [os.fspath(each) for each in args]
        folder = None if cwd is None else os.fspath(cwd)
        return cls(
            Path(program).name,
            lambda sdk: sdk.stdio(program, arguments, dict(env or {}), folder),
            options,
        )

    @classmethod
    def http(
        cls, url: str, headers: Mapping[str, str] | None = None, **options: Unpack[Options]
    ) -> Self:
        """A server that speaks Streamable HTTP."""
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ConfigurationError("MCPServer.http needs a URL that starts http:// or https://.")
        # The name is the host alone: the rest of a URL may hold a token.
        return cls(parts.hostname, lambda sdk: sdk.http(url, headers or {}), options)

    @property
    def gates(self) -> Sequence[Gate]:
        """Those of all its tools."""
        gates = self._gates
        return [*chain(*gates.values())] if isinstance(gates, dict) else gates

    def tools(self) -> Sequence[Tool[..., Any]]:
        return self._list(lambda: False, inf) if self._tools is None else self._tools

    def _tools_unless(self, give_up: Callable[[], bool]) -> Sequence[Tool[..., Any]]:
        return self._list(give_up, _PATIENCE_SECONDS) if self._tools is None else self._tools

    def close(self) -> None:
        if connection := self._connections.get(os.getpid()):
            _loop.submit(connection.close()).result()

    def _list(self, give_up: Callable[[], bool], patience: float) -> Sequence[Tool[..., Any]]:
        """Callers share one listing. Its starter sees it out, and the rest have `patience`."""
        connection = self._connection()
        with self._lock:
            listing, since = self._listings.get(os.getpid(), (None, inf))
            if listing is None or (listing.done() and listing.exception()):
                listing = _loop.submit(connection.list_tools())
                # While it keeps failing, patience is not renewed.
                self._listings[os.getpid()] = listing, min(since, clock.now())
                patience = inf
        while not wait([listing], _GLANCE_SECONDS).done:
            if give_up() or clock.now() > since + patience:
                message = f"{self._label} has not listed its tools yet."
                raise Unavailable(message, code="mcp_unavailable")
        try:
            listed = listing.result()
        except ToolError as error:
            raise Unavailable(str(error), code="mcp_unavailable") from None
        with self._lock:
            if self._tools is None:
                self._tools = self._define_all(listed)
            return self._tools

    def _connection(self) -> "Connection":
        from onceward.adapters.mcp import connection as mcp_connection

        with self._lock:
            if os.getpid() not in self._connections:
                self._connections[os.getpid()] = mcp_connection.Connection(
                    lambda: self._transport(mcp_connection), self._label
                )
                _connected.add(self)
            return self._connections[os.getpid()]

    def _define_all(self, listed: Sequence["mcp_types.Tool"]) -> tuple[Tool[..., Any], ...]:
        offered = sorted(each.name for each in listed)
        for option in ("only", "recovery", "trust_errors", "approval", "gates"):
            named = self._options.get(option)
            if option == "gates" and not isinstance(named, Mapping):
                continue
            # A misspelt name in `approval` would otherwise let its tool run unapproved.
            if isinstance(named, Collection) and (missing := sorted(set(named) - set(offered))):
                raise ConfigurationError(
                    f"{self._label} has no tool {missing[0]!r}, which {option}= names. "
                    f"It has: {', '.join(offered) or 'none'}."
                )
        only = self._options.get("only", offered)
        chosen = {each.name: each for each in listed if each.name in only}
        names = _names_for_models(self._options.get("prefix", ""), list(chosen))
        return tuple(self._define(each, names[each.name]) for each in chosen.values())

    def _define(self, listed: "mcp_types.Tool", shown_as: str) -> Tool[..., Any]:
        from onceward.adapters.mcp.arguments import SchemaArguments
        from onceward.adapters.mcp.connection import CallFailed

        options, name = self._options, listed.name
        recovery = options.get("recovery", {}).get(name) or self._hinted_recovery(listed)
        failures_do_nothing = recovery == "read_only" or _pick(options.get("trust_errors"), name)

        async def call(ctx: Context, /, **arguments: Any) -> object:
            try:
                sent = _loop.submit(self._connection().call(name, arguments, ctx))
                return await asyncio.wrap_future(sent)
            except CallFailed as error:
                # `isError` is also how servers report a crash halfway through the work.
                if failures_do_nothing:
                    raise ToolError(str(error)) from None
                raise

        return Tool(
            Binding(call, "async", (ContextParameter(),)),
            SchemaArguments(listed.input_schema),
            name=shown_as,
            description=listed.description or listed.title or "",
            recovery=recovery,
            approval=_pick(options.get("approval"), name),
            timeout=options.get("timeout", 120),
            gates=self._gates.get(name, ()) if isinstance(self._gates, dict) else self._gates,
            argument_names=tuple(listed.input_schema.get("properties") or ()),
        )

    def _hinted_recovery(self, listed: "mcp_types.Tool") -> Recovery:
        hints = listed.annotations if self._options.get("trust_hints") else None
        if hints and hints.read_only_hint:
            return "read_only"
        return "idempotent" if hints and hints.idempotent_hint else "reconcile"


@atexit.register
def _close_all() -> None:
    for server in list(_connected):
        server.close()


def _problem_in(options: Options) -> str | None:
    shapes: dict[str, tuple[Any, str]] = {
        "prefix": (str, "text"),
        "only": (Collection, "a list of tool names"),
        "recovery": (Mapping, "a dict from tool names to policies"),
        "trust_hints": (bool, "True or False"),
        "trust_errors": (bool | Collection, "True, False or a list of tool names"),
        "approval": (bool | Collection, "True, False, a list of tool names or a dict by tool name"),
        "timeout": (object, "a duration"),  # checked by each tool
        "gates": (Collection, "a list of gates, or a dict of such lists by tool name"),
    }
    for option, value in options.items():
        if option not in shapes:
            return f"there is no option {option}=; there are {', '.join(shapes)}"
        kind, wanted = shapes[option]
        if not isinstance(value, kind) or (isinstance(value, str) and kind is not str):
            return f"{option}= takes {wanted}, not {value!r}"
    for policy in options.get("recovery", {}).values():
        if policy not in get_args(Recovery):
            return f"recovery must be one of {get_args(Recovery)}, not {policy!r}"
    return None


def _pick(option: bool | Collection[str] | Mapping[str, Approval] | None, name: str) -> Approval:
    if isinstance(option, Mapping):
        chosen: Approval = option.get(name, False)
        return chosen
    return name in option if isinstance(option, Collection) else bool(option)


def _names_for_models(prefix: str, names: Sequence[str]) -> dict[str, str]:
    """MCP allows dots and 128 characters. Model providers allow neither."""
    shown: dict[str, str] = {}
    for name in reversed(names):  # Of two that come to one name, the first release calls the last.
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", prefix + name)
        if len(plain) > 64 or plain in shown.values():
            plain = f"{plain[:55]}_{hashlib.sha256((prefix + name).encode()).hexdigest()[:8]}"
        shown[name] = plain
    return shown
