"""The router for `useChat`."""

from collections.abc import AsyncIterator, Collection
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic_core import to_json

from onceward.client.async_client import AsyncClient, scope_of
from onceward.client.awaitable import in_thread
from onceward.core.chat.answers import Answer
from onceward.core.chat.messages import Continuation, SentMessage, UIMessage
from onceward.core.definitions.names import AGENT_NAME, AGENT_NAME_RULE
from onceward.core.errors import ConfigurationError, InvalidCommand, OncewardError
from onceward.service.chat import reading, sending
from onceward.service.chat.reading import Chat
from onceward.web import downloads, sessions
from onceward.web.chat import guards, posts
from onceward.web.chat.feed import Feed
from onceward.web.chat.posts import Post
from onceward.web.common import Access, Body
from onceward.web.problems import Instead, guarded_router
from onceward.web.routing import Dependency, access_for, no_metadata

_DECISIONS = "decisions"


class Stop(Body):
    messageId: str | None = None


_STOP_ALL = Stop()


def chat_router(
    client: AsyncClient,
    *,
    owner: Dependency,
    agent: str,
    metadata: Dependency = no_metadata,
    decider: Dependency | None = None,
    allow: Collection[Literal["answer"]] = (),
    if_busy: Literal["queue", "reject", "interrupt"] = "queue",
    origins: Collection[str] = (),
    sdk_version: Literal[6, 7] = 6,
) -> APIRouter:
    """Routes for `useChat` of Vercel's AI SDK, to one agent. Mount them under a prefix.

    `owner`, `metadata`, `decider` and `allow` are as for `router`. `origins` are other sites whose
    pages may post. `sdk_version` is the oldest in use: 7 can take back the text of a lost reply.
    """
    if not isinstance(agent, str) or not AGENT_NAME.fullmatch(agent):
        raise ConfigurationError(f"agent must be a name: {AGENT_NAME_RULE}.")
    if isinstance(allow, str) or not set(allow) <= {"answer"}:
        raise ConfigurationError('allow takes ["answer"], or nothing.')
    if if_busy not in ("queue", "reject", "interrupt"):
        raise ConfigurationError('if_busy is "queue", "reject" or "interrupt".')
    if sdk_version not in (6, 7):
        raise ConfigurationError("sdk_version is 6 or 7.")
    try:
        sites = frozenset(map(guards.plain_origin, origins))
    except (ValueError, AttributeError):
        raise ConfigurationError('origins takes a list, such as ["https://a.example"].') from None

    async def own_site(request: Request) -> None:
        guards.check_site(request, sites)

    access = access_for(client, owner, [agent], metadata, decider, {}, allow)
    routes = guarded_router(Depends(own_site), access.client)
    chats = _Chats(access, agent, if_busy, can_reset=sdk_version >= 7)
    _add_posts(routes, chats)
    _add_reads(routes, chats)
    downloads.add_routes(routes, access, "/files")
    return routes


@dataclass(frozen=True, slots=True)
class _Chats:
    access: Access
    agent: str
    if_busy: str
    can_reset: bool

    def named(self, client: AsyncClient, chat_id: str) -> Chat:
        return Chat(scope_of(client).backend, client.owner, chat_id, self.agent)

    async def feed(
        self,
        client: AsyncClient,
        run_id: str,
        files_url: str,
        known: SentMessage | None = None,
        *,
        fresh: bool = False,
    ) -> Feed:
        answer = Answer(run_id, files_url, can_reset=self.can_reset)
        rest, wary = Continuation(known.parts if known else ()), not (fresh or self.can_reset)
        return await in_thread(lambda: Feed(scope_of(client), run_id, answer, rest, wary=wary))


def _files_url(request: Request, below: str = "") -> str:
    """`below` is the part of the request's path that follows the prefix."""
    root, path = request.scope.get("root_path", ""), request.scope["path"].removesuffix(below)
    whole = path if f"{path}/".startswith(f"{root}/") else root + path  # A proxy may strip it.
    return quote(whole.rstrip("/")) + "/files"


def _add_stream(routes: APIRouter, method: str, path: str, opened: Dependency) -> None:
    """`opened` is a dependency, so that a refusal comes before the response has begun."""

    async def mark(response: Response) -> None:
        response.headers["X-Vercel-AI-UI-Message-Stream"] = "v1"

    async def stream(feed: Annotated[Feed, Depends(opened)]) -> AsyncIterator[ServerSentEvent]:
        with suppress(OncewardError):  # With no `finish`, the page resumes, and is then told why.
            async with aclosing(feed.chunks()) as chunks:
                async for chunk in chunks:
                    yield ServerSentEvent(raw_data=to_json(chunk, inf_nan_mode="null").decode())
            yield ServerSentEvent(raw_data="[DONE]")

    routes.add_api_route(
        path,
        stream,
        methods=[method],
        name=opened.__name__,
        description=opened.__doc__,
        dependencies=[Depends(mark)],
        response_class=EventSourceResponse,
    )


