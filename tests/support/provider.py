"""A scripted model provider on loopback, for the real OpenAI and Anthropic SDKs to talk to.

    with Provider() as provider:
        provider.script(Reply(calls=[("refund", {"order": "7"})]), "Refunded.", when="order 7")
        # Start a worker with `provider.env`, and give its agent one of the names in MODELS.
        assert [request.fault for request in provider.requests] == [None, None]

Like the real ones, it answers 400 to a transcript with a dangling call or an orphan result.
"""

import json
import select
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.provider_wire import EVENTS, entries, fault_in, response_object

KEY = "key-of-the-scripted-provider"
MODELS = {
    "chat": "openai-chat:gpt-4o",
    "responses": "openai:gpt-6.1-sol",
    "anthropic": "anthropic:claude-sonnet-4-6",
}
_PATHS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "anthropic"}


@dataclass
class Refusal:
    """An HTTP error, such as `Refusal(429, headers={"Retry-After": "2"})`."""

    status: int
    message: str = "Scripted refusal"
    code: str | None = None
    headers: dict = field(default_factory=dict)

    def body(self):
        kinds = {429: "rate_limit_error", 401: "authentication_error", 529: "overloaded_error"}
        kind = kinds.get(
            self.status, "api_error" if self.status >= 500 else "invalid_request_error"
        )
        return {
            "type": "error",
            "error": {"type": kind, "code": self.code, "message": self.message},
        }


@dataclass
class Reply:
    text: str | list = ""
    """Streamed word by word, or in exactly the pieces of a list."""
    calls: list = field(default_factory=list)
    """(tool, arguments) pairs. Arguments given as a string are sent as they are."""
    thinking: str = ""
    search: str = ""
    """The query of a provider-side web search."""
    usage: tuple | None = (11, 7)
    finish: str | None = None
    """The protocol's own finish reason, if not the usual one."""
    hang: bool = False
    """Stream the content, then wait for `release()` or for the client to leave."""
    cut: str | None = None
    """Stop after the content: "reset" breaks the connection, "eof" ends the body cleanly."""
    error: Refusal | None = None
    """An error event to send after the content, in place of the ending."""
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.released.set()


@dataclass
class Request:
    protocol: str
    body: dict
    headers: dict
    at: float
    """By `time.monotonic`, like `disconnected_at`."""
    fault: str | None
    """Why the transcript was refused, if it was."""
    hanging: bool = False
    disconnected_at: float | None = None

    @property
    def transcript(self):
        """("user" or "assistant", text) and ("call" or "result", id), in any protocol."""
        return list(entries(self.protocol, self.body))

    @property
    def prompt(self):
        """The latest text from the user."""
        return next((text for kind, text in reversed(self.transcript) if kind == "user"), "")


class Provider:
    def __init__(self):
        self.requests = []
        self.stored = {}
        """What `GET /v1/responses/ID` finds. A reply that was cut or left is finished there."""
        self._scripts = {}
        self._lock = threading.Lock()
        self._closed = False
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": KEY,
            "NO_PROXY": "127.0.0.1",
        }
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._closed = True
        self._server.shutdown()
        self._server.server_close()

    def script(self, *replies, when=""):
        """Queue replies, one per request: a string, `Reply`, `Refusal` or function of `Request`.

        With `when`, only requests whose latest user text contains it take them, so that turns can
        share the provider.
        """
        with self._lock:
            self._scripts.setdefault(when, deque()).extend(replies)

    def requests_for(self, when):
        return [request for request in self.requests if when in request.prompt]

    def _take(self, request):
        prompt = request.prompt
        with self._lock:
            self.requests.append(request)
            id = len(self.requests)
            if request.fault:
                return id, Refusal(400, request.fault)
            fitting = [when for when, queue in self._scripts.items() if queue and when in prompt]
            if not fitting:
                return id, Refusal(400, "Nothing is scripted for this request")
            reply = self._scripts[max(fitting, key=len)].popleft()
        reply = reply(request) if callable(reply) else reply
        return id, Reply(reply) if isinstance(reply, str) else reply


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        found = self.server.provider.stored.get(self.path.partition("?")[0].rpartition("/")[2])
        self._send(200 if found else 404, found or Refusal(404, "No such response").body())

    def do_POST(self):
        provider = self.server.provider
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = _PATHS[self.path.partition("?")[0]]
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(protocol, body, headers, time.monotonic(), fault_in(protocol, body))
        id, reply = provider._take(request)
        if isinstance(reply, Refusal):
            self._send(reply.status, reply.body(), reply.headers)
            return
        if protocol == "responses" and body.get("store") is not False:
            provider.stored[f"resp_{id}"] = response_object(reply, id, body["model"])
        content, ending = EVENTS[protocol](reply, id, body["model"])
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self._stream(content)
        if (reply.hang and not self._hang(request, reply)) or reply.cut == "reset":
            return
        if not reply.cut:
            self._stream([reply.error.body()] if reply.error else ending)
        self.wfile.write(b"0\r\n\r\n")

    def _hang(self, request, reply):
        """Whether the reply was released while the client was still there."""
        request.hanging = True
        client = select.poll()
        client.register(self.connection, select.POLLIN)
        while not reply.released.is_set():
            if client.poll(100) or self.server.provider._closed:
                request.disconnected_at = time.monotonic()
                return False
        return True

    def _begin(self, status, headers):
        self.send_response(status)
        # A pooled connection would outlive its test, and warn in whichever one collects it.
        self.send_header("Connection", "close")
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, status, body, headers=None):
        data = json.dumps(body).encode()
        own = {"Content-Type": "application/json", "Content-Length": len(data)}
        self._begin(status, {**own, **(headers or {})})
        self.wfile.write(data)

    def _stream(self, events):
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data.encode()))
