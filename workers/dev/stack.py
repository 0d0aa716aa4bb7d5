"""A private database and broker in a folder, and the processes that are started on them."""

import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from onceward.models.migrate import migrate
from onceward.workers.servers import ChildProcess, RedisServer, find_redis

URL_VARIABLES = ("ONCEWARD_DATABASE_URL", "ONCEWARD_BROKER_URL", "ONCEWARD_ARTIFACT_URL")


class LocalStack:
    """A migrated database and a broker in a folder. What it starts ends with `closing`."""

    def __init__(self, folder: Path, closing: ExitStack, *, redis_port: int | None = None) -> None:
        self.folder, self._closing = folder.absolute(), closing
        self.database_url = "sqlite:///" + quote(str(self.folder / "onceward.db"))
        self.redis: RedisServer | None = None
        self._started: set[str] = set()
        migrate(self.database_url)
        if find_redis():
            self.redis = closing.enter_context(RedisServer(self.folder, port=redis_port))
            self.broker_url = self.redis.url
        else:
            self.broker_url = "filesystem://" + quote(str(self.folder / "broker"))

    def start(
        self,
        name: str,
        *arguments: str,
        cwd: Path | None = None,
        defaults: Mapping[str, str] | None = None,
        **variables: str,
    ) -> ChildProcess:
        """Start `onceward ARGUMENTS` on this stack, logging to NAME.log.

        This process's environment wins over `defaults`, and `variables` win over both.
        """
        given = {**(defaults or {}), **os.environ}
        inherited = {key: value for key, value in given.items() if key.upper() not in URL_VARIABLES}
        own = {
            "ONCEWARD_DATABASE_URL": self.database_url,
            "ONCEWARD_BROKER_URL": self.broker_url,
            "PYTHONUNBUFFERED": "1",
        }
        log = self.folder / f"{name}.log"
        if name not in self._started:
            log.unlink(missing_ok=True)
            self._started.add(name)
        # -P, or a module in the working folder could stand in for one that Onceward imports.
        command = [sys.executable, "-P", "-m", "onceward", *arguments]
        process = ChildProcess(command, log, env=inherited | own | variables, cwd=cwd)
        process.name = name
        self._closing.callback(process.kill)
        return process
