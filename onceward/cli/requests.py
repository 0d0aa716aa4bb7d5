"""Commands on what was sent to models, and what that cost."""

import json
from datetime import UTC, datetime
from typing import Annotated

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, Owner, RunId, backend, command, emit
from onceward.core.errors import InvalidCommand

app = typer.Typer()


@command(app)
def request(
    run_id: RunId,
    step: Annotated[
        int | None, typer.Option(help="From 1, or 0 for a summary. Default: the last.")
    ] = None,
    attempt: Annotated[int | None, typer.Option(help="Default: the step's last.")] = None,
    app: Annotated[
        str | None,
        typer.Option(metavar="APP", help="The fleet, for model objects and unstored settings."),
    ] = None,
    owner: AnyOwner = None,
) -> None:
    """Print the body of a model request, rebuilt from the journal."""
    from onceward.service import reads, requests

    agent = None
    if app is not None:
        from onceward.workers.loading import load_fleet

        name = reads.get(backend(), owner, run_id).agent
        if (agent := load_fleet(app).agents.get(name)) is None:
            raise InvalidCommand(f"--app: {app} has no agent {name!r}, which is the run's.")
    sent = requests.sent(backend(), owner, run_id, step, attempt, agent)
    emit(sent, json.dumps(sent.body, indent=2, ensure_ascii=False).split("\n"))
    if not common.wants_json():
        for gap in sent.gaps:
            common.warn("request_not_exact", gap)


@command(app)
def usage(
    owner: Owner = "default",
    since: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Only runs accepted since. ISO 8601; UTC by default."),
    ] = None,
) -> None:
    """Show an owner's requests, tokens and cost."""
    used = common.client(owner).usage(since=None if since is None else _instant(since))
    rows = {
        "requests": used.requests,
        "lost requests": used.lost_requests,
        "tool calls": used.tool_calls,
        "input tokens": used.input_tokens,
        "  of them cached": used.cached_tokens,
        "output tokens": used.output_tokens,
        "  of them reasoning": used.reasoning_tokens,
        "cost": None if used.cost is None else f"${used.cost:f}",
    }
    emit(used, [f"{name:21}{'not known' if it is None else it}" for name, it in rows.items()])


def _instant(text: str) -> datetime:
    try:
        at = datetime.fromisoformat(text)
    except ValueError:
        raise InvalidCommand(
            "--since: must be like 2026-03-01 or 2026-03-01T08:00+01:00."
        ) from None
    return at if at.tzinfo else at.replace(tzinfo=UTC)
