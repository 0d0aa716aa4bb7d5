"""Commands that remove data."""

import sys
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli import common
from onceward.cli.common import command, emit
from onceward.core.errors import InvalidCommand, OncewardError

if TYPE_CHECKING:
    from onceward.core.api.removal import Removed

app = typer.Typer()

_RETRY_SECONDS = 0.5


@command(app)
def gc(
    older_than: Annotated[
        str, typer.Option(metavar="AGE", help="Such as 30d, 12h or '2 weeks', since a run ended.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and remove nothing.")] = False,
) -> None:
    """Remove old runs that nothing needs, with their artifacts."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from onceward.core.api.removal import parse_age
    from onceward.service.cleanup.retention import Collector

    age = parse_age(older_than)
    collector = Collector(common.backend(), age, dry_run=dry_run)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        disable=common.wants_json() or not sys.stderr.isatty(),
    ) as progress:
        bar = progress.add_task("Counting" if dry_run else "Removing", total=collector.old_runs)
        result = collector.collect(lambda runs: progress.advance(bar, runs))
    if result.spills_in_flight:
        message = "A write to the artifact store may still land. The next gc deletes it."
        common.warn("spill_in_flight", message)
    lines = [
        f"{'Would remove' if dry_run else 'Removed'} {_describe(result.removed)} "
        f"from before {result.before:%Y-%m-%d %H:%M:%S} UTC."
    ]
    if result.kept_runs:
        lines.append(f"Kept {_count(result.kept_runs, 'run')}: unfinished then, or still needed.")
    emit({"dry_run": dry_run, **asdict(result)}, lines)


@command(app)
def erase(
    owner: Annotated[str, typer.Option("--owner", help="Whose data to erase.")],
    session: Annotated[str | None, typer.Option(help="Erase this session.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Erase all that the owner has.")
    ] = False,
    stop: Annotated[
        bool, typer.Option("--stop", help="Stop unfinished runs, and wait for them to end.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long --stop waits.")
    ] = 60,
) -> None:
    """Erase a session or an owner for good, with their artifacts."""
    from onceward.service.cleanup.erasure import UNFINISHED

    if everything == (session is not None):
        raise InvalidCommand("Give either --session NAME or --all. Nothing was erased.")
    client, deadline = common.client(owner), time.monotonic() + timeout
    while True:
        try:
            if session is None:
                removed = client.erase_owner(stop=stop)
            else:
                removed = client.erase_session(session, stop=stop)
            break
        except OncewardError as error:
            if not (stop and error.code == UNFINISHED and time.monotonic() < deadline):
                raise
        time.sleep(_RETRY_SECONDS)
    found = any(asdict(removed).values())
    nothing = "Nothing is stored under that name. If you expected something, check the spelling."
    emit(removed, f"Erased {_describe(removed)}." if found else nothing)


def _describe(removed: "Removed") -> str:
    from rich.filesize import decimal

    parts = [_count(removed.runs, "run")]
    if removed.artifacts:
        parts.append(f"{_count(removed.artifacts, 'artifact')} ({decimal(removed.artifact_bytes)})")
    others = {"plan": removed.plans, "ticket": removed.tickets, "refusal": removed.refusals}
    return ", ".join(parts + [_count(number, noun) for noun, number in others.items() if number])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
