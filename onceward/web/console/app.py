"""The console's application: its guards, and signing in and out."""

import re
from collections.abc import Awaitable, Callable
from importlib.resources import files

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.exceptions import HTTPException

from onceward.core.errors import InvalidCommand, OncewardError
from onceward.core.limits import NAME_BYTES
from onceward.service.backend import Backend
from onceward.web.console import decisions, pages
from onceward.web.console.forms import Form
from onceward.web.console.rendering import render, status_of
from onceward.web.console.visitors import COOKIE, SIGNED_IN_SECONDS, Gate, same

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
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]*")
_FOREIGN_FORM = (
    "This form came from another site, or from an earlier sign-in. Nothing was changed. "
    "Load the page again, and decide there."
)


def create_app(backend: Backend, token: str) -> FastAPI:
    app, gate = FastAPI(openapi_url=None), Gate(token)
    stylesheet = files("onceward.web.console").joinpath("console.css").read_bytes()

    @app.middleware("http")
    async def guard(request: Request, serve: Callable[[Request], Awaitable[Response]]) -> Response:
        """Every path is closed unless it is listed as open, so a new route cannot forget."""
        request.state.visitor = gate.visitor(request.cookies.get(COOKIE, ""))
        posted, path = request.method == "POST", request.scope["path"]
        response: Response
        if posted and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            response = render(request, "error", 403, message=_FOREIGN_FORM)
        elif request.state.visitor or path in _OPEN_PATHS:
            response = await serve(request)
        elif posted:
            message = "You are signed out, so nothing was changed. Sign in, and decide again."
            response = render(request, "sign_in", 401, message=message)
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
    async def sign_in(request: Request, form: Form) -> Response:
        name, target = " ".join(form.get("name", "").split()), form.get("next", "/")
        if not gate.accepts(form.get("token", "")):
            message = "That is not the console's token."
            return render(request, "sign_in", 401, message=message, typed=form)
        if not 0 < len(name.encode()) <= NAME_BYTES or "\0" in name:
            message = f"Give your name, in at most {NAME_BYTES} bytes."
            return render(request, "sign_in", 422, message=message, typed=form)
        response = RedirectResponse(target if _OWN_PAGE.fullmatch(target) else "/", 303)
        # Behind a proxy that ends TLS, only the browser's Origin tells of it.
        secure = request.headers.get("Origin", "").startswith("https:")
        cookie = gate.cookie_for(name)
        response.set_cookie(COOKIE, cookie, SIGNED_IN_SECONDS, secure=secure, httponly=True)
        return response

    posts = APIRouter(dependencies=[Depends(_check_form_token)])

    @posts.post("/sign-out")
    async def sign_out() -> Response:
        response = RedirectResponse("/sign-in", 303)
        response.delete_cookie(COOKIE)
        return response

    decisions.add_routes(posts, backend)
    app.include_router(posts)
    pages.add_routes(app.router, backend)
    for kind in (OncewardError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


async def _check_form_token(request: Request, form: Form) -> None:
    if not same(form.get("form_token", ""), request.state.visitor.form_token):
        raise HTTPException(403, _FOREIGN_FORM)


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = InvalidCommand("; ".join(f"{it['loc'][-1]}: {it['msg']}" for it in error.errors()))
    if isinstance(error, OncewardError):
        return render(request, "error", status_of(error), message=error.message)
    assert isinstance(error, HTTPException)
    return render(request, "error", error.status_code, message=error.detail)
