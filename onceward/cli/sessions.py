"""Commands that go back to earlier runs: `retry`, `fork` and `sessions`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, By, Key, Owner, Reason, command, emit
from onceward.cli.reading import Limit
from onceward.core.errors import InvalidCommand

app = typer.Typer()

AgentName = Annotated[str | None, typer.Option("--agent", help="Only this agent's.")]


@command(app)
def retry(
    run_id: Annotated[str | None, typer.Argument(metavar="[RUN]", help="The run's id.")] = None,
    code: Annotated[
        str | None, typer.Option(help="In place of RUN: all that failed with this error code.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="With --code: such as 2h, or 2026-03-01T08:00Z."),
    ] = None,
    agent: AgentName = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="With --code: list them, and retry none.")
    ] = False,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
    key: Key = None,
) -> None:
    """Go on from where a failed or stopped run ended, and print the new run's id."""
    from onceward.service import retries

    if run_id is not None and (code, since, agent, dry_run) == (None, None, None, False):
        client = common.client_for_run(run_id, owner)
        receipt = client.retry(run_id, key=common.key_or_new(key), by=by, reason=reason)
        emit(receipt, receipt.run_id)
        return
    if run_id is not None or code is None or since is None:
        raise InvalidCommand("Give either RUN alone, or --code with --since.")
    result = retries.retry_failed(
        common.backend(),
        owner,
        code.strip(),
        _instant(since),
        key=common.key_or_new(key),
        agent=agent,
        by=by,
        reason=reason,
        dry_run=dry_run,
    )
    verb = "Would retry" if dry_run else "Retried"
    lines = [f"{verb} {old} as {new}" for old, new in result.retried.items()]
    lines += [f"Skipped: {why.message} [{why.code}]" for why in result.skipped.values()]
    emit(result, [*lines, f"{verb} {len(result.retried)}, skipped {len(result.skipped)}."])


def _instant(text: str) -> datetime:
    """An age, or a time. One with no zone is this machine's."""
    from onceward.core.api.removal import parse_age

    try:
        return datetime.fromisoformat(text.strip().upper()).astimezone()
    except ValueError:
        pass
    try:
        return datetime.now(UTC) - parse_age(text)
    except InvalidCommand:
        raise InvalidCommand(
            "--since: must be an age, such as 2h, or a time, such as 2026-03-01T08:00Z."
        ) from None


@command(app)
def fork(
    source: Annotated[str, typer.Argument(metavar="SESSION", help="The session to copy.")],
    session: Annotated[str, typer.Argument(metavar="NEW", help="The new session's name.")],
    before: Annotated[
        str | None, typer.Option(metavar="RUN", help="Copy only the turns before this one.")
    ] = None,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
) -> None:
    """Copy a session's history into a new one. Nothing is executed, and nothing undone."""
    client = common.client(owner)
    receipt = client.fork(source, before=before, session=session, key=common.key_or_new(key))
    emit(receipt, f"Session {receipt.session!r} has {receipt.turns} of the turns of {source!r}.")


@command(app)
def sessions(
    agent: AgentName = None,
    limit: Limit = 50,
    before: Annotated[
        str | None, typer.Option(metavar="RUN", help="Go on after the last session of a page.")
    ] = None,
    owner: AnyOwner = None,
) -> None:
    """List sessions across owners, the newest first."""
    from onceward.cli.display import instant
    from onceward.service.sessions import list_sessions

    found = list_sessions(common.backend(), owner, agent=agent, before=before, limit=limit)
    rows = [
        (
            instant(it.last_activity),
            it.owner,
            it.session,
            it.agent,
            "needs a person" if it.needs_person else it.status,
            it.preview[:60],
        )
        for it in found
    ]
    headings = ["ACTIVE", "OWNER", "SESSION", "AGENT", "STATUS", "PREVIEW"]
    emit(found, common.table(headings, rows) if rows else "No sessions match.")
    if len(found) == limit and not common.wants_json():
        common.note(f"For the next page, add --before {found[-1].run_id}")
