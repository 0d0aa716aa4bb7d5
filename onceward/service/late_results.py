"""A result that comes after its call was given up. No retry may then make the call again."""

from onceward.core.engine.notes import Note
from onceward.core.engine.outcomes import give_result
from onceward.core.engine.results import Encoded
from onceward.core.engine.runs import RunRecord
from onceward.models.db.tx import Tx
from onceward.models.engine import commits, notes, runs, waits


def keep(tx: Tx, run: RunRecord, note: Note, result: Encoded) -> None:
    """The run is locked, as it is while it is being retried. So each sees what the other did."""
    notes.add(tx, run.id, [note])
    while run.ended and (retry_id := runs.next_retry(tx, run)):
        draft = runs.load(tx, retry_id, lock=True)
        if draft is None:
            return
        run, effect = draft.run, draft.progress.effects.get(note.effect)
        if effect and effect.call and not effect.attempt:
            if effect.wait:
                draft.add(waits.take(tx, run.id, effect.wait.id))
            give_result(draft, effect, "ok", result)
            draft.requeue()
            commits.write(tx, draft)
        else:
            notes.add(tx, run.id, [note])
