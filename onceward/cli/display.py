"""Runs as lines of text."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import typer

from onceward.cli.common import inert, table
from onceward.core.api.timeline import Entry, Tone
from onceward.core.api.views import Run, Usage, Wait
from onceward.core.engine.notes import Note
from onceward.core.engine.waits import StartWait, WorkerWait
from onceward.core.quoting import call, fields, quote
from onceward.core.workflows.waits import EventWait

_COLOURS: dict[Tone, str] = {"good": "green", "warning": "yellow", "bad": "red"}


def paint(text: str, tone: Tone) -> None:
    """Print a line, in colour on a terminal."""
    typer.secho(inert(text), fg=_COLOURS.get(tone), dim=tone == "quiet" or None)


def instant(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M:%S}Z"


def run_table(runs: Sequence[Run]) -> list[str]:
    rows = [
        (run.id, instant(run.created_at), run.owner, run.agent, run.status, _remark(run))
        for run in runs
    ]
    return table(["RUN", "CREATED", "OWNER", "AGENT", "STATUS", "NOTE"], rows)


def _remark(run: Run) -> str:
    if run.error:
        return run.error.code
    remarks = ["stopping"] if run.stop_requested_at and not run.ended else []
    remarks += [f"held: {held.tool or 'model request'} {held.id}" for held in run.held]
    remarks += dict.fromkeys(f"awaits {wait.kind}" for wait in run.waits)
    return ", ".join(remarks)


def summary(run: Run) -> Iterator[str]:
    yield f"Run {run.id}: {run.status}"
    facts = {
        "agent": run.agent if run.kind == "turn" else f"{run.agent} ({run.kind})",
        "owner": quote(run.owner, None),
        "session": quote(run.session, None),
        "parent": run.parent_id,
        "created": instant(run.created_at),
        "stopped": run.stop_requested_at and instant(run.stop_requested_at),
        "ended": run.ended_at and instant(run.ended_at),
        "model": run.model,
        "finish": run.finish_reason if run.finish_reason != "stop" else None,
        "usage": _usage(run.usage),
        "children": run.usage.descendants and _usage(run.usage.descendants),
        "metadata": fields(run.metadata),
        "error": run.error and f"{run.error.code}: {quote(run.error.message, None)}",
    }
    yield from (f"  {name:<9}{value}" for name, value in facts.items() if value)


def _usage(usage: Usage) -> str:
    counts = {
        "model requests": usage.requests,
        "lost": usage.lost_requests or None,
        "tool calls": usage.tool_calls,
        "tokens in": usage.input_tokens,
        "tokens out": usage.output_tokens,
        "cached": usage.cached_tokens or None,
        "reasoning": usage.reasoning_tokens or None,
        "cost": None if usage.cost is None else f"${usage.cost.normalize():f}",
    }
    return ", ".join(f"{name} {count}" for name, count in counts.items() if count is not None)


def print_timeline(entries: Sequence[Entry]) -> None:
    """Times are seconds since the first event."""
    width = max((len(entry.type) for entry in entries), default=0)
    for entry in entries:
        seconds = (entry.at - entries[0].at).total_seconds()
        line = f"{seconds:8.2f}s  {entry.effect or '':<4} {entry.type:<{width}}  {entry.text}"
        paint(line, entry.tone)


def needs(run: Run) -> Iterator[str]:
    """What the run is paused on, with the commands that let it go on. Arguments are never cut."""
    for held in run.held:
        if held.reason == "diverged":
            yield f"Diverged since {instant(held.since)}: {' '.join(held.message.split())}"
            continue
        what = call(held.tool, held.arguments, None) if held.tool else "a model request"
        resolve = shlex.join(["onceward", "resolve", run.id, held.id])
        yield f"Held since {instant(held.since)}: {what}"
        yield f"  {' '.join(held.message.split())}"
        yield f"  Its effect key is {held.effect_key}. Find out what happened, then run one of:"
        yield f"    {resolve} done" + (" --result 'what the tool returned'" if held.tool else "")
        yield f"    {resolve} not_done  # tries again; accepted from {instant(held.quiet_at)}"
        yield f"    {resolve} abandon   # tells the model that the outcome is unknown"
    for wait in run.waits:
        yield from _wait(run, wait)
    for run_id in run.blocked_by:
        yield "A run below it needs a person:"
        yield f"    onceward show {run_id}"


def _wait(run: Run, wait: Wait) -> Iterator[str]:
    until = f" until {instant(wait.expires_at)}" if wait.expires_at else ""
    ids = shlex.join([run.id, wait.id])
    summary = wait.summary.replace("\n", r"\n")  # Or users' text could pass for a command of ours.
    if wait.kind == WorkerWait.kind:
        yield summary
    elif wait.kind == StartWait.kind and wait.expires_at:
        yield f"Starts at {instant(wait.expires_at)}."
    elif wait.kind == EventWait.kind:
        yield f"Awaits {summary}{until}"
        yield f"    onceward workflows send {run.id} EVENT 'its value, as JSON'"
    elif "approved" in wait.answers:
        yield f"Awaits approval{until}: {summary}"
        yield f"    onceward approve {ids}"
        yield f"    onceward deny {ids} --reason 'why not'"
    elif wait.answers:
        yield f"Awaits an answer{until}: {summary}"
        yield f"    onceward answer {ids} 'your answer'"
    else:
        yield f"Awaits {wait.kind} {wait.id}{until}: {summary}"


def note(note: Note) -> list[str]:
    """Indented, so that no line of an exception's message can pass for one of ours."""
    return [f"{note.title}:", *(f"  {line}" for line in note.text.splitlines())]


def artifact_table(run: Run) -> list[str]:
    rows = [(it.id, it.size, it.media_type, it.tool or it.name, it.sha256) for it in run.artifacts]
    return table(["ARTIFACT", "BYTES", "TYPE", "FROM", "SHA-256"], rows) if rows else []


def tree(root: Run, descendants: Sequence[Run]) -> list[str]:
    children: dict[str | None, list[Run]] = {}
    for run in descendants:
        children.setdefault(run.parent_id, []).append(run)

    def branch(run: Run, stem: str, indent: str) -> Iterator[str]:
        yield f"{stem}{run.id}  {run.agent}  {run.status}  {_remark(run)}".rstrip()
        for child in (below := children.get(run.id, [])):
            twig, trunk = ("└─ ", "   ") if child is below[-1] else ("├─ ", "│  ")
            yield from branch(child, indent + twig, indent + trunk)

    return list(branch(root, "", "")) if descendants else []
