"""Who decided a case, and what, for someone who comes second. None means that it is still open."""

from datetime import datetime

from onceward.core.engine import events as ev
from onceward.core.plans.views import PlanAddress
from onceward.core.quoting import quote
from onceward.models import plans
from onceward.models.db.tx import Tx
from onceward.models.engine import journal, waits
from onceward.service.access import owned_run
from onceward.service.backend import Backend

_DECISIONS = {"done": "happened", "not_done": "did not happen", "abandon": "cannot be found out"}


def on_hold(backend: Backend, run_id: str, held_id: str) -> str | None:
    kinds = (ev.RunResolved, ev.ToolResulted, ev.EffectNotDone)
    effect, _, attempt = held_id.partition("@")
    for event in backend.read(lambda tx: _events(tx, run_id, *kinds)):
        data = event.data
        if data.effect != effect or str(getattr(data, "attempt", attempt)) != attempt:
            continue
        if isinstance(data, ev.RunResolved):
            what = f"recorded that it {_DECISIONS[data.decision]}"
            return _sentence(data.by, what, event.at, data.reason)
        found = "happened" if isinstance(data, ev.ToolResulted) else "did not happen"
        return f"The {data.source} has already found that it {found}, at {_utc(event.at)}."
    return None


def on_wait(backend: Backend, run_id: str, wait_id: str) -> str | None:
    def work(tx: Tx) -> str | None:
        # The answer moves from its row to the journal, so the row is read first.
        pending = waits.answer_to(tx, owned_run(tx, None, run_id).id, wait_id)
        for event in _events(tx, run_id, ev.WaitEnd, ev.StopRequested):
            if isinstance(event.data, ev.WaitEnd) and event.data.id == wait_id:
                return _answered(event.data, event.at)
            if isinstance(event.data, ev.StopRequested) and not pending:
                return _sentence(event.data.by, "stopped the run", event.at, event.data.reason)
        return _answered(*pending) if pending else None

    return backend.read(work)


def on_plan(backend: Backend, address: PlanAddress, revision: int) -> str | None:
    """What made the revision after the one that was shown."""
    later = backend.read(lambda tx: plans.history(tx, address, revision + 1, revision + 1))
    if not later:
        return None
    return _sentence(later[0].by, f"chose {later[0].action!r}", later[0].at, later[0].reason)


def _events(tx: Tx, run_id: str, *kinds: type[ev.EventData]) -> list[ev.Event]:
    run = owned_run(tx, None, run_id)
    return journal.read_kinds(tx, [run.id], kinds)[run.id]


def _answered(end: ev.WaitEnd, at: datetime) -> str:
    if end.outcome == "elapsed":
        return f"It expired or was withdrawn at {_utc(at)}."
    what = f"answered {quote(end.value)}" if end.outcome == "answered" else f"{end.outcome} it"
    changes = f" with the changes {quote(end.value)}" * bool(
        end.outcome == "approved" and end.value
    )
    return _sentence(end.by, what + changes, at, end.reason)


def _sentence(by: str | None, what: str, at: datetime, reason: str | None) -> str:
    why = f", saying {quote(reason, 500)}" if reason else ""
    return f"{quote(by) if by else 'The application'} {what} at {_utc(at)}{why}. That stands."


def _utc(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M:%S UTC")
