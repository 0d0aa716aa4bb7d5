"""The world outside: a process of its own that takes requests and keeps the books.

It outlives every fault. Its answers are slow, and some are lost. Some requests land after their
sender was told that they had failed.
"""

import json
import os
import random
import socket
import socketserver
import sys
import threading
import time
from collections import Counter, defaultdict

from onceward.workers.servers import LOOPBACK

PORT_VARIABLE = "CHAOS_OUTSIDE_PORT"
LEASE_SECONDS = 2
TOOL_SECONDS = 3

# `quiet_at` is at least one lease past an attempt's deadline.
_LAST_LANDING = 0.75 * LEASE_SECONDS
_FATES = {"answered": 92, "landed late": 4, "answer lost": 2, "request lost": 2}


class Books:
    def __init__(self, seed):
        self._seed = seed
        self._lock = threading.Lock()
        self._requests = Counter()
        self._landings = defaultdict(list)
        """By effect key, when each effect lands or landed."""
        self._fates = Counter()
        self._notes = defaultdict(list)
        self._calls = threading.Condition()
        self._callers = Counter()

    def await_request(self, pid, seconds):
        """Return as soon as that process sends another request, or after `seconds`."""
        with self._calls:
            before = self._callers[pid]
            self._calls.wait_for(lambda: self._callers[pid] > before, seconds)

    def act(self, pid, key, label, deadline, deduplicate):
        with self._calls:
            self._callers[pid] += 1
            self._calls.notify_all()
        with self._lock:
            self._requests[key] += 1
            chance = random.Random(f"{self._seed} {label} {self._requests[key]}")
        (fate,) = chance.choices(list(_FATES), list(_FATES.values()))
        time.sleep(chance.uniform(0, 0.1))
        with self._lock:
            now, last = time.time(), deadline + _LAST_LANDING
            if now > last:
                fate = "expired"
            elif fate != "request lost" and not (deduplicate and self._landings[key]):
                late = fate == "landed late"
                self._landings[key].append(chance.uniform(now, last) if late else now)
            self._fates[fate] += 1
        time.sleep(chance.uniform(0, 0.4))
        return fate

    def note(self, topic, entry):
        with self._lock:
            self._notes[topic].append(entry)

    def has_landed(self, key):
        with self._lock:
            return any(at <= time.time() for at in self._landings.get(key, ()))

    def totals(self):
        with self._lock:
            effects = {key: len(times) for key, times in self._landings.items()}
            return {
                "requests": dict(self._requests),
                "effects": effects,
                "fates": self._fates,
                "notes": self._notes,
            }


def ask(question, *arguments, port=None):
    """Call a method of the `Books`."""
    address = (LOOPBACK, port or int(os.environ[PORT_VARIABLE]))
    with socket.create_connection(address) as connection, connection.makefile("rw") as stream:
        print(json.dumps([question, *arguments]), file=stream, flush=True)
        return json.loads(stream.readline())


def serve(port, seed):
    books = Books(seed)

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            if (line := self.rfile.readline()).endswith(b"\n"):
                question, *arguments = json.loads(line)
                self.wfile.write(json.dumps(getattr(books, question)(*arguments)).encode() + b"\n")

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 1024

        def handle_error(self, request, client_address):
            if not isinstance(sys.exception(), ConnectionError):  # Else its sender was killed.
                super().handle_error(request, client_address)

    with Server((LOOPBACK, port), Handler) as server:
        print("The world is ready", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2])
