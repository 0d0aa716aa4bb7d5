"""Who may post: pages of the application's own sites, and for a decision, the decider."""

from collections.abc import Collection
from urllib.parse import urlsplit

from fastapi import Request, Response
from starlette.types import Message, Receive, Scope, Send

from onceward.web.problems import Instead, problem


def check_site(request: Request, origins: Collection[str]) -> None:
    """The SDK sends no token, but a browser says where a request comes from."""
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    if request.method != "POST" or origin in origins or site == "same-origin":
        return
    if site is None and (origin is None or _host_of(origin) == request.headers.get("Host")):
        return
    detail = "The request came from another site. If that site is yours, list it in `origins`."
    raise Instead(problem(403, "cross_site", detail))


def _host_of(origin: str) -> str:
    return origin.partition("://")[2]


def plain_origin(origin: str) -> str:
    """As a browser writes it. Raises ValueError."""
    url = urlsplit(origin.strip().lower())
    if not (url.scheme and url.netloc) or url.path.strip("/") or "*" in url.netloc:
        raise ValueError(origin)
    usual_port = {"http": ":80", "https": ":443"}.get(url.scheme, "")
    return f"{url.scheme}://{url.netloc.removesuffix(usual_port)}"


class Forward(Response):
    """Hands the request to the route below this one.

    The SDK posts everything to one address, and FastAPI cannot resolve a dependency, such as the
    decider, for some requests only.
    """

    def __init__(self, name: str, body: bytes) -> None:
        super().__init__()
        self._name, self._body = name, body

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": self._body}]

        async def again() -> Message:
            return unread.pop() if unread else await receive()

        path = f"{scope['path'].rstrip('/')}/{self._name}"
        await scope["app"].router({**scope, "path": path, "raw_path": None}, again, send)
