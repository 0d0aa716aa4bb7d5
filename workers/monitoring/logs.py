"""Log lines, as text or JSON. One that is written on a run's behalf carries the run's id."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from onceward.core.credentials import without_credentials
from onceward.workers.loading import locate

if TYPE_CHECKING:
    from onceward.tasks.engine.observer import Executing

LogFormat = Literal["text", "json"]
LogLevel = Literal["debug", "info", "warning", "error"]

# These handle prompts and results, and quote them even in warnings. "client" is the MCP SDK's.
_WITHHELD = {"anthropic", "client", "httpcore2", "httpx2", "mcp", "openai", "pydantic_ai"}
# Their tracebacks are long and end in a message that may quote a value.
_WITHOUT_TRACEBACK = {"asyncio", "celery", "concurrent", "kombu", "psycopg", "redis", "sqlalchemy"}


_run_id: ContextVar[str | None] = ContextVar("onceward_run_id", default=None)


def configure_logs(level: LogLevel = "info", form: LogFormat = "text", app: str = "") -> None:
    """The level is that of Onceward and of the package that `app` names.

    Every other logger stays at warnings, since HTTP clients log headers and bodies below that.
    """
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter(form))
    number = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(handlers=[handler], level=max(number, logging.WARNING), force=True)
    logging.captureWarnings(True)
    for name in {"onceward", *_packages(app)}:
        logging.getLogger(name).setLevel(number)


@contextmanager
def naming_run(execution: "Executing") -> Iterator[None]:
    token = _run_id.set(execution.run_id)
    try:
        yield
    finally:
        _run_id.reset(token)


def _packages(app: str) -> list[str]:
    target = app.strip().partition(":")[0]
    if not target.endswith(".py"):
        return [target.partition(".")[0]] if target else []
    return [locate(Path(target).expanduser().resolve())[1].partition(".")[0]]


class _Formatter(logging.Formatter):
    def __init__(self, form: LogFormat) -> None:
        super().__init__()
        self._form = form

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        run_id = _run_id.get()
        message, traceback = map(without_credentials, self._content(record))
        if self._form == "json":
            line = {"time": time, "level": record.levelname.lower(), "logger": record.name}
            optional = {"run_id": run_id, "traceback": traceback}
            return json.dumps(
                line | {"message": message} | {k: v for k, v in optional.items() if v}
            )
        source = f"{record.name} [{run_id}]" if run_id else record.name
        return f"{time} {record.levelname} {source}: {message}\n{traceback}".rstrip("\n")

    def _content(self, record: logging.LogRecord) -> tuple[str, str]:
        package = record.name.partition(".")[0]
        error = record.exc_info[1] if record.exc_info else None
        cause = f" ({type(error).__name__})" if error else ""
        if package in _WITHHELD:
            place = f"{record.pathname}:{record.lineno}"
            return f"A message from {place} is withheld, as it may quote a prompt{cause}.", ""
        if package in _WITHOUT_TRACEBACK or record.name == "py.warnings":
            return record.getMessage().partition("\n")[0] + cause, ""
        traceback = self.formatException(record.exc_info) if record.exc_info and error else ""
        return record.getMessage(), traceback
