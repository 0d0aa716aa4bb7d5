"""`/health` and `/metrics` over HTTP, and asking a process for its health."""

import json
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer

from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from onceward.core.errors import ConfigurationError

LOOPBACK = "127.0.0.1"
_TIMEOUT_SECONDS = 5.0

Problems = Callable[[], list[str]]
"""What is wrong, a sentence each. Nothing means healthy."""


class StatusServer(ThreadingHTTPServer):
    """Listens from the moment it is made, and answers once started."""

    def __init__(
        self,
        address: str,
        port: int,
        problems: Problems,
        registry: CollectorRegistry,
        stuck: Callable[[], Mapping[str, int]] = dict,
    ) -> None:
        """`stuck` counts calls by tool or hook. A few of those leave a worker healthy."""
        self.problems, self.registry, self.stuck = problems, registry, stuck
        self.address_family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            super().__init__((address, port), _Handler)
        except (OSError, OverflowError) as error:
            raise ConfigurationError(
                f"Cannot listen on {address} port {port}: {error}. Choose another port or address."
            ) from None
        host = f"[{address}]" if ":" in address else address
        self.url = f"http://{host}:{self.server_address[1]}"

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own looks the name up, which can take seconds.

    def handle_error(self, request: object, client_address: object) -> None:
        """A scraper that hangs up is not worth a traceback."""

    def start(self) -> None:
        threading.Thread(
            target=self.serve_forever, args=(60,), name="onceward-http", daemon=True
        ).start()


class _Handler(BaseHTTPRequestHandler):
    server: StatusServer
    timeout = _TIMEOUT_SECONDS

    def do_GET(self) -> None:
        match self.path.partition("?")[0].rstrip("/"):
            case "/health":
                problems = self.server.problems()
                report = {"healthy": not problems, "problems": problems}
                stuck = self.server.stuck()
                body = json.dumps(report | {"stuck": stuck} if stuck else report)
                self._reply(503 if problems else 200, "application/json", body.encode())
            case "/metrics":
                encode, media_type = choose_encoder(self.headers.get("Accept", ""))
                self._reply(200, media_type, encode(self.server.registry))
            case _:
                self._reply(404, "text/plain", b"Ask for /health or /metrics.\n")

    def _reply(self, status: int, media_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def ask_for_problems(address: str, port: int) -> list[str]:
    """Ask the worker or exporter that listens there. Getting no answer is a problem too."""
    address = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(address, address)
    try:
        with closing(HTTPConnection(address, port, timeout=_TIMEOUT_SECONDS)) as connection:
            connection.request("GET", "/health")
            return [str(it) for it in json.load(connection.getresponse())["problems"]]
    except OSError as error:
        return [
            f"Nothing answers on {address} port {port}: {error}. "
            f"Start the process with --http-port {port}, or restart it if it hangs."
        ]
    except (HTTPException, ValueError, KeyError, TypeError):
        return [f"What answers on {address} port {port} is not Onceward. Check the port."]
