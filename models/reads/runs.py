"""Reading runs as clients and operators see them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.api.views import HOLD_REASONS, Held, Run, Wait
from onceward.core.engine import needs
from onceward.core.engine.events import ToolCalled, TurnEnd
from onceward.core.engine.priorities import BY_RANK
from onceward.core.engine.runs import ENDED, RunSpec, Status, session_id
from onceward.core.engine.waits import JobWait, StartWait, WorkerWait, kinds_taking
from onceward.core.workflows.runs import WORKFLOW
from onceward.models import scripts
from onceward.models.db.tx import Row, Tx
from onceward.models.engine import admissions, artifacts, runs, timers, usage, waits, workers
from onceward.models.tables.engine import ARTIFACTS, CUT_SHORT, EVENTS, RUNS, WAITS

_CHILD = RUNS.alias("child")
_ENDING = sa.select(EVENTS.c.data).where(
    EVENTS.c.run_id == RUNS.c.id, EVENTS.c.seq == RUNS.c.seq, RUNS.c.ended_at.is_not(None)
)
_SELECT = sa.select(
    *(c for c in RUNS.c if c.name != "config"),
    _ENDING.scalar_subquery().label("ending"),
    sa.exists().where(ARTIFACTS.c.run_id == RUNS.c.id).label("has_artifacts"),
    sa.exists().where(_CHILD.c.parent_id == RUNS.c.id).label("has_children"),
)
_ONE = _SELECT.where(RUNS.c.id == sa.bindparam("id"))


@dataclass(frozen=True, slots=True, kw_only=True)
class RunFilter:
    """A field left as None matches every run. `session` goes with `owner`."""

    owner: str | None = None
    session: str | None = None
    status: Status | None = None
    agent: str | None = None
    parent_id: str | None = None
    before: str | None = None
    """The id of the last run on the previous page."""


def find(tx: Tx, run_id: str) -> Run | None:
    return next(iter(_views(tx, tx.execute(_ONE, {"id": run_id}).all())), None)


def find_all(tx: Tx, run_ids: Sequence[str]) -> list[Run]:
    return _views(tx, tx.execute(_SELECT.where(RUNS.c.id.in_(run_ids))).all()) if run_ids else []


def page(tx: Tx, wanted: RunFilter, limit: int, *more: sa.ColumnElement[bool]) -> list[Run]:
    """The newest first."""
    query, order = _SELECT.where(*more), [RUNS.c.created_at, RUNS.c.id]
    for name in ("owner", "status", "agent", "parent_id"):
        if (value := getattr(wanted, name)) is not None:
            query = query.where(RUNS.c[name] == value)
    if wanted.status is not None and wanted.status not in ENDED:
        query = query.where(RUNS.c.ended_at.is_(None))
    elif wanted.status in ("failed", "cancelled"):
        query = query.where(sa.text(f"onceward_runs.{CUT_SHORT}"))  # As its index spells it.
    if wanted.session is not None and wanted.owner is not None:
        query = query.where(RUNS.c.session_id == session_id(wanted.owner, wanted.session))
        order = [RUNS.c.position]
    elif wanted.session is not None:
        query = query.where(RUNS.c.session == wanted.session)
    if wanted.before is not None:
        last = RUNS.alias("last")
        edge = sa.select(*(last.c[c.name] for c in order)).where(last.c.id == wanted.before)
        query = query.where(sa.tuple_(*order) < edge.scalar_subquery())
    return _views(tx, tx.execute(query.order_by(*map(sa.desc, order)).limit(limit)).all())


def _views(tx: Tx, rows: Sequence[Row]) -> list[Run]:
    receipts = defaultdict(list)
    if spilled := [row.id for row in rows if row.has_artifacts]:
        for receipt in artifacts.of_runs(tx, spilled):
            receipts[receipt.run_id].append(receipt)
    # Read before the waits: a child's question may end its parent's wait, in one commit.
    parents = [row.id for row in rows if row.has_children and row.status == "waiting"]
    blocked_by = {run_id: _needing_person_below(tx, run_id) for run_id in parents}
    open_waits = _waits(tx, [row for row in rows if row.ended_at is None])
    views = []
    for row in rows:
        ending = codec.decode(TurnEnd, row.ending) if row.ending else None
        paused = open_waits[row.id] or row.stop_requested_at
        views.append(
            Run(
                id=row.id,
                owner=row.owner,
                session=row.session,
                agent=row.agent,
                kind=row.kind,
                status=row.status,
                parent_id=row.parent_id,
                text=ending.text if ending else None,
                output=ending.output if ending else None,
                error=ending.error if ending else None,
                held=_held(tx, row.id) if row.status == "reconciling" else [],
                waits=open_waits[row.id],
                artifacts=receipts[row.id],
                usage=usage.of_run(
                    row, usage.total(tx, _below(row.id)) if row.has_children else None
                ),
                metadata=codec.decode(RunSpec, row.spec).metadata,
                created_at=row.created_at,
                stop_requested_at=row.stop_requested_at,
                ended_at=row.ended_at,
                blocked_by=blocked_by.get(row.id, []) if paused else [],
                finish_reason=ending.finish_reason if ending else None,
                model=ending.model if ending else None,
                priority=BY_RANK[row.priority],
            )
        )
    return views


def _below(run_id: str) -> sa.ColumnElement[bool]:
    tree = sa.select(RUNS.c.id).where(RUNS.c.parent_id == run_id).cte("tree", recursive=True)
    tree = tree.union_all(sa.select(_CHILD.c.id).where(_CHILD.c.parent_id == tree.c.id))
    return RUNS.c.id.in_(sa.select(tree.c.id))


def _needing_person_below(tx: Tx, run_id: str) -> list[str]:
    asks = sa.exists().where(
        WAITS.c.run_id == RUNS.c.id, WAITS.c.kind.in_(kinds_taking()), waits.OPEN
    )
    asking = (RUNS.c.status == "waiting") & RUNS.c.stop_requested_at.is_(None) & asks
    query = sa.select(RUNS.c.id, RUNS.c.status).where(
        _below(run_id), asking | (RUNS.c.status == "reconciling")
    )
    return [
        child
        for child, status in tx.execute(query.order_by(RUNS.c.created_at, RUNS.c.id)).all()
        if status == "waiting" or any(held.reason != "too_early" for held in _held(tx, child))
    ]


def _waits(tx: Tx, rows: Sequence[Row]) -> dict[str, list[Wait]]:
    found = defaultdict(list)
    if started := [row.id for row in rows if row.epoch]:
        # Nobody may answer a stopped run, but its jobs are still to be completed.
        stopped = [row.id for row in rows if row.stop_requested_at]
        matters = WAITS.c.run_id.not_in(stopped) | (WAITS.c.kind == JobWait.kind)
        query = sa.select(WAITS).where(WAITS.c.run_id.in_(started), waits.OPEN, matters)
        # Ids are "w" and a sequence number, so this is the order in which they began.
        for wait in tx.execute(query.order_by(sa.func.length(WAITS.c.id), WAITS.c.id)):
            data = codec.decode(dict[str, Any], wait.data)
            found[wait.run_id].append(
                Wait(
                    id=wait.id,
                    kind=wait.kind,
                    data=data,
                    since=wait.created_at,
                    expires_at=wait.due_at,
                )
            )
    aside = {row.id: row for row in rows if row.position < 0 and row.stop_requested_at is None}
    for run_id, at in timers.due_times(tx, list(aside)).items():
        kind, since = StartWait.kind, aside[run_id].created_at
        found[run_id].append(Wait(id=kind, kind=kind, since=since, expires_at=at))
    served = workers.served_agents(tx) if any(row.status == "queued" for row in rows) else ()
    for row in rows:
        if row.lacking:
            reason = needs.explain(row.agent, codec.decode(list[str], row.lacking))
        elif row.status == "queued" and row.agent not in served:
            others = f"Live workers serve: {', '.join(served)}." if served else "None is running."
            what = "workflow" if row.kind == WORKFLOW else "agent"
            reason = f"No worker serves the {what} {row.agent!r}. {others}"
        else:
            continue
        absent = WorkerWait(f"{reason} Start one that does, or stop the run.")
        found[row.id].append(
            Wait(id=absent.kind, kind=absent.kind, data=absent.data, since=row.created_at)
        )
    return found


def _held(tx: Tx, run_id: str) -> list[Held]:
    draft = runs.load(tx, run_id)
    if draft is None:
        return []
    held, key_of = [], scripts.effect_keys(tx, draft.run)
    if (diverged := draft.progress.diverged) and not draft.closing:
        calls = (it for it in draft.progress.entries if isinstance(it, ToolCalled))
        call = next((it for it in calls if it.effect == diverged.effect), None)
        since = draft.progress.diverged_since or draft.run.now
        held.append(
            Held(
                id="diverged",
                tool=call.tool if call else None,
                arguments=call.arguments if call else None,
                effect_key=key_of(diverged.effect or ""),
                reason="diverged",
                message=diverged.message,
                since=since,
                quiet_at=since,
            )
        )
    for effect in draft.progress.held:
        assert effect.hold and effect.doubt and effect.held_since
        causes = {
            "worker_lost": "Its worker was lost.",
            "timeout": "It timed out.",
            "exception": f"It failed: {effect.doubt.detail}.",
        }
        sentences = (
            causes[effect.doubt.cause],
            HOLD_REASONS[effect.hold.reason],
            effect.hold.detail,
        )
        held.append(
            Held(
                id=effect.attempt_id,
                tool=effect.call.tool if effect.call else None,
                arguments=effect.call.arguments if effect.call else None,
                effect_key=key_of(effect.id),
                reason=effect.hold.reason,
                message=" ".join(filter(None, sentences)),
                since=effect.held_since,
                quiet_at=admissions.quiet(tx, run_id, effect.id).at,
            )
        )
    return held
