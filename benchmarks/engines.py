"""Both engines behind one interface, on the same private servers."""

import os
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from uuid import uuid4

import psutil
from dbos import DBOSClient, EnqueueOptions, WorkflowHandle

from onceward import Client
from onceward.models.migrate import migrate
from onceward.workers.servers import ChildProcess, RedisServer
from tests.support.postgres import PostgresServer

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Servers:
    postgres: PostgresServer
    redis: RedisServer
    folder: Path


@contextmanager
def private_servers() -> Iterator[Servers]:
    with (
        tempfile.TemporaryDirectory(prefix="onceward-bench-") as folder,
        PostgresServer(fsync=True) as postgres,
        RedisServer(Path(folder)) as redis,
    ):
        yield Servers(postgres, redis, Path(folder))


class Engine(ABC):
    """An empty database, a client, and the workers that are started on it."""

    name: str

    def __init__(self, servers: Servers) -> None:
        self.servers = servers
        self.database_url = servers.postgres.create_database()
        self.workers: list[ChildProcess] = []
        self._cleanup = ExitStack()
        self._cleanup.callback(servers.postgres.drop_database, self.database_url)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @abstractmethod
    def start_worker(self, *, env: Mapping[str, str] | None = None) -> ChildProcess: ...

    @abstractmethod
    def submit(self, agent: str) -> str: ...

    @abstractmethod
    def say(self, agent: str, text: str, session: str) -> str:
        """Submit a turn of a chat."""

    @abstractmethod
    def wait(self, run_id: str, answer: str = "done") -> None:
        """Raise unless the turn completes with its answer."""

    def run_all(self, agent: str, count: int) -> float:
        """Seconds from the first submit to the last result."""
        started = time.perf_counter()
        for run_id in [self.submit(agent) for _ in range(count)]:
            self.wait(run_id)
        return time.perf_counter() - started

    def cpu_seconds(self) -> dict[str, float]:
        return {
            "client": time.process_time(),
            "worker": sum(cpu_seconds(worker.pid) for worker in self.workers if worker.running),
            "servers": cpu_seconds(self.servers.postgres.pid),
        }

    def _spawn(self, arguments: Sequence[object], env: Mapping[str, str]) -> ChildProcess:
        process = ChildProcess(
            [sys.executable, "-m", *map(str, arguments)],
            self.servers.folder / f"{uuid4()}.log",
            env={**os.environ, **env},
            cwd=ROOT,
        )
        self._cleanup.callback(process.kill)
        process.wait_until(lambda: "is ready" in process.output())
        self.workers.append(process)
        return process


class Onceward(Engine):
    """Default settings: task events on, 32 slots, a lease of 10 s."""

    name = "Onceward"

    def __init__(self, servers: Servers) -> None:
        super().__init__(servers)
        migrate(self.database_url)
        self.client = Client("bench", database_url=self.database_url, broker_url=servers.redis.url)
        self._cleanup.callback(servers.redis.restart)
        self._cleanup.callback(self.client.close)

    def start_worker(
        self,
        *options: object,
        env: Mapping[str, str] | None = None,
        fleet: str = "fleet",
        module: str = "onceward_app",
    ) -> ChildProcess:
        urls = {
            "ONCEWARD_DATABASE_URL": self.database_url,
            "ONCEWARD_BROKER_URL": self.servers.redis.url,
        }
        arguments = ["onceward", "worker", f"benchmarks.{module}:{fleet}", *options]
        return self._spawn(arguments, {**urls, **(env or {})})

    def submit(self, agent: str, session: str | None = None) -> str:
        if agent == "five-steps":
            return self.start(agent)
        key = uuid4().hex
        return self.client.submit(agent, "Go on.", session=session or key, key=key).run_id

    def start(self, workflow: str, **arguments: object) -> str:
        return self.client.workflows.start(workflow, arguments, key=uuid4().hex).run_id

    def say(self, agent: str, text: str, session: str) -> str:
        return self.client.submit(agent, text, session=session, key=uuid4().hex).run_id

    def wait(self, run_id: str, answer: str = "done") -> None:
        run = self.client.wait(run_id, timeout=300)
        if (run.status, run.text or run.output) != ("completed", answer):
            raise RuntimeError(f"Run {run_id} is {run.status}: {run.error}")

    def cpu_seconds(self) -> dict[str, float]:
        spent = super().cpu_seconds()
        spent["servers"] += cpu_seconds(self.servers.redis.process.pid)
        return spent


class Dbos(Engine):
    name = "DBOS"

    def __init__(self, servers: Servers, *, poll: float, concurrency: int = 128) -> None:
        super().__init__(servers)
        self._concurrency, self._poll = concurrency, poll
        self._client = DBOSClient(system_database_url=self.database_url)
        self._handles: dict[str, WorkflowHandle[str]] = {}
        self._cleanup.callback(self._client.destroy)

    def start_worker(
        self, *, env: Mapping[str, str] | None = None, module: str = "dbos_app"
    ) -> ChildProcess:
        arguments = [f"benchmarks.{module}", self.database_url, self._concurrency, self._poll]
        return self._spawn(arguments, env or {})

    def submit(self, agent: str, *arguments: object) -> str:
        options = EnqueueOptions(workflow_name=agent, queue_name="turns", workflow_id=uuid4().hex)
        handle = self._client.enqueue(options, *arguments)
        self._handles[handle.workflow_id] = handle
        return handle.workflow_id

    def say(self, agent: str, text: str, session: str) -> str:
        return self.submit(agent, text, session)

    def wait(self, run_id: str, answer: str = "done") -> None:
        handle = self._handles.pop(run_id)
        if handle.get_result(polling_interval_sec=self._poll) != answer:
            raise RuntimeError(f"Workflow {run_id} gave a wrong answer.")


def cpu_seconds(pid: int) -> float:
    """Of the process and its children, those that have exited too."""
    process = psutil.Process(pid)
    total = sum(process.cpu_times()[:4])
    for child in process.children():
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return float(total)
