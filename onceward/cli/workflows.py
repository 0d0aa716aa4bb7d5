"""`onceward workflows`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, ExitCode, Key, Owner, RunId, command, emit
from onceward.cli.turns import Timeout, report_start
from onceward.core.errors import InvalidCommand
from onceward.core.limits import INPUT_BYTES

app = typer.Typer(help="Start workflows, send them events, and check new code against their runs.")

File = Annotated[Path | None, typer.Option(help="Read the JSON from a UTF-8 file, or from -.")]


@command(app)
def start(
    workflow: Annotated[str, typer.Argument(metavar="WORKFLOW", help="The workflow's name.")],
    arguments: Annotated[
        str | None, typer.Argument(metavar="[JSON]", help="Its arguments, as an object.")
    ] = None,
    file: File = None,
    version: Annotated[int | None, typer.Option(help="Default: the newest.")] = None,
    metadata: Annotated[str, typer.Option(metavar="JSON", help="An object that tools see.")] = "{}",
    at: common.At = None,
    priority: common.Priority = "normal",
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and print the result.")] = False,
    timeout: Timeout = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Start a workflow, and print its run's id."""
    client = common.client(owner)
    receipt = client.workflows.start(
        workflow,
        _json(arguments, file, "The arguments"),
        key=common.key_or_new(key),
        version=version,
        metadata=common.parse_json(metadata, "--metadata"),
        at=common.parse_time(at),
        priority=priority,
    )
    report_start(client, receipt, wait, timeout)


@command(app)
def send(
    run_id: RunId,
    name: Annotated[str, typer.Argument(metavar="EVENT", help="The event's name.")],
    value: Annotated[str | None, typer.Argument(metavar="[JSON]", help="Its value.")] = None,
    file: File = None,
    owner: AnyOwner = None,
    key: Key = None,
) -> None:
    """Send a workflow an event."""
    client = common.client(owner) if owner else common.client_for_run(run_id)
    given = _json(value, file, "The value")
    receipt = client.workflows.send(run_id, name, given, key=common.key_or_new(key))
    emit(receipt, f"Sent {name!r} to run {receipt.run_id}.")


@command(app)
def latest(run_id: RunId, owner: AnyOwner = None) -> None:
    """Print the id of the newest run that carries a workflow on."""
    client = common.client(owner) if owner else common.client_for_run(run_id)
    run = client.workflows.latest(run_id)
    emit(run, run.id)


@command(app)
def replay(
    fleet: Annotated[str, typer.Argument(metavar="APP", help="The new code: module:attribute.")],
    run_ids: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN]...", help="Default: all unfinished.")
    ] = None,
) -> None:
    """Replay stored runs against new code. No step or tool runs, and nothing is written."""
    from onceward.tasks.workflows.dry_run import check_runs
    from onceward.workers.loading import load_fleet

    report = check_runs(load_fleet(fleet), common.backend(), run_ids or None)
    emit(report, str(report).splitlines())
    raise typer.Exit(ExitCode.OK if report.ok else ExitCode.FAILED)


def _json(text: str | None, file: Path | None, what: str) -> Any:
    if text is not None and file is not None:
        raise InvalidCommand("Give the JSON as an argument or with --file, not both.")
    text = common.read_text(file, INPUT_BYTES) if file else text
    return None if text is None else common.parse_json(text, what)
