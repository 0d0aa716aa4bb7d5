"""`onceward scripts`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from onceward.cli import common
from onceward.cli.common import By, ExitCode, Key, Owner, Reason, command, emit
from onceward.core.errors import InvalidCommand

if TYPE_CHECKING:
    from onceward.client.client import Client
    from onceward.core.scripts.views import ScriptStatus

app = typer.Typer(help="Start, watch and resume scripts.")

ScriptId = Annotated[str, typer.Argument(metavar="SCRIPT", help="The script's id.")]
Timeout = Annotated[
    float | None, typer.Option(min=0, metavar="SECONDS", help="Give up waiting after this long.")
]
_EXIT_CODES = {"completed": ExitCode.OK, "failed": ExitCode.FAILED, "cancelled": ExitCode.CANCELLED}


@command(app)
def start(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Python source, or - for stdin.")],
    allow: Annotated[
        list[str] | None,
        typer.Option(metavar="TOOL", help="A tool that it may call. May be repeated."),
    ] = None,
    target: Annotated[str | None, typer.Option(help="What it changes.")] = None,
    restart: Annotated[
        Literal["never", "checkpoint", "replay"], typer.Option(help="What follows a crash.")
    ] = "never",
    inputs: Annotated[str, typer.Option(metavar="JSON", help="The entry point's inputs.")] = "{}",
    name: Annotated[str | None, typer.Option(help="Default: the file's name.")] = None,
    entry: Annotated[str, typer.Option(help="The function to call.")] = "main",
    seconds: Annotated[float | None, typer.Option(help="Its time limit. Default: 600.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and print the result.")] = False,
    timeout: Timeout = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Start a script, and print its id."""
    from onceward.core.limits import Limits
    from onceward.core.scripts.limits import SOURCE_BYTES
    from onceward.core.scripts.programs import Script

    script = Script(
        common.read_bytes(file, SOURCE_BYTES),
        target=target,
        permissions=allow or (),
        restart=restart,
        inputs=common.parse_json(inputs, "--inputs"),
        name=name or ("script" if str(file) == "-" else file.stem),
        entry=entry,
        limits=None if seconds is None else Limits(seconds=seconds),
    )
    client = common.client(owner)
    receipt = client.scripts.start(script, key=common.key_or_new(key))
    waiting = wait or timeout is not None
    if not waiting:
        emit(receipt, receipt.script_id)
    elif not common.wants_json():
        common.note(f"Script {receipt.script_id}")
    if not client.scripts.runtime().available:
        common.warn("no_worker", "No live worker runs scripts. The script waits for one.")
    if waiting:
        _await_outcome(client, receipt.script_id, timeout)


@command(app)
def status(script_id: ScriptId, owner: Owner = common.DEFAULT_OWNER) -> None:
    """Show where a script stands, and whether it can resume."""
    found = common.client(owner).scripts.status(script_id)
    emit(found, _describe(found))


@command(app, "wait")
def wait_for_script(
    script_id: ScriptId, timeout: Timeout = None, owner: Owner = common.DEFAULT_OWNER
) -> None:
    """Wait until a script ends or needs a person, and print its result."""
    _await_outcome(common.client(owner), script_id, timeout)


@command(app)
def result(script_id: ScriptId, owner: Owner = common.DEFAULT_OWNER) -> None:
    """Print what a script returned, as JSON."""
    value = common.client(owner).scripts.result(script_id)
    emit(value, json.dumps(value, ensure_ascii=False))


@command(app)
def resume(
    script_id: ScriptId,
    state: Annotated[
        str | None,
        typer.Option(metavar="JSON", help="Replacement state that accounts for every action."),
    ] = None,
    by: By = None,
    reason: Reason = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Go on from the last checkpoint, if that repeats nothing."""
    replacement = None if state is None else common.parse_json(state, "--state")
    if state is not None and replacement is None:
        raise InvalidCommand("--state: may not be null, which stands for no checkpoint.")
    receipt = common.client(owner).scripts.resume(
        script_id, key=common.key_or_new(key), state=replacement, by=by, reason=reason
    )
    emit(receipt, f"Script {receipt.script_id} goes on as run {receipt.run_id}.")


@command(app)
def cancel(
    script_id: ScriptId,
    by: By = None,
    reason: Reason = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Stop a script. An action that is under way is accounted for first."""
    scripts = common.client(owner).scripts
    receipt = scripts.cancel(script_id, key=common.key_or_new(key), by=by, reason=reason)
    emit(receipt, f"Script {receipt.script_id} is stopping.")


@command(app, "cancel-all")
def cancel_all(
    target: Annotated[str | None, typer.Option(help="Only the scripts for this target.")] = None,
    by: By = None,
    reason: Reason = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Stop all of an owner's unfinished scripts."""
    scripts = common.client(owner).scripts
    receipt = scripts.cancel_all(key=common.key_or_new(key), target=target, by=by, reason=reason)
    lines = [f"Script {script_id} is stopping." for script_id in receipt.script_ids]
    emit(receipt, lines or "There is no unfinished script.")


@command(app)
def runtime(owner: Owner = common.DEFAULT_OWNER) -> None:
    """Show how many workers take scripts, and an owner's unfinished scripts."""
    found = common.client(owner).scripts.runtime()
    rows = [
        (it.script_id, it.name, it.status, it.target, "yes" if it.holds_target else "no")
        for it in found.scripts
    ]
    listing = common.table(("SCRIPT", "NAME", "STATUS", "TARGET", "HOLDS IT"), rows) if rows else []
    emit(found, [f"Workers that take scripts: {found.workers}", *listing])


def _await_outcome(client: "Client", script_id: str, timeout: float | None) -> None:
    found = client.scripts.wait(script_id, timeout)
    if common.wants_json():
        emit(found, [])
    elif found.status == "completed":
        common.say(json.dumps(client.scripts.result(script_id), ensure_ascii=False))
    else:
        for line in _describe(found):
            common.note(line)
    raise typer.Exit(_EXIT_CODES.get(found.status, ExitCode.NEEDS_PERSON))


def _describe(found: "ScriptStatus") -> Iterator[str]:
    saved, error, obstacle = found.checkpoint, found.error, found.obstacle
    rows = {
        "status": found.status,
        "target": found.target,
        "restart": found.restart,
        "hash": found.hash,
        "run": found.run_id,
        "progress": f"revision {found.revision}, action {found.action}",
        "checkpoint": saved and f"{saved.name}, after action {saved.action}",
        "error": error and f"{error.message} [{error.code}]",
        "resumable": error and (f"no. {obstacle.message} [{obstacle.code}]" if obstacle else "yes"),
        "needs": (found.held or found.waits) and f"see `onceward show {found.run_id}`",
        "result": found.result and f"artifact {found.result.id}",
        "printed": found.output and f"artifact {found.output.id}",
    }
    shown = [(label, text) for label, text in rows.items() if text]
    yield from common.table(("script", found.script_id), [("name", found.name), *shown])
