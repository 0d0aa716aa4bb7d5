"""Each way in, as a function of what is sent. All raise `OncewardError` when they refuse."""

import contextlib
import io
import json
import tempfile
from functools import cache
from pathlib import Path
from uuid import uuid4

from fastapi import FastAPI
from fastapi.testclient import TestClient

from onceward import AsyncClient, Client, Grant, OncewardError, Script
from onceward.cli import run
from onceward.core.errors import Failure
from onceward.core.scripts.requests import read_request
from onceward.core.settings import load_settings
from onceward.service.backend import Backend
from onceward.service.broker_commands import take_in
from onceward.web import router

ID = str(uuid4())
MAIN = "def main(ctx, inputs): pass\n"


@cache
def application():
    app = FastAPI()
    grants = {"a": Grant(agent="a")}
    client = AsyncClient("alice")
    app.include_router(router(client, owner=lambda: "alice", agents=["a"], grants=grants))
    return app


def key():
    return str(uuid4())


def post(path):
    def send(body):
        headers = {"Idempotency-Key": key(), "Content-Type": "application/json"}
        response = TestClient(application()).post(path, content=body, headers=headers)
        if response.is_error:
            raise OncewardError(response.json()["detail"], code=response.json()["code"])

    return send


def submit(fields):
    Client("alice").submit(**{"agent": "a", "text": "hi", "key": key()} | fields)


def answer(value):
    Client("alice").answer(ID, "w", value, key=key())


def resolve(result):
    Client("alice").resolve(ID, "h", "done", result=result, key=key())


def import_messages(messages):
    Client("alice").import_messages(key(), messages, key=key())


def tickets(operations):
    Client("alice").tickets.apply(operations, session=key(), key=key())


def propose(steps):
    Client("alice").plans.propose("a", "t", steps, session=key(), revision=0, key=key())


def approve(grant):
    plan = Client("alice").plans.propose("a", "t", ["s"], session=key(), revision=0, key=key())
    Client("alice").plans.approve(plan.proposal.id, revision=1, grant=grant, key=key())


def start(fields):
    Client("alice").scripts.start(Script(**{"source": MAIN} | fields), key=key())


def resume(state):
    Client("alice").scripts.resume(ID, state=state, key=key())


def from_script(line):
    if isinstance(request := read_request(line), Failure):
        raise OncewardError(request.message, code=request.code)


def broker(action, **defaults):
    def send(fields):
        command = {"schema_version": 1, "action": action, "owner": "alice", "key": key()}
        take_in(Backend(load_settings()), action, command | defaults | fields)

    return send


def command_line(*arguments):
    """`FILE` among the arguments stands for a file with the content that is sent."""

    def send(content):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "input.txt")
            file.write_bytes(content)
            with contextlib.redirect_stderr(io.StringIO()) as printed:
                run([*(str(file) if it == "FILE" else it for it in arguments), "--json"])
        error = json.loads(printed.getvalue())["error"]
        raise OncewardError(error["message"], code=error["code"])

    return send
