"""The worker of `onceward dev`: started with `.env`, shown in the terminal, and replaced."""

import os
import signal
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from onceward.core.errors import ConfigurationError
from onceward.core.quoting import first_few
from onceward.models.db.database import Database
from onceward.models.engine.workers import list_workers
from onceward.workers.dev.env_file import read_env_file
from onceward.workers.dev.stack import URL_VARIABLES, LocalStack
from onceward.workers.servers import ChildProcess

_SLOW_DRAIN_SECONDS = 3.0
_WAITING = "Waiting for the next save. Runs are kept."


@dataclass(frozen=True, slots=True, kw_only=True)
class Terminal:
    note: Callable[[str], None]
    warn: Callable[[str, str], None]
    """Takes a code and a message."""


class DevWorker:
    """At most one process at a time, so that the old code never takes a turn meant for the new.

    A `patient` one outlives its process, and waits for `reload`.
    """

    def __init__(
        self, stack: LocalStack, app: str, env_file: Path, terminal: Terminal, *, patient: bool
    ) -> None:
        self.agents: Sequence[str] | None = None
        """Those that the present process serves, once it does."""
        self.variables: dict[str, str] = {}
        self._stack, self._app, self._env_file = stack, app, env_file
        self._terminal, self._patient = terminal, patient
        self._database = Database(stack.database_url)
        self._process: ChildProcess | None = None
        self._log: IO[str] | None = None
        self._has_served = self._draining = False
        self._slow_at = float("inf")

    @property
    def settings(self) -> dict[str, str]:
        """The variables of `.env` that are Onceward's own."""
        return {k: v for k, v in self.variables.items() if k.startswith("ONCEWARD_")}

    def start(self) -> None:
        try:
            self.variables = self._read_variables()
        except ConfigurationError as error:
            if not self._patient:
                raise
            self._terminal.warn(error.code, f"{error.message} {_WAITING}")
            return
        self._process = self._stack.start("worker", "worker", self._app, defaults=self.variables)
        self._log = self._log or self._process.log.open(errors="replace")

    def reload(self, changed: Sequence[Path]) -> None:
        """Drain the process, however long its tools take: a kill would leave them unknown."""
        if self._draining:
            return
        names = first_few([os.path.relpath(path) for path in changed])
        self._terminal.note(f"Reloading, for a change to {names}.")
        self._patient = True
        if self._process is None:
            self.start()
        else:
            self._draining, self._slow_at = True, time.monotonic() + _SLOW_DRAIN_SECONDS
            self._process.send_signal(signal.SIGTERM)

    def tend(self) -> int | None:
        """Call it often. It gives an exit status if the process has ended and none will follow."""
        if self._process is None:
            return None
        status = self._process.wait(0)
        self._relay()
        if status is None:
            self._follow(self._process)
            return None
        self._process, self.agents, self._slow_at = None, None, float("inf")
        status = status if status >= 0 else 128 - status
        if self._draining:
            self._draining = False
            self.start()
        elif self._patient:
            self._terminal.warn("worker_exited", f"The worker exited with {status}. {_WAITING}")
        else:
            return status
        return None

    def stop(self) -> None:
        if self._process:
            self._process.stop()

    def close(self) -> None:
        self._relay()
        self._database.close()
        if self._log:
            self._log.close()

    def _follow(self, process: ChildProcess) -> None:
        if time.monotonic() > self._slow_at:
            self._slow_at = float("inf")
            self._terminal.note("The old worker is finishing its tools and model requests first.")
        if self.agents is not None or self._draining:
            return
        # Its row, since at a log level above `info` it does not say that it is ready.
        for worker in self._database.read(list_workers):
            if worker.alive and worker.presence.name.startswith(f"onceward-{process.pid}-"):
                self.agents = worker.presence.agents
                if self._has_served:
                    self._terminal.note(f"Reloaded. Agents: {first_few(self.agents)}")
                self._has_served = True

    def _relay(self) -> None:
        for line in self._log or ():
            self._terminal.note(line.rstrip("\n"))

    def _read_variables(self) -> dict[str, str]:
        path, warn = self._env_file, self._terminal.warn
        file = read_env_file(path)
        if lines := first_few([str(number) for number in file.bad_lines]):
            warn("settings_ignored", f"Skipped what is not NAME=value in {path}, at line {lines}.")
        variables = file.variables
        if urls := [it for it, value in variables.items() if value and it.upper() in URL_VARIABLES]:
            warn(
                "settings_ignored",
                f"`dev` uses its own database, broker and store, not {', '.join(urls)} of {path}. "
                "A backend that loads that file will not reach this stack.",
            )
        differing = [it for it, value in variables.items() if os.environ.get(it, value) != value]
        if names := first_few([it for it in differing if variables[it] and it not in urls]):
            warn("settings_ignored", f"The environment wins over {path} for {names}.")
        return variables
