"""The console's application: its guards, and signing in and out."""

import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from importlib.resources import files

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from onceward.core.errors import InvalidCommand, OncewardError
from onceward.core.limits import NAME_BYTES
from onceward.service.backend import Backend
from onceward.web.console import condition, decisions, holds, pages
from onceward.web.console.forms import Form, read_form
from onceward.web.console.rendering import render, status_of
from onceward.web.console.visitors import COOKIE, SIGNED_IN_SECONDS, Gate, same
from onceward.web.problems import Instead

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_OPEN_PATHS = ("/health", "/console.css", "/sign-in")
_KEEPING = ("/decide", "/holds/review", "/holds/decide")
_KEPT = "kept."
_CHECK_AGAIN = "You are signed in again. Nothing was changed yet: check this, and send it."
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")
_FOREIGN_FORM = (
    "This form came from another site, or from an earlier sign-in. Nothing was changed. "
    "Check it, and decide again."
)


def create_app(backend: Backend, token: str) -> FastAPI:
    app, gate = FastAPI(openapi_url=None), Gate(token)
    outage = condition.Recent(lambda: condition.broker_outage(backend))
    stylesheet = files("onceward.web.console").joinpath("console.css").read_bytes()

    @app.middleware("http")
    async def guard(request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        """Every path is closed unless it is listed as open, so a new route cannot forget."""
        request.state.visitor = gate.visitor(request.cookies.get(COOKIE, ""))
        posted, path = request.method == "POST", request.scope["path"]
        response: Response
        if posted and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            response = render(request, "error", 403, message=_FOREIGN_FORM)
        elif path in _OPEN_PATHS:
            response = await serve(request)
        elif request.state.visitor:
            request.state.outage = await run_in_threadpool(outage)
            response = await serve(request)
        elif posted:
            response = await _keep_for_sign_in(request, path)
        else:
            query = request.scope["query_string"].decode("latin-1")
            target = f"{path}?{query}" if query else path
            response = render(request, "sign_in", 401, message=None, typed={"next": target})
        response.headers.update(_HEADERS)
        return response

    @app.get("/health")
    async def health() -> Response:
        return PlainTextResponse("ok")

    @app.get("/console.css")
    async def style() -> Response:
        return Response(stylesheet, media_type="text/css")

    @app.get("/sign-in")
    async def ask_to_sign_in(request: Request) -> Response:
        return render(request, "sign_in", message=None)

    @app.post("/sign-in")
    def sign_in(request: Request, form: Form) -> Response:
        name, target = " ".join(form.get("name", "").split()), form.get("next", "/")
        if not gate.accepts(form.get("token", "")):
            message = "That is not the console's token."
            return render(request, "sign_in", 401, message=message, typed=form)
        if not 0 < len(name.encode()) <= NAME_BYTES or "\0" in name:
            message = f"Give your name, in at most {NAME_BYTES} bytes."
            return render(request, "sign_in", 422, message=message, typed=form)
        cookie = gate.cookie_for(name)
        response: Response = RedirectResponse(target if _OWN_PAGE.fullmatch(target) else "/", 303)
        if kept := {k.removeprefix(_KEPT): v for k, v in form.items() if k.startswith(_KEPT)}:
            request.state.visitor = gate.visitor(cookie)
            with suppress(OncewardError):
                response = _ask_again(request, backend, target, kept, _CHECK_AGAIN, 200)
        # Behind a proxy that ends TLS, only the browser's Origin tells of it.
        secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(COOKIE, cookie, SIGNED_IN_SECONDS, secure=secure, httponly=True)
        return response

    def check_form_token(request: Request, form: Form) -> None:
        if not same(form.get("form_token", ""), request.state.visitor.form_token):
            path = request.scope["path"]
            raise Instead(_ask_again(request, backend, path, form, _FOREIGN_FORM, 403))

    posts = APIRouter(dependencies=[Depends(check_form_token)])

    @posts.post("/sign-out")
    async def sign_out() -> Response:
        response = RedirectResponse("/sign-in", 303)
        response.delete_cookie(COOKIE)
        return response

    decisions.add_routes(posts, backend)
    holds.add_posts(posts, backend)
    app.include_router(posts)
    holds.add_pages(app.router, backend)
    pages.add_routes(app.router, backend)
    for kind in (OncewardError, HTTPException, RequestValidationError, Instead):
        app.add_exception_handler(kind, _explain)
    return app


async def _keep_for_sign_in(request: Request, path: str) -> Response:
    """What was typed goes through the sign-in page in hidden fields."""
    typed = {}
    if path in _KEEPING:
        with suppress(OncewardError):
            typed = {_KEPT + name: text for name, text in (await read_form(request)).items()}
            typed["next"] = path
    message = "You are signed out, so nothing was changed. Sign in: what you typed is kept."
    return render(request, "sign_in", 401, message=message, typed=typed)


def _ask_again(
    request: Request, backend: Backend, path: str, form: Mapping[str, str], why: str, status: int
) -> Response:
    """The form as it was typed, beside today's evidence. It is never sent on by itself."""
    if path == "/decide":
        return decisions.shown_again(request, backend, form, why, status)
    if path not in _KEEPING:
        return render(request, "error", status, message=why)
    response = holds.review(request, backend, form, why)
    response.status_code = status
    return response


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, Instead):
        return error.response
    if isinstance(error, RequestValidationError):
        error = InvalidCommand("; ".join(f"{it['loc'][-1]}: {it['msg']}" for it in error.errors()))
    if isinstance(error, OncewardError):
        return render(request, "error", status_of(error), message=error.message)
    assert isinstance(error, HTTPException)
    return render(request, "error", error.status_code, message=error.detail)
