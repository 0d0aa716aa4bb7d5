"""`onceward tenants`."""

from typing import Annotated

import typer

from onceward.cli import common
from onceward.cli.common import command, emit, table

app = typer.Typer(help="See how the fleet is shared.")

Tenant = Annotated[str | None, typer.Argument(metavar="[KEY]", help="Only this tenant's.")]
Limit = Annotated[int, typer.Option(help="The most rows to show.")]


@command(app)
def spend(
    budget: Annotated[str | None, typer.Argument(metavar="[BUDGET]", help="Its name.")] = None,
    key: Tenant = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="Earlier periods too: 2031-05-01T00:00Z.")
    ] = None,
    limit: Limit = 100,
) -> None:
    """Show what was spent under each budget, by tenant and period."""
    from onceward.service import tenants

    found = tenants.spend(common.backend(), budget, key, since, limit)
    rows = [
        (
            *(it.budget, it.key, f"{it.starts_at:%Y-%m-%d %H:%M}", f"{it.usd:.4f}", it.tokens),
            *(it.requests, it.unpriced_requests),
            it.limit_tokens if it.limit_usd is None else f"${it.limit_usd:f}",
            "exhausted" if it.exhausted else "",
        )
        for it in found
    ]
    headings = ("BUDGET", "KEY", "FROM (UTC)", "USD", "TOKENS", "REQUESTS", "UNPRICED", "LIMIT", "")
    emit(found, table(headings, rows) if rows else "Nothing has been spent.")


@command(app)
def queues(
    gate: Annotated[str | None, typer.Argument(metavar="[GATE]", help="Its name.")] = None,
    key: Tenant = None,
    limit: Limit = 100,
) -> None:
    """Show the gates at which calls and requests wait."""
    from onceward.service import tenants

    found = tenants.queues(common.backend(), gate, key, limit)
    rows = [
        (it.gate, it.kind, it.key, it.waiting, f"{it.since:%Y-%m-%d %H:%M:%S}", it.used, it.limit)
        for it in found
    ]
    headings = ("GATE", "KIND", "KEY", "WAITING", "SINCE (UTC)", "USED", "LIMIT")
    emit(found, table(headings, rows) if rows else "Nothing waits at a gate.")


@command(app)
def backlog() -> None:
    """Show how many runs of each priority wait for a slot."""
    from onceward.service import tenants

    found = tenants.backlog(common.backend())
    rows = [(it.priority, it.runs, f"{it.age:.0f} s" if it.runs else None) for it in found]
    emit(found, table(("PRIORITY", "RUNS", "OLDEST"), rows))
