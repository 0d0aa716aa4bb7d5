"""Commands that only read. They see every owner's runs."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, RunId, backend, command, emit
from onceward.core.engine.runs import Status
from onceward.core.errors import InvalidCommand, OncewardError

if TYPE_CHECKING:
    from onceward.core.api.views import Run

app = typer.Typer()

Limit = Annotated[int, typer.Option(help="The most to list, up to 1000.")]


@command(app)
def runs(
    held: Annotated[bool, typer.Option("--held", help="Only runs with a hold.")] = False,
    status: Annotated[Status | None, typer.Option(help="Only runs with this status.")] = None,
    owner: AnyOwner = None,
    session: Annotated[str | None, typer.Option(help="Only this session's runs.")] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's runs.")] = None,
    limit: Limit = 50,
    before: Annotated[
        str | None, typer.Option(metavar="RUN", help="Go on after the last run of a page.")
    ] = None,
) -> None:
    """List runs across owners, the newest first."""
    from onceward.cli.display import run_table
    from onceward.models.reads.runs import RunFilter
    from onceward.service import reads

    if held and status not in (None, "reconciling"):
        raise InvalidCommand(f"A held run is reconciling, never {status}. Leave out --status.")
    status = "reconciling" if held else status
    wanted = RunFilter(owner=owner, session=session, status=status, agent=agent, before=before)
    found = reads.list_runs(backend(), wanted, limit)
    emit(found, run_table(found) if found else "No runs match.")
    if len(found) == limit and not common.wants_json():
        common.note(f"For the next page, add --before {found[-1].id}")


@command(app)
def show(
    run_id: RunId,
    full: Annotated[bool, typer.Option("--full", help="Do not shorten long text.")] = False,
    owner: AnyOwner = None,
) -> None:
    """Show a run's timeline, its children, its tracebacks and what it needs."""
    from onceward.cli import display
    from onceward.core.api.timeline import timeline
    from onceward.core.quoting import QUOTE_CHARACTERS
    from onceward.models.engine import notes
    from onceward.service import reads

    run = reads.get(backend(), owner, run_id)
    events = reads.events(backend(), owner, run.id)
    admissions = reads.admissions_of(backend(), owner, run.id)
    descendants = _descendants(run)
    noted = backend().read(lambda tx: notes.of_run(tx, run.id))
    shown = {"run": run, "events": events, "admissions": admissions, "descendants": descendants}
    emit(shown | {"notes": noted}, [*display.summary(run), ""])
    if common.wants_json():
        return
    display.print_timeline(timeline(events, admissions, width=None if full else QUOTE_CHARACTERS))
    for lines in (
        display.tree(run, descendants),
        display.artifact_table(run),
        *map(display.note, noted),
        display.needs(run),
    ):
        if text := "\n".join(lines):
            common.say(f"\n{text}")


def _descendants(parent: "Run") -> list["Run"]:
    """Each run before its children, and those oldest first."""
    from onceward.models.reads.runs import RunFilter
    from onceward.service import reads

    children: list[Run] = []
    while parent.usage.descendants:
        wanted = RunFilter(parent_id=parent.id, before=children[-1].id if children else None)
        children += (page := reads.list_runs(backend(), wanted, reads.LARGEST_PAGE))
        if len(page) < reads.LARGEST_PAGE:
            break
    return [run for child in reversed(children) for run in (child, *_descendants(child))]


@command(app)
def refusals(owner: AnyOwner = None, limit: Limit = 50) -> None:
    """List the broker-only commands that were refused."""
    from onceward.cli.display import instant
    from onceward.service import reads

    found = reads.refusals(backend(), owner, limit)
    rows = [(instant(it.at), it.action, it.owner, it.key, it.code, it.message) for it in found]
    headings = ["AT", "ACTION", "OWNER", "KEY", "CODE", "MESSAGE"]
    emit(found, common.table(headings, rows) if rows else "No command has been refused.")


@command(app)
def artifact(
    artifact_id: Annotated[str, typer.Argument(metavar="ARTIFACT", help="The artifact's id.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write to this file.")
    ] = None,
    offset: Annotated[int, typer.Option(help="The first byte.")] = 0,
    length: Annotated[int | None, typer.Option(help="How many bytes. Default: the rest.")] = None,
    owner: AnyOwner = None,
) -> None:
    """Write out an artifact's bytes, or with --json its receipt."""
    from onceward.service import artifacts

    receipt = artifacts.describe(backend(), owner, artifact_id)
    pieces = artifacts.read_in_pieces(backend(), owner, artifact_id, offset, length)
    if output is not None:
        emit(receipt, f"Wrote {_save(pieces, output.expanduser())} bytes to {output}.")
    elif common.wants_json():
        emit(receipt, ())
    elif sys.stdout.isatty():
        common.say(b"".join(pieces).decode(errors="backslashreplace"))
    else:
        for piece in pieces:
            typer.echo(piece, nl=False)


def _save(pieces: Iterable[bytes], path: Path) -> int:
    """Nothing is written until every piece is verified."""
    data = list(pieces)
    try:
        with path.open("wb") as file:
            file.writelines(data)
    except OSError as error:
        raise OncewardError(
            f"Cannot write {path}: {error.strerror}.", code="write_failed"
        ) from None
    return sum(map(len, data))
