"""Commands that run and check the fleet."""

import os
import threading
from contextlib import closing
from typing import Annotated, Literal

import typer

from onceward.cli.common import ExitCode, command, emit, settings, table, wants_json

app = typer.Typer()

_LOOPBACK = "127.0.0.1"
_METRICS_PORT = 9464
# How long a drained worker's exit handlers may take.
_EXIT_SECONDS = 2.0

Level = Annotated[
    Literal["debug", "info", "warning", "error"],
    typer.Option(envvar="ONCEWARD_LOG_LEVEL", case_sensitive=False, help="How much to log."),
]
Format = Annotated[
    Literal["text", "json"],
    typer.Option(envvar="ONCEWARD_LOG_FORMAT", case_sensitive=False, help="How to write logs."),
]
Address = Annotated[
    str, typer.Option(envvar="ONCEWARD_HTTP_ADDRESS", help="Where /health and /metrics listen.")
]
_HTTP_PORT = typer.Option(
    envvar="ONCEWARD_HTTP_PORT", min=1, max=65535, help="The port of /health and /metrics."
)


@command(app)
def worker(
    fleet: Annotated[
        str,
        typer.Argument(
            metavar="APP", envvar="ONCEWARD_APP", help="The fleet, as module:attribute."
        ),
    ],
    concurrency: Annotated[
        int, typer.Option(envvar="ONCEWARD_CONCURRENCY", help="How many turns to run at once.")
    ] = 32,
    agent: Annotated[
        list[str] | None, typer.Option(help="Serve this agent alone. May be repeated.")
    ] = None,
    http_port: Annotated[int | None, _HTTP_PORT] = None,
    http_address: Address = _LOOPBACK,
    log_level: Level = "info",
    log_format: Format = "text",
) -> None:
    """Run a worker: turns, stops, spills and sweeping. SIGTERM drains it."""
    from onceward.workers.monitoring.logs import configure_logs
    from onceward.workers.worker import Worker

    log_format = "json" if wants_json() else log_format
    configure_logs(log_level, log_format, fleet)
    process = Worker(
        fleet,
        settings(),
        concurrency=concurrency,
        agents=agent or (),
        http_port=http_port,
        http_address=http_address,
        log_level=log_level,
        log_format=log_format,
    )
    try:
        process.run()
    except Exception:
        if process.handlers.runtime.draining.is_set():
            _exit_soon(ExitCode.UNAVAILABLE)
        raise
    _exit_soon(ExitCode.OK)


def _exit_soon(status: ExitCode) -> None:
    """Python waits for every thread before it exits, and a tool's may never return."""
    timer = threading.Timer(_EXIT_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()


@command(app, urls=False)
def health(http_port: Annotated[int, _HTTP_PORT], http_address: Address = _LOOPBACK) -> None:
    """Exit with 0 if the worker or exporter on this port is healthy, and else with 1."""
    from onceward.workers.monitoring.health import ask_for_problems

    problems = ask_for_problems(http_address, http_port)
    emit({"healthy": not problems, "problems": problems}, problems or "Healthy.")
    if problems:
        raise typer.Exit(ExitCode.FAILED)


@command(app)
def metrics(
    http_port: Annotated[int, _HTTP_PORT] = _METRICS_PORT,
    http_address: Address = _LOOPBACK,
    log_level: Level = "info",
    log_format: Format = "text",
) -> None:
    """Serve the whole fleet's Prometheus metrics, from the database. It needs no worker."""
    from onceward.models.db.database import Database
    from onceward.workers.monitoring.exporter import run_exporter
    from onceward.workers.monitoring.logs import configure_logs

    configure_logs(log_level, "json" if wants_json() else log_format)
    url, seconds = settings().database_url, settings().statement_seconds
    with closing(Database(url, connections=2, statement_seconds=seconds)) as database:
        run_exporter(database, address=http_address, port=http_port)


@command(app)
def doctor() -> None:
    """Check the database, schema, broker, store, workers and runs. Exit with 1 if any fails."""
    from onceward.workers.monitoring.doctor import check_up

    checks = check_up(settings())
    passed = all(check.status != "failed" for check in checks)
    rows = [(check.name, check.status, check.message) for check in checks]
    emit({"ok": passed, "checks": checks}, table(["CHECK", "STATUS", "DETAIL"], rows))
    if not passed:
        raise typer.Exit(ExitCode.FAILED)
