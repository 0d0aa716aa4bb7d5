"""Replaying stored runs against code that is not deployed yet. It only reads."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from onceward.core import clock
from onceward.core.definitions.agents import Fleet
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.draft import Draft
from onceward.core.engine.results import describe_exception
from onceward.core.errors import InvalidCommand
from onceward.core.workflows.runs import WORKFLOW
from onceward.models import workflows
from onceward.models.engine import runs
from onceward.service import artifacts
from onceward.service.access import known_id, no_such
from onceward.service.backend import Backend
from onceward.tasks.engine.application.caller import Caller
from onceward.tasks.engine.driver import Lacking
from onceward.tasks.engine.replay import divergence
from onceward.tasks.engine.replay.asks import Recorded
from onceward.tasks.engine.replay.driver import UNSURE_DIVERGENCE_SECONDS, program_for
from onceward.tasks.engine.replay.program import Program
from onceward.tasks.workflows.driver import workflow_for
from onceward.tasks.workflows.fatal import fatal
from onceward.tasks.workflows.flows import code_of


@dataclass(frozen=True, slots=True)
class ReplayReport:
    checked: int
    problems: dict[str, str]
    """By the id of each run that the code could not carry on, why."""

    @property
    def ok(self) -> bool:
        return not self.problems

    def __str__(self) -> str:
        lines = [f"Run {run_id}: {' '.join(it.split())}" for run_id, it in self.problems.items()]
        return "\n".join([*lines, f"Replayed: {self.checked}. Do not fit: {len(self.problems)}."])


def check_runs(fleet: Fleet, backend: Backend, run_ids: Iterable[str] | None) -> ReplayReport:
    """With no ids, every unfinished run of the fleet's workflows that has begun."""
    checked, problems, caller = 0, {}, Caller()
    try:
        for run_id in _unfinished(fleet, backend) if run_ids is None else run_ids:
            draft = backend.read(partial(runs.load, run_id=known_id("run", run_id)))
            if draft is None and run_ids is None:
                continue
            if draft is None:
                raise no_such("run", run_id)
            if draft.run.kind != WORKFLOW:
                raise InvalidCommand(f"Run {run_id} is a {draft.run.kind}, and no workflow.")
            checked += 1
            if problem := _check(fleet, backend, caller, draft):
                problems[draft.run.id] = problem
    finally:
        caller.threads.shutdown(wait=False)
    return ReplayReport(checked, problems)


def _unfinished(fleet: Fleet, backend: Backend) -> list[str]:
    return backend.read(lambda tx: workflows.begun(tx, list(fleet.workflows)))


def _check(fleet: Fleet, backend: Backend, caller: Caller, draft: Draft) -> str | None:
    run = draft.run
    try:
        workflow = workflow_for(fleet, run)
    except Lacking as lacking:
        return needs.explain(run.agent, lacking.args) if lacking.args else "It is not in the fleet."
    code = code_of(workflow, run, draft.progress.transcript.opening.text, lambda: 0)
    program = program_for(code, backend.settings.hook_seconds, caller)
    for entry in draft.progress.entries:
        if isinstance(entry, ev.ToolCalled):
            program.matching.add_request(entry)
        elif isinstance(entry, ev.ValueRecorded):
            program.matching.add_value(entry)
        elif (
            isinstance(entry, ev.ToolResulted) and entry.code != "interrupted" and not fatal(entry)
        ):
            spilled = entry.artifact_id and artifacts.read(backend, None, entry.artifact_id)
            program.matching.add_result(Recorded(entry, spilled or entry.content.encode()))
    try:
        return _problem(program, draft) if _rests(program) else f"The {code.label} hangs."
    finally:
        program.unwind()


def _rests(program: Program) -> bool:
    """Whether the code comes to a stand in the time that a worker would give it."""
    news = threading.Event()
    program.on_news = news.set
    program.start()
    examined = -1
    while not program.closed:
        waited = clock.now() - program.moved_at
        if program.busy and waited > program.seconds:
            return False
        if not program.busy:
            if not program.matching.unasked:
                break
            if examined != program.moves:
                examined = program.moves
                program.examine()
            elif waited >= program.patience(UNSURE_DIVERGENCE_SECONDS, with_timers=True):
                break
        news.wait(0.05)
        news.clear()
    return True


def _problem(program: Program, draft: Draft) -> str | None:
    if program.matching.unasked:
        return divergence.mismatch(program).message
    error = program.ending and program.ending.error
    if error and not (draft.closing or draft.progress.end):
        return f"The {program.code.label} raises {describe_exception(error)}."
    return program.spoiled
