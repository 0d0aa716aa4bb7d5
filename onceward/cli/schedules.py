"""`onceward schedules`."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli import common
from onceward.cli.common import DEFAULT_OWNER, AnyOwner, Key, Owner, command, emit, table

if TYPE_CHECKING:
    from onceward.core.schedules.commands import ScheduleReceipt
    from onceward.core.schedules.views import Schedule

app = typer.Typer(help="Start runs by a cron line.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The schedule's name.")]


@command(app)
def put(
    name: Name,
    cron: Annotated[str, typer.Argument(metavar="CRON", help="Such as '0 8 * * MON-FRI'.")],
    timezone: Annotated[str, typer.Option(help="An IANA name, such as Europe/Berlin.")] = "UTC",
    agent: Annotated[str | None, typer.Option(help="Start a turn of this agent.")] = None,
    text: Annotated[str | None, typer.Option(help="The agent's message.")] = None,
    session: Annotated[str | None, typer.Option(help="One session for all of its runs.")] = None,
    workflow: Annotated[str | None, typer.Option(help="Start this workflow instead.")] = None,
    arguments: Annotated[
        str | None, typer.Option(metavar="JSON", help="The workflow's arguments, as an object.")
    ] = None,
    metadata: Annotated[str, typer.Option(metavar="JSON", help="An object that tools see.")] = "{}",
    priority: common.Priority = "normal",
    owner: Owner = DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Create or replace a schedule, and print its next times."""
    receipt = common.client(owner).schedules.put(
        name,
        cron,
        key=common.key_or_new(key),
        timezone=timezone,
        agent=agent,
        text=text,
        session=session,
        workflow=workflow,
        arguments=None if arguments is None else common.parse_json(arguments, "--arguments"),
        metadata=common.parse_json(metadata, "--metadata"),
        priority=priority,
    )
    _emit_times(receipt)


@command(app, "list")
def list_(owner: AnyOwner = None) -> None:
    """List schedules."""
    from onceward.service import schedules

    found: list[Schedule] = []
    after = ("", "")
    while page := schedules.list_schedules(common.backend(), owner, after):
        found += page
        after = (page[-1].owner, page[-1].name)
    rows = [
        (
            *(it.owner, it.name, it.cron, it.timezone, it.target),
            "paused" if it.paused else _time(it.next_times[0]),
            it.recent[0].outcome if it.recent else None,
        )
        for it in found
    ]
    headings = ("OWNER", "NAME", "CRON", "ZONE", "STARTS", "NEXT", "LAST")
    emit(found, table(headings, rows) if rows else "No schedules.")


@command(app)
def show(name: Name, owner: Owner = DEFAULT_OWNER) -> None:
    """Show a schedule, its next times and what became of its latest slots."""
    schedule = common.client(owner).schedules.get(name)
    emit(schedule, _describe(schedule))


@command(app)
def pause(name: Name, owner: Owner = DEFAULT_OWNER, key: Key = None) -> None:
    """Start no more runs until the schedule is resumed."""
    _emit_times(common.client(owner).schedules.pause(name, key=common.key_or_new(key)))


@command(app)
def resume(name: Name, owner: Owner = DEFAULT_OWNER, key: Key = None) -> None:
    """Go on with the next slot."""
    _emit_times(common.client(owner).schedules.resume(name, key=common.key_or_new(key)))


@command(app)
def trigger(name: Name, owner: Owner = DEFAULT_OWNER, key: Key = None) -> None:
    """Start a run now, and print its id."""
    receipt = common.client(owner).schedules.trigger(name, key=common.key_or_new(key))
    emit(receipt, receipt.run_id)


@command(app)
def delete(name: Name, owner: Owner = DEFAULT_OWNER, key: Key = None) -> None:
    """Delete a schedule. Runs that it has started go on."""
    receipt = common.client(owner).schedules.delete(name, key=common.key_or_new(key))
    emit(receipt, f"Deleted the schedule {name!r}.")


def _emit_times(receipt: "ScheduleReceipt") -> None:
    emit(receipt, _coming(receipt.next_times))


def _coming(times: Sequence[datetime]) -> list[str]:
    return ["Next:", *(f"  {_time(at)}" for at in times)] if times else ["It is paused."]


def _time(at: datetime) -> str:
    return f"{at:%a} {at.isoformat(' ', 'seconds')}"


def _describe(schedule: "Schedule") -> Iterator[str]:
    from onceward.core.quoting import quote

    yield f"schedule  {schedule.name!r}"
    yield f"cron      {schedule.cron} ({schedule.timezone})"
    yield f"starts    {schedule.target}: {quote(schedule.text or schedule.arguments or {}, 200)}"
    if schedule.session:
        yield f"session   {schedule.session!r}"
    yield from _coming(schedule.next_times)
    if schedule.recent:
        rows = [
            (_time(it.at), it.outcome, it.run_id or it.reason, it.through and _time(it.through))
            for it in schedule.recent
        ]
        yield from ["", *table(("SLOT", "OUTCOME", "RUN OR REASON", "THROUGH"), rows)]
