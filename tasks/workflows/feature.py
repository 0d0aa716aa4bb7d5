"""How workflows attach to the engine."""

from dataclasses import replace
from functools import partial

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.workflows.runs import CHILD_TURN, WORKFLOW, Continued, Origin
from onceward.models import workflows as kept_events
from onceward.models.db.tx import Tx
from onceward.models.engine import runs
from onceward.models.engine.commits import Write
from onceward.service import workflows
from onceward.tasks.engine.feature import Feature
from onceward.tasks.turns.driver import Turn
from onceward.tasks.workflows import children
from onceward.tasks.workflows.driver import WorkflowRun


def _hand_on(draft: Draft) -> Write | None:
    """Most workflows have no parent and no successor, and so may end by a shortcut."""
    if draft.run.kind not in (WORKFLOW, CHILD_TURN) or not draft.progress.end:
        return None
    result = None
    for data in draft.changes.events:
        if isinstance(data, Continued):
            return partial(_continue, draft=draft, continued=data)
        if isinstance(data, ev.ValueRecorded) and data.name == children.RESULT:
            result = data.value
    if Origin.of(draft.run).waiter:
        return partial(children.answer_parent, draft=draft, result=result)
    return None


def _continue(tx: Tx, draft: Draft, continued: Continued) -> None:
    run, origin = draft.run, replace(Origin.of(draft.run), version=None)
    new = workflows.new_run(
        continued.run_id,
        run.owner,
        run.agent,
        continued.arguments,
        replace(run.spec, details=origin.details, lineage=None),
        session=run.session,
        # Below this run, whose lock is held, a Stop that is on its way down cannot miss it.
        parent_id=run.id if origin.waiter else None,
    )
    runs.create(tx, new)
    kept_events.hand_to(tx, run.session_id, new.id)


def _stop_children(draft: Draft) -> Write | None:
    """A failing workflow ends once its children have, and one may be asleep for a month."""
    if draft.run.kind != WORKFLOW or not draft.progress.open_waits:
        return None

    def write(tx: Tx) -> None:
        for child in runs.children(tx, draft.run.id):
            runs.request_stop(tx, child, ev.StopRequested(reason="Its parent failed."))

    return write if any(isinstance(it, ev.RunFailing) for it in draft.changes.events) else None


WORKFLOWS = Feature(
    drivers={WORKFLOW: WorkflowRun, CHILD_TURN: Turn},
    queues=lambda fleet: list(fleet.workflows),
    commit_hooks=[_hand_on, _stop_children],
)
