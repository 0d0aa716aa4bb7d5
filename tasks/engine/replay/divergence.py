"""Holding a run whose code no longer fits its journal."""

from onceward.core.engine import events as ev
from onceward.core.engine import recovery
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.loop import see_attempts_through
from onceward.tasks.engine.replay.program import Program

_LONGEST_GAP = 60.0
"""Between two replays of a diverged run: how soon a deploy that mends the code is noticed."""

_REMEDY = (
    "Deploy code that makes the recorded calls again, and the run goes on. Keep changed code for "
    "new runs, as a new version. Or stop the run."
)


def mismatch(program: Program) -> ev.RunDiverged:
    effect, recorded, instead = program.matching.mismatch()
    if program.spoiled:
        came = f"could not go on. {program.spoiled}".removesuffix(".")
    elif program.ending and program.ending.error is not None:
        came = f"raised {type(program.ending.error).__name__} instead"
    elif program.ending:
        came = "returned instead"
    else:
        came = f"asked for {instead} instead" if instead else "did not ask for it"
    message = f"The journal has {recorded} at {effect}, but the {program.code.label} {came}."
    return ev.RunDiverged(effect, f"{message} {_REMEDY}")


def hold(execution: Execution, diverged: ev.RunDiverged) -> None:
    see_attempts_through(execution)
    execution.take_answers()  # Or the sweeper would wake the run for ever.
    draft, progress = execution.draft, execution.draft.progress
    if progress.diverged != diverged:
        draft.add(diverged)
    for effect in progress.effects.values():
        if effect.phase == "unknown" and effect.recovery == "reconcile" and not effect.hold:
            recovery.hold(draft, effect, "cannot_tell", recovery.NOT_REACHED)
    age = (draft.run.now - (progress.diverged_since or draft.run.now)).total_seconds()
    draft.run.takeovers = 0
    draft.release("reconciling", min(max(age / 2, 1.0), _LONGEST_GAP))
