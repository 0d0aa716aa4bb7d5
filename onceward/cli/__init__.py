"""The command line."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from onceward.cli import (
    console,
    data,
    delegates,
    ops,
    plans,
    reading,
    requests,
    schedules,
    scripts,
    sessions,
    stack,
    tenants,
    tickets,
    turns,
    workflows,
)
from onceward.cli.common import ExitCode, report

app = typer.Typer(
    help="Run AI agent turns on a worker fleet that never blindly repeats a side effect.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _commands in (stack, turns, sessions, reading, requests, ops, console, data):
    app.add_typer(_commands.app)
for _group in (delegates, tickets, plans, scripts, workflows, schedules, tenants):
    app.add_typer(_group.app, name=_group.__name__.rpartition(".")[2])


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"onceward {version('onceward')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit code."""
    try:
        status = app(arguments or ["--help"], prog_name="onceward", standalone_mode=False)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        path = context.command_path if context else "onceward"
        message = f"{error.format_message()} See `{path} --help`."
        report("invalid_usage", " ".join(message.split()), as_json="--json" in arguments)
        return ExitCode.INVALID
    except typer.Abort:
        return ExitCode.FAILED
    return int(status or 0)


def main() -> None:
    # At Python's default of 700, collecting the libraries as they load, and again at exit, takes
    # as long as loading them.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    sys.exit(run(sys.argv[1:]))
