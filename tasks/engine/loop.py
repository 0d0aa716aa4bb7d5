"""The loop that executes a run.

Moves only change the draft. `Await` commits it, so the outcome of one effect and the admission of
the next go in one commit.
"""

from onceward.core.engine import recovery
from onceward.core.engine.moves import (
    Await,
    Close,
    HandBack,
    Pause,
    Proceed,
    Reconcile,
    Start,
    next_move,
)
from onceward.tasks.engine.driver import Driver
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.look_ups import seconds_until_quiet
from onceward.tasks.engine.reconcile import reconcile


def drive(driver: Driver) -> None:
    """Go on until the draft lets go of the run: it ended, paused, or was handed back."""
    execution, draft = driver.execution, driver.draft
    while not draft.changes.release:
        execution.collect()
        driver.advance()
        if draft.changes.release:
            return
        match next_move(
            draft,
            in_flight=execution.in_flight,
            looked_up=execution.looked_up,
            draining=execution.runtime.draining.is_set(),
        ):
            case Proceed():
                driver.proceed()
            case Start(effect):
                driver.start(effect)
            case Await():
                execution.commit()
                driver.wait()
            case Reconcile(effect):
                reconcile(driver, effect)
            case Pause():
                _pause(driver)
            case HandBack():
                hand_back(execution)
            case Close():
                execution.take_decisions()
                driver.wind_up(draft)


def hand_back(execution: Execution, seconds: float = 0) -> None:
    see_attempts_through(execution)
    draft = execution.draft
    draft.release("reconciling" if draft.progress.is_held else "queued", wake_in=seconds)


def see_attempts_through(execution: Execution) -> None:
    while execution.in_flight:
        execution.commit()
        execution.wait()
        execution.collect()


def _pause(driver: Driver) -> None:
    execution, draft = driver.execution, driver.draft
    if execution.take_answers() or not driver.may_pause():
        return
    # Waiting to make the same attempt again is no progress: it may kill the next worker too.
    if not any(effect.hold and effect.hold.reason == "too_early" for effect in draft.progress.held):
        draft.run.takeovers = 0
    look_ups = [
        min(
            recovery.next_look_up(draft, effect, seconds_until_quiet(execution, effect)),
            execution.look_again_in,
        )
        for effect in draft.progress.held
    ]
    draft.release("reconciling" if look_ups else "waiting", min(look_ups, default=None))
