"""Errors as problem+json (RFC 9457), and the limits on a request's body.

Both live in a route class, so the application's own routes and handlers stay as they are.
"""

import json
import logging
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any

from anyio import BrokenResourceError
from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive, Scope, Send

from onceward.core import errors
from onceward.core.api.commands import describe_problems
from onceward.core.api.sizes import JSON_VALUES, check_json_text, check_size
from onceward.core.engine.results import clean_text
from onceward.core.limits import INPUT_BYTES, MIB
from onceward.web.shutdown import EVENTS, UntilShutdown

log = logging.getLogger("onceward.web")

MEDIA_TYPE = "application/problem+json"
BODY_BYTES = 3 * INPUT_BYTES + MIB
"""Room for the largest input, even where JSON's escapes triple its size."""

_STATUSES: dict[type[errors.OncewardError], int] = {
    errors.InputTooLarge: 413,
    errors.InvalidCommand: 422,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Unavailable: 503,
    errors.NotMigrated: 503,
    errors.ConfigurationError: 500,
    errors.ArtifactReadFailed: 500,
}
_UNPARSED = "There was an error parsing the body"  # FastAPI gives this no type of its own.
_SERVER_FAULT = "The server could not do this. Try again; a command may be sent with the same key."


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str
    detail: str


class Instead(Exception):
    """Lets a dependency answer in its route's place."""

    def __init__(self, response: Response) -> None:
        self.response = response


def problem(status: int, code: str, detail: str, headers: dict[str, str] | None = None) -> Response:
    title = HTTPStatus(status).phrase
    body = Problem(title=title, status=status, code=code, detail=clean_text(detail))
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


class GuardedRoute(APIRoute):
    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        # FastAPI's event stream raises this if the browser leaves just as an event is on its way.
        try:
            await super().handle(scope, receive, send)
        except* BrokenResourceError:
            log.debug("A browser left its stream.")

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        body = self.body_field.field_info.annotation if self.body_field else None
        most_values = getattr(body, "most_values", JSON_VALUES)

        async def guarded(request: Request) -> Response:
            try:
                response = await handle(_limited(request, most_values))
            except errors.OncewardError as error:
                response = _refusal(error)
            except Instead as instead:
                response = instead.response
            except RequestValidationError as error:
                response = _refusal(errors.InvalidCommand(describe_problems(error.errors())))
            except HTTPException as error:
                # FastAPI wraps whatever goes wrong while it reads the body. Any other
                # HTTPException is the application's, such as its demand to sign in.
                if isinstance(error.__cause__, errors.InputTooLarge):
                    response = _refusal(error.__cause__)
                elif error.detail == _UNPARSED:
                    response = problem(422, errors.InvalidCommand.code, "body: must be JSON.")
                else:
                    raise
            response.headers.setdefault("Cache-Control", "no-store")
            response.headers["X-Content-Type-Options"] = "nosniff"
            return UntilShutdown(response) if response.media_type == EVENTS else response

        return guarded


def guarded_router(*guards: Any) -> APIRouter:
    """Each guard is a `Depends` that every route passes, so that none can forget it."""
    schema = Problem.model_json_schema()
    refusal = {"description": "A refusal", "content": {MEDIA_TYPE: {"schema": schema}}}
    return APIRouter(
        route_class=GuardedRoute,
        dependencies=guards,
        responses={"4XX": refusal},
        tags=["onceward"],
    )


class _CountedRequest(Request):
    most_values: int

    async def json(self) -> Any:
        body = await self.body()
        text = body.decode(json.detect_encoding(body), "surrogatepass")
        check_json_text(text, "The body", self.most_values)
        return json.loads(text)


def _limited(request: Request, most_values: int) -> Request:
    declared = request.headers.get("Content-Length", "")
    if declared.isdecimal():
        check_size(int(declared[:20]), BODY_BYTES, "The body")
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check_size(received, BODY_BYTES, "The body")
        return message

    limited = _CountedRequest(request.scope, receive)
    limited.most_values = most_values
    return limited


def _refusal(error: errors.OncewardError) -> Response:
    known = (_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
    status = next(known, 500 if error.code == "database_error" else 409)
    if status < 500:
        return problem(status, error.code, error.message)
    # The message names hosts and paths, which are for the operator.
    log.error("Answered %d: %s", status, error.message)
    return problem(status, error.code, _SERVER_FAULT, {"Retry-After": "1"})
