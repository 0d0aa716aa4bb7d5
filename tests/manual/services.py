"""The other side of the recipes: a payment API and a mail provider, on loopback."""

import json
import threading
from collections import Counter
from contextlib import contextmanager
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.controller import Controller

from onceward.workers.servers import LOOPBACK, free_port


@contextmanager
def serving(service):
    """Gives a URL whose requests go to `service.get` and `service.post`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(*service.get(**dict(parse_qsl(urlsplit(self.path).query))))

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.reply(*service.post(body, self.headers["Idempotency-Key"]))

        def reply(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


class Payments:
    def __init__(self):
        self.refunds, self.by_key = [], {}
        self.honours_keys = False
        self.status_after_paying = 201
        self.failing_look_ups = False

    def post(self, body, key):
        if body["order"] != "7":
            return 422, {"error": "There is no such order."}
        if not (self.honours_keys and key in self.by_key):
            self.by_key[key] = {"id": len(self.refunds), **body}
            self.refunds.append(self.by_key[key])
        return self.status_after_paying, self.by_key[key]

    def get(self, order):
        if self.failing_look_ups:
            return 503, []
        return 200, [refund for refund in self.refunds if refund["order"] == order]


class Mail:
    """Its log shows a message only from the third time that it is asked for."""

    def __init__(self):
        self.delivered, self._asked = [], Counter()

    @contextmanager
    def receiving(self):
        server = Controller(self, hostname=LOOPBACK, port=free_port(), server_hostname="mail")
        server.start()
        try:
            yield server.port
        finally:
            server.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.delivered.append(message_from_bytes(envelope.content)["Message-ID"].strip())
        return "250 OK"

    def get(self, message_id):
        self._asked[message_id] += 1
        logged = self._asked[message_id] >= 3
        return 200, [it for it in self.delivered if logged and it == message_id]
