"""Whether the fleet is well, from the database alone. `doctor` and the console both say it."""

from collections.abc import Iterator
from typing import Literal

from onceward.core.quoting import first_few
from onceward.models.db.database import Database
from onceward.models.engine import notes, workers
from onceward.models.reads import fleet_counts

Verdict = Literal["ok", "warning", "failed", "skipped"]
Said = tuple[Verdict, str]

_OVERDUE_SECONDS = 300
_WEEK_SECONDS = 7 * 86400


def check_workers(database: Database) -> Iterator[Said]:
    live = [worker.presence for worker in database.read(workers.list_workers) if worker.alive]
    for worker in live:
        if worker.state == "not_consuming":
            yield (
                "failed",
                f"{worker.name} takes no messages. Check its log and its ONCEWARD_BROKER_URL.",
            )
        for label, count in worker.stuck.items():
            calls = "1 call" if count == 1 else f"{count} calls"
            yield (
                "warning",
                f"The {label} is stuck on {worker.name}, in {calls}. Its log says where.",
            )
    if serving := [worker for worker in live if worker.state == "serving"]:
        agents = first_few(sorted({agent for worker in serving for agent in worker.agents}))
        busy, slots = sum(it.busy for it in serving), sum(it.slots for it in serving)
        yield "ok", f"{len(serving)} serving {agents}; {busy} of {slots} slots in use."
    else:
        yield "failed", "No worker is serving. Start one with `onceward worker APP`."


def check_runs(database: Database, *, where: str = "in `onceward console`") -> Iterator[Said]:
    counts, served = database.read(lambda tx: (fleet_counts.take(tx), workers.served_agents(tx)))
    said: list[Said] = [
        (
            "failed",
            f"No worker serves the agent {agent!r}, for which {_runs_are(pile.count)} ready. "
            "Start a worker whose fleet has it, or stop them if the name is wrong.",
        )
        for agent, pile in sorted(counts.backlog.items())
        if agent not in served
    ]
    for agent, pile in sorted(counts.backlog.items()):
        if agent in served and agent not in counts.lacking and pile.age > _OVERDUE_SECONDS:
            message = f"{_runs_are(pile.count)} ready for {agent!r}, for up to {pile.age:.0f} s."
            said.append(("warning", f"{message} Add workers or slots, or look for a slow tool."))
    for agent, count in sorted(counts.lacking.items()):
        message = f"{_runs_are(count)} waiting for a worker whose {agent!r} has other tools."
        said.append(("warning", f"{message} Start one with the code that began them."))
    if held := sum(pile.count for pile in counts.holds.values()):
        said.append(("warning", f"{_runs_are(held)} held. Decide {where}."))
    for kind, pile in sorted(counts.chores.items()):
        if pile.age > _OVERDUE_SECONDS:
            message = f"A {kind} has been owed for {pile.age:.0f} s."
            said.append(("warning", f"{message} Look for onceward.{kind} in the workers' logs."))
    if late := database.read(lambda tx: notes.runs_with_late_results(tx, _WEEK_SECONDS, 5)):
        message = "A call succeeded after it was given up, and may have been repeated."
        said.append(("warning", f"{message} See `onceward show` for: {', '.join(late)}."))
    yield from said or [("ok", "No run is stuck.")]


def _runs_are(count: int) -> str:
    return "1 run is" if count == 1 else f"{count} runs are"
