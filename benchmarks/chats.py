"""Chat turns through the providers' real SDKs, streamed from a server in another process."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import uuid4

from benchmarks import chat_server, shop
from benchmarks.engines import ROOT, Engine, Servers
from onceward.workers.servers import ChildProcess, free_port

ANSWER = "".join(chat_server.ANSWER)


@contextmanager
def provider(servers: Servers) -> Iterator[dict[str, str]]:
    """Gives the environment in which the SDKs find it."""
    port = free_port()
    command = [sys.executable, "-m", "benchmarks.chat_server", str(port)]
    process = ChildProcess(command, servers.folder / f"{uuid4()}.log", env=os.environ, cwd=ROOT)
    try:
        process.wait_until(lambda: "is ready" in process.output())
        yield chat_server.environment(port)
    finally:
        process.kill()


def chat_cost(engine: Engine, agent: str) -> dict[str, float]:
    """Milliseconds of CPU a turn, by process."""
    converse(engine, agent, 2)
    before = engine.cpu_seconds()
    converse(engine, agent, shop.TURNS)
    turns = shop.SESSIONS * shop.TURNS
    return {k: (v - before[k]) / turns * 1000 for k, v in engine.cpu_seconds().items()}


def converse(engine: Engine, agent: str, turns: int) -> None:
    sessions = [uuid4().hex for _ in range(shop.SESSIONS)]
    for _ in range(turns):
        for run_id in [engine.say(agent, shop.QUESTION, session) for session in sessions]:
            engine.wait(run_id, ANSWER)
