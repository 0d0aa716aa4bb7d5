"""A scripted model provider on loopback, for the real SDKs to talk to.

    with Provider() as provider:
        provider.script(Reply(calls=[("refund", {"order": "7"})]), "Refunded.", when="order 7")
        # Start a worker with `provider.env`, and give its agent one of the names in MODELS.
        assert [request.fault for request in provider.requests] == [None, None]

It answers 400 to what the real ones refuse: see `provider_rules`.
"""

import json
import select
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from tests.support.provider_errors import Refusal, filtered, overflow
from tests.support.provider_rules import entries, fault_in, signature_for
from tests.support.provider_wire import EVENTS, frame, response_object

__all__ = ["ALL_MODELS", "KEY", "MODELS", "Provider", "Refusal", "Reply", "Request"]

KEY = "key-of-the-scripted-provider"
MODELS = {
    "chat": "openai-chat:gpt-4o",
    "responses": "openai:gpt-6.1-sol",
    "anthropic": "anthropic:claude-sonnet-4-6",
}
ALL_MODELS = {
    **MODELS,
    "google": "google:gemini-3-flash-preview",
    "bedrock": "bedrock:global.anthropic.claude-sonnet-5-5",
}
_PATHS = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "anthropic",
    ":streamGenerateContent": "google",
    "/converse-stream": "bedrock",
}


@dataclass
class Reply:
    text: str | list = ""
    """Streamed word by word, or in exactly the pieces of a list."""
    calls: list = field(default_factory=list)
    """(tool, arguments) or (tool, arguments, id). Arguments in a string are sent as they are."""
    thinking: str = ""
    search: str = ""
    """The query of a provider-side web search."""
    usage: tuple | None = (11, 7)
    finish: str | None = None
    """Either "length", "content_filter" or a protocol's own word. For chat, "none" sends none."""
    hang: bool = False
    """Stream the content, then wait for `release()` or for the client to leave."""
    cut: str | None = None
    """Stop after the content: "reset" breaks the connection, "eof" ends the body cleanly.
    "drop" closes it with no answer at all."""
    error: Refusal | None = None
    """An error event to send after the content, in place of the ending."""
    released: threading.Event = field(default_factory=threading.Event)
    cached: int = 0
    cache_write: int = 0
    """Both are part of the input tokens in `usage`, as `reasoning` is of the output tokens."""
    reasoning: int = 0
    endless: bytes | bool = False
    """Repeat the content's first long event, or these bytes, until the client leaves."""
    background: bool = False
    """Set from the request."""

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
    raw: bytes = b""
    model: str = ""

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
        self.window = None
        """The most tokens in a request, at four bytes each."""
        self.overflow = overflow
        """Makes the refusal past the window, from the protocol, the tokens and the window."""
        self.banned = None
        """The content filter refuses any request that holds this word."""
        self.retrieval_error = None
        """The `Refusal` that any `GET` is answered with."""
        self.cancelled = []
        """The ids of the background responses that were cancelled."""
        self.otherwise = lambda _: Refusal(400, "Nothing is scripted for this request")
        """Gives the reply to a request that no script has one for."""
        self._background = {}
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
            "GOOGLE_GEMINI_BASE_URL": self.url,
            "GOOGLE_API_KEY": KEY,
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_ACCESS_KEY_ID": "scripted",
            "AWS_SECRET_ACCESS_KEY": KEY,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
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

    def reset(self):
        for each in (self.requests, self.stored, self.cancelled, self._scripts, self._background):
            each.clear()
        self.window, self.overflow, self.banned = None, overflow, None
        self.retrieval_error = None

    def requests_for(self, when):
        return [request for request in self.requests if when in request.prompt]

    def _take(self, request):
        prompt = request.prompt
        with self._lock:
            self.requests.append(request)
            id = len(self.requests)
            if request.fault:
                return id, Refusal(400, request.fault)
            if self.window and (tokens := len(request.raw) // 4) > self.window:
                return id, self.overflow(request.protocol, tokens, self.window)
            if self.banned and self.banned.encode() in request.raw:
                return id, filtered(request.protocol) or Reply(finish="content_filter")
            fitting = [when for when, queue in self._scripts.items() if queue and when in prompt]
            reply = self._scripts[max(fitting, key=len)].popleft() if fitting else self.otherwise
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
        provider, id = self.server.provider, self.path.partition("?")[0].rpartition("/")[2]
        if error := provider.retrieval_error:
            self._send(error.status, error.body())
            return
        found = provider.stored.get(id)
        if id in provider.cancelled:
            found = {**found, "status": "cancelled", "output": []}
        elif (reply := provider._background.get(id)) and not reply.released.is_set():
            found = {**found, "status": "in_progress", "output": []}
        self._send(200 if found else 404, found or Refusal(404, "No such response").body())

    def do_POST(self):
        provider, path = self.server.provider, unquote(self.path.partition("?")[0])
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if path.endswith("/cancel"):
            self._cancel(path.split("/")[-2])
            return
        body = json.loads(raw)
        protocol = next(name for end, name in _PATHS.items() if path.endswith(end))
        model = body.get("model") or path.split("/")[-2 if protocol == "bedrock" else -1]
        model = model.removesuffix(":streamGenerateContent")
        headers = {name.lower(): value for name, value in self.headers.items()}
        fault = fault_in(protocol, body, model)
        request = Request(protocol, body, headers, time.monotonic(), fault, raw=raw, model=model)
        id, reply = provider._take(request)
        if isinstance(reply, Refusal):
            self._send(reply.status, reply.body(protocol), reply.all_headers(protocol))
        elif reply.cut == "drop":
            self.close_connection = True
        else:
            self._reply(request, id, replace(reply, background=bool(body.get("background"))))

    def _cancel(self, id):
        provider = self.server.provider
        if provider.stored.get(id, {}).get("background"):
            provider.cancelled.append(id)
            self._send(200, {**provider.stored[id], "status": "cancelled", "output": []})
        else:
            self._send(400, Refusal(400, "Only a background response can be cancelled").body())

    def _reply(self, request, id, reply):
        provider, protocol = self.server.provider, request.protocol
        if protocol == "responses" and request.body.get("store") is not False:
            provider.stored[f"resp_{id}"] = response_object(reply, id, request.model)
            if reply.background and (reply.hang or reply.cut):  # It goes on until `release()`.
                provider._background[f"resp_{id}"] = reply
        signature = signature_for(protocol, request.body, id) if reply.thinking else ""
        content, ending = EVENTS[protocol](reply, id, request.model, signature)
        kind = (
            "application/vnd.amazon.eventstream" if protocol == "bedrock" else "text/event-stream"
        )
        self._begin(200, {"Content-Type": kind, "Transfer-Encoding": "chunked"})
        frames = [frame(protocol, event) for event in content]
        if reply.endless:
            self._stream_for_ever(request, reply, frames)
        self._stream(frames)
        if (reply.hang and not self._hang(request, reply)) or reply.cut == "reset":
            return
        if not reply.cut:
            last = [reply.error.event(protocol)] if reply.error else ending
            self._stream(frame(protocol, event) for event in last)
        self.wfile.write(b"0\r\n\r\n")

    def _stream_for_ever(self, request, reply, frames):
        longest = next(i for i, f in enumerate(frames) if 2 * len(f) > max(map(len, frames)))
        try:
            self._stream(frames[:longest])
            while True:
                self._stream([frames[longest] if reply.endless is True else reply.endless])
        finally:
            request.disconnected_at = time.monotonic()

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

    def _stream(self, frames):
        for data in frames:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
