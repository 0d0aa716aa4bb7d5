"""`onceward console`."""

import os
import secrets
import socket
from ipaddress import ip_address
from typing import Annotated

import typer

from onceward.cli.common import backend, command, emit, wants_json
from onceward.core.errors import ConfigurationError

app = typer.Typer()

_TOKEN = "ONCEWARD_CONSOLE_TOKEN"
_SHORTEST_PUBLIC_TOKEN = 16
_WEB_EXTRA = ("fastapi", "starlette", "jinja2", "markupsafe", "uvicorn")


@command(app)
def console(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    address: Annotated[str, typer.Option(help=f"Any but loopback needs {_TOKEN}.")] = "127.0.0.1",
) -> None:
    """Decide holds, approvals, plans and questions in a browser, and look at runs."""
    given = os.environ.get(_TOKEN, "").strip()
    if len(given) < _SHORTEST_PUBLIC_TOKEN and not _is_loopback(address):
        raise ConfigurationError(
            f"To listen on {address!r}, set {_TOKEN} to a secret of at least "
            f"{_SHORTEST_PUBLIC_TOKEN} characters, such as the output of `openssl rand -hex 24`."
        )
    try:
        import uvicorn

        from onceward.web.console.app import create_app
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _WEB_EXTRA:
            raise
        raise ConfigurationError(
            "The console needs the extra `web`. Run: pip install 'onceward[web]'"
        ) from None
    from onceward.workers.monitoring.logs import configure_logs

    configure_logs(form="json" if wants_json() else "text")
    made = None if given else secrets.token_urlsafe(24)
    site = create_app(backend(), made or given)
    with _listen(address, port) as listener:
        host = f"[{address}]" if ":" in address else address
        url = f"http://{host}:{listener.getsockname()[1]}"
        lines = [f"The console is at {url}"]
        if made:
            lines.append(f"{_TOKEN} is not set. Until the console stops, sign in with: {made}")
        emit({"url": url, "token": made}, lines)
        config = uvicorn.Config(
            site, log_config=None, access_log=False, timeout_graceful_shutdown=5
        )
        uvicorn.Server(config).run([listener])


def _is_loopback(address: str) -> bool:
    try:
        return ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def _listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        raise ConfigurationError(
            f"Cannot listen on port {port} of {address!r}: {error.strerror}. "
            "Choose another --port or --address."
        ) from None