def _add_posts(routes: APIRouter, chats: _Chats) -> None:
    access = chats.access

    async def send_message(
        post: Post,
        request: Request,
        client: AsyncClient = access.client,
        metadata: dict[str, Any] = access.metadata,
    ) -> Feed:
        """Send, edit or regenerate a message, or respond to an approval or a question."""
        chat, message, files = chats.named(client, post.id), post.subject(), _files_url(request)
        if message.role == "user":
            more = {"metadata": metadata, "if_busy": chats.if_busy}
            run_id = await posts.send(client, chat, post, message, files, **more)
            return await chats.feed(client, run_id, files, fresh=True)
        if post.trigger == "regenerate-message":
            raise InvalidCommand("messages: to regenerate, the last must be the user's.")
        replies = await in_thread(lambda: posts.answers_in(chat, message))
        if access.answerer:
            await posts.decide(client, message.id, client.owner, {}, replies)
        if posts.approvals_in(message) or (replies and not access.answerer):
            raise Instead(guards.Forward(_DECISIONS, await request.body()))
        return await chats.feed(client, message.id, files, message, fresh=True)

    async def send_decisions(
        post: Post, request: Request, client: AsyncClient = access.client, by: str = access.decider
    ) -> Feed:
        """Where a post that decides something goes on to, so that it passes the decider."""
        chat, message = chats.named(client, post.id), post.subject()
        replies = await in_thread(lambda: posts.answers_in(chat, message))
        await posts.decide(client, message.id, by, posts.approvals_in(message), replies)
        files = _files_url(request, _DECISIONS)
        return await chats.feed(client, message.id, files, message, fresh=True)

    _add_stream(routes, "POST", "", send_message)
    _add_stream(routes, "POST", f"/{_DECISIONS}", send_decisions)

    @routes.post("/{chat_id:path}/stop", status_code=202)
    async def stop_chat(
        chat_id: str, body: Stop = _STOP_ALL, client: AsyncClient = access.client
    ) -> dict[str, list[str]]:
        """Stop the unfinished answers, or only that to one message. It is safe to repeat."""
        chat = chats.named(client, chat_id)

        def stop() -> list[str]:
            run_ids = chat.backend.read(chat.unfinished)
            if (named := body.messageId) is not None:
                turns = chat.backend.read(lambda tx: chat.back_to(tx, named))
                run_ids = [turn.id for turn in turns[:1] if turn.id in run_ids]
            sending.stop(chat, run_ids)
            return run_ids

        return {"stopping": await in_thread(stop)}


def _add_reads(routes: APIRouter, chats: _Chats) -> None:
    access = chats.access

    @routes.get("")
    async def list_chats(
        before: str | None = None, limit: int = 100, client: AsyncClient = access.client
    ) -> list[sessions.SessionView]:
        """The newest first. For the next page, give the last one's `run_id` as `before`."""
        found = await client.sessions(agent=chats.agent, before=before, limit=limit)
        return [sessions.SessionView.model_validate(it, from_attributes=True) for it in found]

    @routes.get("/{chat_id:path}/messages")
    async def get_messages(
        chat_id: str,
        request: Request,
        before: str | None = None,
        turns: int = 50,
        whole: bool = False,
        client: AsyncClient = access.client,
    ) -> list[UIMessage]:
        """The newest turns, oldest first. For earlier ones, give the first `id` as `before`."""
        chat, files = chats.named(client, chat_id), _files_url(request, f"{chat_id}/messages")
        return await in_thread(lambda: reading.history(chat, files, before, turns, whole=whole))

    async def resume_chat(
        chat_id: str, request: Request, client: AsyncClient = access.client
    ) -> Feed:
        """The first unfinished answer, from its beginning. With none, 204."""
        chat = chats.named(client, chat_id)
        if run_ids := await in_thread(lambda: chat.backend.read(chat.unfinished)):
            return await chats.feed(client, run_ids[0], _files_url(request, f"{chat_id}/stream"))
        raise Instead(Response(status_code=204))

    _add_stream(routes, "GET", "/{chat_id:path}/stream", resume_chat)
