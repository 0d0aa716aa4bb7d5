"""The web backend. It imports no agent code: the agent's name is all that it knows."""

import hashlib
import secrets
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

from fastapi import Cookie, FastAPI, HTTPException
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from onceward import AsyncClient
from onceward.web import chat_router

STATIC = Path(__file__).with_name("static")
client = AsyncClient("nobody")  # The router acts for each request's owner instead.


async def current_visitor(visitor: Annotated[str | None, Cookie()] = None) -> str:
    """Your own sign-in goes here. In this example each browser is an owner."""
    if not visitor:
        raise HTTPException(401, "Open the page first.")
    return hashlib.sha256(visitor.encode()).hexdigest()[:32]  # Operators see owners' names.


@asynccontextmanager
async def lifespan(app: FastAPI):
    async with client:
        yield


app = FastAPI(lifespan=lifespan, docs_url=None, redoc_url=None)
chat = chat_router(client, owner=current_visitor, agent="support", sdk_version=7)
app.include_router(chat, prefix="/api/chat")
app.mount("/static", StaticFiles(directory=STATIC))


@app.get("/")
async def page(visitor: Annotated[str | None, Cookie()] = None) -> FileResponse:
    headers = {"Content-Security-Policy": "default-src 'self'", "Cache-Control": "no-store"}
    response = FileResponse(STATIC / "index.html", headers=headers)
    if not visitor:
        response.set_cookie("visitor", secrets.token_urlsafe(), httponly=True, samesite="lax")
    return response
