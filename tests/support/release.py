"""The released version's own code, run in processes beside this version's."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from tests.support.cluster import ROOT

COMMIT = "18d1bd7"
_FOLDERS = ("onceward", "models", "tasks", "workers")


class Release:
    """Its processes import `onceward` from `folder`, and `tests` from this checkout."""

    def __init__(self, folder):
        self.folder = folder
        archive = subprocess.run(
            ["git", "archive", COMMIT, *_FOLDERS], cwd=ROOT, capture_output=True, check=False
        )
        assert archive.returncode == 0, (
            f"This test needs the commit {COMMIT}, so a clone with its history: {archive.stderr}"
        )
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        # The safe path keeps the working directory, which has this version, from coming first.
        self.env = {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}", "PYTHONSAFEPATH": "1"}

    def worker(self, cluster, app, *options):
        """`app` may use only what the release has."""
        return cluster.worker(app, *options, env=self.env)

    @contextmanager
    def client(self, cluster):
        with subprocess.Popen(
            [sys.executable, "-m", "tests.support.release_client", cluster.client.owner],
            env=cluster.env | self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                assert process.stdout.readline().startswith(str(self.folder))
                yield _Client(process)
            finally:
                process.kill()


class _Client:
    """Has the methods of `Client`. They take and give JSON values, and a stream as a list."""

    def __init__(self, process):
        self._process = process

    def __getattr__(self, method):
        return partial(self._call, method)

    def _call(self, method, *arguments, **options):
        print(json.dumps([method, arguments, options]), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        assert reply, f"The released client's {method} raised: see its traceback."
        return json.loads(reply)
