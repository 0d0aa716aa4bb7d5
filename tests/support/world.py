"""The world outside Onceward's database: a ledger of effects, and gates that tools wait at.

It is a folder, so a test and its worker processes share it.
"""

import hashlib
import json
import os
from pathlib import Path

from tests.support.waiting import until

VARIABLE = "TEST_WORLD"


class World:
    def __init__(self, folder=None):
        """With no folder, the one that this worker process was started with."""
        self.folder = Path(folder or os.environ[VARIABLE])
        self.folder.mkdir(parents=True, exist_ok=True)

    def record(self, topic, entry=None):
        with self._path(topic, "ledger").open("a") as ledger:
            ledger.write(json.dumps(entry) + "\n")

    def entries(self, topic):
        path = self._path(topic, "ledger")
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines]

    def count(self, topic):
        return len(self.entries(topic))

    def wait_for(self, topic, count=1):
        until(lambda: self.count(topic) >= count, what=f"{count} of {topic!r}")

    def open(self, gate):
        self._path(gate, "gate").touch()

    def pass_gate(self, gate):
        until(self._path(gate, "gate").exists, timeout=110, what=f"gate {gate!r}")

    def _path(self, name, suffix):
        return self.folder / f"{hashlib.sha256(name.encode()).hexdigest()[:24]}.{suffix}"
