"""The connection to one MCP server, through the official SDK. All of it runs on one event loop."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, cast

import httpx2
import mcp_types as types
from mcp import Client, ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import (
    ConnectionClosedError,
    MCPError,
    RequestTimeoutError,
    SessionNotFoundError,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from onceward.core.definitions.context import Context
from onceward.core.engine.results import describe_exception
from onceward.core.errors import OncewardError, ToolError

Transport = AbstractAsyncContextManager[Any]

CONNECT_SECONDS = 60.0  # `npx` and `uvx` may have to download the server first
_PROBE_SECONDS = 10.0
# The protocol layer gives these before it looks for the tool.
_NEVER_STARTED = (types.HEADER_MISMATCH, types.UNSUPPORTED_PROTOCOL_VERSION)
_CALL_ERRORS = (types.INVALID_PARAMS, types.METHOD_NOT_FOUND)
# These refuse the request itself. A 5xx proves nothing: a proxy may give it after the work.
_TURNED_AWAY = {401, 402, 403, 405, 406, 407, 411, 413, 414, 415, 421, 429, 431}

# The SDK keeps an HTTP status to itself, but sends each request in its caller's context.
_answers: ContextVar[list[httpx2.Response] | None] = ContextVar("onceward_mcp", default=None)


class CallFailed(OncewardError):
    """The server reported a failure, and may have done part of the work first."""

    code = "mcp_call_failed"


def stdio(command: str, args: Sequence[str], env: dict[str, str], cwd: str | None) -> Transport:
    server = StdioServerParameters(command=command, args=list(args), env=env, cwd=cwd)
    # Celery replaces sys.stderr with an object that a child process cannot inherit.
    return stdio_client(server, errlog=sys.__stderr__ or sys.stderr)


@asynccontextmanager
async def http(url: str, headers: Mapping[str, str]) -> AsyncIterator[Any]:
    # Each call has its own deadline, and none may wait for another's connection.
    timeout, limits = httpx2.Timeout(None, connect=10), httpx2.Limits(max_connections=None)
    hooks = {"response": [_note_answer]}
    async with (
        httpx2.AsyncClient(
            headers=headers, timeout=timeout, limits=limits, event_hooks=hooks
        ) as client,
        streamable_http_client(
            url,
            http_client=client,
            max_sse_event_size=None,  # by default a result over 1 MiB is dropped
            keep_open_on_network_error=True,  # or one call's trouble ends all the others
        ) as streams,
    ):
        yield streams


async def _note_answer(response: httpx2.Response) -> None:
    answers = _answers.get()
    if answers is not None and response.request.method == "POST":
        answers.append(response)


@contextmanager
def _noting_answers() -> Iterator[list[httpx2.Response]]:
    """The HTTP responses to the messages that are sent meanwhile. Over stdio there are none."""
    answers: list[httpx2.Response] = []
    token = _answers.set(answers)
    try:
        yield answers
    finally:
        _answers.reset(token)


def _refusal(answer: httpx2.Response | None) -> str | None:
    if answer is None or answer.status_code not in _TURNED_AWAY:
        return None
    status, seconds = answer.status_code, answer.headers.get("retry-after", "")
    advice = f"; try again in {seconds[:9]} s" if seconds.isdecimal() else ""
    return f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}{advice}"


def _never_ran(error: MCPError, answers: Sequence[httpx2.Response]) -> str | None:
    """Why a call that failed is known not to have reached its tool, if it is."""
    if not answers and isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "no connection could be made"
    # Later answers are to other messages, such as the call's cancellation.
    own = next((it for it in answers if it.status_code not in (307, 308)), None)
    return None if isinstance(error, RequestTimeoutError) else _refusal(own)


class _Link:
    """One session. A task holds it, since the SDK must close it in the task that opened it."""

    def __init__(self, transport: Transport) -> None:
        self.tools: list[types.Tool] = []
        self.users = 0
        self.retired = False
        self.failure = "the connection was closed"
        self._session: ClientSession | None = None
        self._settled = asyncio.Event()
        self._unwanted = asyncio.Event()
        self.holder = asyncio.create_task(self._hold(transport))

    async def opened(self) -> ClientSession:
        await self._settled.wait()
        if self._session is None:
            raise ConnectionError(self.failure)
        return self._session

    def release(self) -> None:
        """Close it if it is retired, but never under a call that may yet be answered."""
        if self.retired and not self.users:
            self.close()

    def close(self) -> None:
        self.retired = True
        if not self._settled.is_set() and not self._unwanted.is_set():
            self.holder.cancel()
        self._unwanted.set()

    async def _hold(self, transport: Transport) -> None:
        answers: list[httpx2.Response] = []
        _answers.set(answers)
        try:
            # A result that does not fit its declared schema is still the result of an effect.
            async with Client(transport, validate_tool_results=False, cache=None) as client:
                # Listing also tells the SDK which arguments to repeat in headers.
                page = await client.list_tools()
                self.tools += page.tools
                while page.next_cursor:
                    page = await client.list_tools(cursor=page.next_cursor)
                    self.tools += page.tools
                self._session = client.session
                answers.clear()
                self._settled.set()
                await self._unwanted.wait()
        except Exception as error:
            self.failure = _refusal(answers[-1] if answers else None) or _describe(error)
        finally:
            self._session = None
            self.retired = True
            self._settled.set()


class Connection:
    """Opens a session on first use, and a new one whenever the last has stopped answering."""

    def __init__(self, transport: Callable[[], Transport], label: str) -> None:
        self._transport = transport
        self._label = label
        self._links: list[_Link] = []

    async def list_tools(self) -> list[types.Tool]:
        async with self._live(CONNECT_SECONDS) as (link, _):
            return link.tools

    async def call(self, name: str, arguments: dict[str, Any], ctx: Context) -> object:
        """Send at most one `tools/call`. A `ToolError` means that the tool never started."""
        left = (ctx.deadline - datetime.now(UTC)).total_seconds()
        meta = {"onceward/effect_key": ctx.effect_key, "onceward/epoch": ctx.epoch}
        async with self._live(min(CONNECT_SECONDS, left / 2)) as (link, session):
            try:
                # Not `Client.call_tool`, which sends the call again on a header mismatch and
                # each time the server asks for input.
                with _noting_answers() as answers:
                    result = await session.call_tool(
                        name,
                        arguments,
                        (ctx.deadline - datetime.now(UTC)).total_seconds(),
                        meta=cast(types.RequestParamsMeta, meta),
                        allow_input_required=True,
                    )
            except MCPError as error:
                if reason := _never_ran(error, answers):
                    raise ToolError(f"{self._label} did not start the tool: {reason}.") from None
                if isinstance(error, ConnectionClosedError | RequestTimeoutError):
                    raise
                if isinstance(error, SessionNotFoundError) or error.code in _NEVER_STARTED:
                    link.retired = True
                    raise ToolError(f"{self._label} did not start the tool: {error}") from None
                if error.code in _CALL_ERRORS:
                    raise CallFailed(str(error)) from None
                raise
        if not isinstance(result, types.CallToolResult):
            raise CallFailed("The tool asked for further input, which cannot be given here.")
        value = _value(result)
        if result.is_error:
            raise CallFailed(str(value or "The tool failed and gave no reason."))
        return value

    async def close(self) -> None:
        links, self._links = self._links, []
        for link in links:
            link.close()
        await asyncio.gather(*(link.holder for link in links), return_exceptions=True)

    @asynccontextmanager
    async def _live(self, seconds: float) -> AsyncIterator[tuple[_Link, ClientSession]]:
        """A session that has just answered.

        A call into a dead connection fails just as one that killed the server does, and would
        hold its run. Asking first costs a round trip and spares that.
        """
        deadline = asyncio.get_running_loop().time() + seconds
        while True:
            self._links = [link for link in self._links if not link.holder.done()]
            is_new = not self._links or self._links[-1].retired
            if is_new:
                self._links.append(_Link(self._transport()))
            link = self._links[-1]
            link.users += 1
            try:
                session, limit = None, asyncio.timeout_at(deadline)
                answers: list[httpx2.Response] = []
                try:
                    async with limit:
                        session = await link.opened()
                        if not is_new:
                            with _noting_answers() as answers:
                                await _probe(session)
                except Exception as error:
                    if limit.expired():
                        # A server that is slow to start may be ready in time for the next call.
                        link.retired |= session is not None or seconds >= CONNECT_SECONDS
                        raise self._unreachable(f"no answer in {seconds:.3g} s") from None
                    if answers and answers[0].status_code == 429:  # The session is sound.
                        raise self._unreachable(str(_refusal(answers[0]))) from None
                    link.retired = True
                    if session is None:
                        raise self._unreachable(str(error)) from None
                else:
                    yield link, session
                    return
            finally:
                link.users -= 1
                link.release()

    def _unreachable(self, reason: str) -> ToolError:
        return ToolError(f"{self._label} cannot be reached ({reason}). No call was sent.")


async def _probe(session: ClientSession) -> None:
    async with asyncio.timeout(_PROBE_SECONDS):
        version = session.protocol_version
        if version is not None and version in MODERN_PROTOCOL_VERSIONS:  # these have no ping
            await session.send_discover(version)
        else:
            await session.send_ping()


def _value(result: types.CallToolResult) -> object:
    if not result.content:
        return "" if result.structured_content is None else result.structured_content
    texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
    if len(texts) == len(result.content):
        return "\n".join(texts)
    return [b.model_dump(mode="json", by_alias=True, exclude_none=True) for b in result.content]


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return describe_exception(error)
