import io
import json
import os
import sys
from dataclasses import dataclass

import pytest

from onceward.cli import run


@dataclass
class Outcome:
    status: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def no_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("ONCEWARD_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


@pytest.fixture
def cli(no_settings, any_rig, monkeypatch, capsysbinary):
    """Runs a command in this process, on the servers of `any_rig`."""
    monkeypatch.setenv("ONCEWARD_DATABASE_URL", any_rig.settings.database_url)
    monkeypatch.setenv("ONCEWARD_BROKER_URL", any_rig.settings.broker_url)

    def invoke(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = run([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Outcome(status, out, err.decode())

    return invoke
