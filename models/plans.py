"""Changing a plan, and reading it. A plan has no lock of its own: its session's serves."""

from datetime import datetime

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.runs import RunSpec
from onceward.core.plans.changes import CHANGES, Approve, Change, Propose, advance, replayed
from onceward.core.plans.views import Plan, PlanAddress
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import sessions
from onceward.models.tables.engine import SESSIONS
from onceward.models.tables.plans import PLAN_REVISIONS, PLANS


def propose(tx: Tx, address: PlanAddress, proposal: Propose, spec: RunSpec) -> Plan:
    if proposal.run_id is None:  # Before its first run, a session has no row to lock.
        insert = tx.insert(SESSIONS).values(
            id=address.session_id, owner=address.owner, name=address.session, accepted=0, head=1
        )
        tx.execute(insert.on_conflict_do_nothing())
    plan = _revise(tx, address, proposal, proposal.proposal_id)
    values = {"snapshot": codec.encode(plan), "spec": codec.encode(spec), "pending_since": plan.at}
    insert = tx.insert(PLANS).values(
        id=address.id,
        session_id=address.session_id,
        owner=address.owner,
        planner=address.planner,
        session=address.session,
        **values,
    )
    tx.execute(insert.on_conflict_do_update(index_elements=["id"], set_=values))
    return plan


def apply(tx: Tx, address: PlanAddress, change: Change) -> Plan:
    """Make the next revision of a proposed plan. A `Conflict` comes before anything is written."""
    made = change.execution_id if isinstance(change, Approve) else None
    plan = _revise(tx, address, change, made)
    update = PLANS.update().where(PLANS.c.id == address.id)
    tx.execute(update.values(snapshot=codec.encode(plan), pending_since=None))
    return plan


def _revise(tx: Tx, address: PlanAddress, change: Change, made: str | None) -> Plan:
    sessions.lock(tx, address.session_id)
    at: datetime = tx.execute(sa.select(now())).scalar_one()
    plan = advance(address, find(tx, address), change, at)
    tx.execute(
        PLAN_REVISIONS.insert().values(
            plan_id=address.id,
            revision=plan.revision,
            session_id=address.session_id,
            base=plan.proposal.revision,
            made=made,
            action=change.action,
            data=codec.encode(change),
            at=at,
        )
    )
    return plan


def find(tx: Tx, address: PlanAddress) -> Plan | None:
    text = tx.execute(sa.select(PLANS.c.snapshot).where(PLANS.c.id == address.id)).scalar()
    return codec.decode(Plan, text) if text else None


def spec_of(tx: Tx, address: PlanAddress) -> RunSpec:
    query = sa.select(PLANS.c.spec).where(PLANS.c.id == address.id)
    return codec.decode(RunSpec, tx.execute(query).scalar_one())


def locate(tx: Tx, actions: list[str], made: str) -> PlanAddress | None:
    """The plan in which one of these actions made a proposal or an execution with this id."""
    row = tx.execute(
        sa.select(PLANS.c.owner, PLANS.c.planner, PLANS.c.session)
        .join(PLAN_REVISIONS, PLAN_REVISIONS.c.plan_id == PLANS.c.id)
        .where(PLAN_REVISIONS.c.made == made, PLAN_REVISIONS.c.action.in_(actions))
    ).first()
    return PlanAddress(*row) if row else None


def history(tx: Tx, address: PlanAddress, first: int, last: int) -> list[Plan]:
    """The revisions from `first` to `last` that exist."""
    columns, mine = PLAN_REVISIONS.c, PLAN_REVISIONS.c.plan_id == address.id
    base = tx.execute(sa.select(columns.base).where(mine, columns.revision == first)).scalar()
    if base is None:
        return []
    rows = tx.execute(
        sa.select(columns.action, columns.data, columns.at)
        .where(mine, columns.revision.between(base, last))
        .order_by(columns.revision)
    )
    changes = [(codec.decode(CHANGES[action], data), at) for action, data, at in rows]
    return replayed(address, base, changes)[first - base :]


def pending(tx: Tx, owner: str | None, limit: int) -> list[Plan]:
    query = sa.select(PLANS.c.snapshot).where(PLANS.c.pending_since.is_not(None))
    if owner is not None:
        query = query.where(PLANS.c.owner == owner)
    texts = tx.execute(query.order_by(PLANS.c.pending_since, PLANS.c.id).limit(limit)).scalars()
    return [codec.decode(Plan, text) for text in texts]
