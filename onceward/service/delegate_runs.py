"""A child's life, in the transactions of others: its launch, its package and the verdict on it."""

from dataclasses import asdict, dataclass
from typing import Any

from onceward.core import codec
from onceward.core.conversation.messages import Message, Text
from onceward.core.delegates.launches import (
    DEPTH,
    FAN_OUT,
    Delegate,
    DelegateError,
    Directive,
    Evidence,
    Launch,
    Orders,
    Verdict,
    orders_of,
)
from onceward.core.delegates.packages import Observed, answer_of, digest, judge, pack
from onceward.core.engine import events as ev
from onceward.core.engine.artifacts import Artifact, stage
from onceward.core.engine.draft import Draft
from onceward.core.engine.results import Encoded
from onceward.core.engine.runs import RunRecord, RunSpec, derived_id
from onceward.core.limits import INPUT_BYTES
from onceward.models import delegates
from onceward.models.db.tx import Tx
from onceward.models.engine import artifacts, chores, runs, waits
from onceward.models.engine.runs import NewRun
from onceward.service.access import no_such


@dataclass(frozen=True, slots=True, kw_only=True)
class Launcher:
    """Who launches a child. If that is a run, the caller holds its lock."""

    owner: str
    session_id: str
    run: RunRecord | None
    metadata: dict[str, Any]
    trace: dict[str, str]

    @property
    def depth(self) -> int:
        orders = orders_of(self.run) if self.run else None
        return orders.directive.depth if orders else 0


def launch(
    tx: Tx,
    by: Launcher,
    child_id: str,
    seed: str,
    directive: Directive,
    *,
    nonce: str,
    wait_id: str | None = None,
    ticket_id: str | None = None,
) -> Launch:
    """Queue the child in a session of its own. An id that is taken is refused."""
    data, parent_id = seed.encode(), by.run.id if by.run else None
    _check_bounds(tx, parent_id, len(data), directive)
    orders = Orders(
        nonce=nonce,
        directive_text=codec.encode(directive),
        wait_id=wait_id,
        ticket_id=ticket_id,
    )
    spec = RunSpec(
        metadata=by.metadata,
        limits=directive.limits,
        trace=by.trace,
        details={"orders": asdict(orders)},
    )
    kind = "assignment" if ticket_id else "delegate"
    new = NewRun(
        id=child_id,
        owner=by.owner,
        session=f"{kind}:{child_id}",
        agent=directive.agent,
        message=Message("user", (Text(seed),)),
        spec=spec,
        kind=kind,
        parent_id=parent_id,
    )
    runs.create(tx, new)
    record = Launch(
        child_id=child_id,
        parent_id=parent_id,
        nonce=orders.nonce,
        seed_size=len(data),
        seed_sha256=digest(data),
        directive=directive,
        directive_sha256=digest(orders.directive_text),
    )
    delegates.add_launch(tx, record, by.session_id)
    if directive.deadline:
        chores.owe_from(tx, chores.deadline(child_id), directive.deadline)
    return record


def hand_back(tx: Tx, draft: Draft) -> None:
    """The child's part of its last commit. It locks no parent, and needs none to be there."""
    run, orders = draft.run, orders_of(draft.run)
    assert orders is not None
    routes, spilled = delegates.reply_routes(tx, run.id), artifacts.of_runs(tx, [run.id])
    delegates.add_package(tx, pack(draft, orders, routes, spilled))
    chores.finish(tx, chores.deadline(run.id))
    if run.parent_id and orders.wait_id:
        waits.answer(tx, run.parent_id, ev.WaitEnd(orders.wait_id, "answered"))


def verify(tx: Tx, child: Delegate) -> tuple[Verdict, Encoded]:
    """Judge an ended child by what is stored now. The answer counts only if it is `committed`."""
    answer = answer_of(delegates.ending(tx, child.id) or ev.TurnEnd("failed"))
    observed = Observed(
        status=child.status,
        overdue=child.status == "cancelled" and delegates.was_overdue(tx, child.id),
        package=child.package,
        answer=answer,
        evidence=evidence_of(tx, child),
    )
    return judge(child.launch, observed), answer


def record_verdict(tx: Tx, child_id: str) -> tuple[Verdict, Encoded]:
    """The parent's part, once the child has ended."""
    child = delegates.find(tx, child_id)
    if child is None:
        raise DelegateError("The child was erased before its result was read.", code="child_erased")
    verdict, answer = verify(tx, child)
    delegates.add_verdict(tx, verdict)
    return verdict, answer


def evidence_of(tx: Tx, child: Delegate) -> tuple[Evidence, ...]:
    types = delegates.journal_types(tx, child.id)
    found = [Evidence("seed", child.id)] if ev.TurnStart.type in types else []
    found += [Evidence("journal", child.id)] if types else []
    found += [Evidence("package", child.id)] if child.package else []
    found += [Evidence("verdict", child.id)] if child.verdict else []
    return (*found, *(Evidence("artifact", it.id) for it in artifacts.of_runs(tx, [child.id])))


def answer_artifact(tx: Tx, child_id: str, answer: Encoded) -> Artifact:
    """The verified answer as an artifact of the child. Whoever first needs it makes it."""
    if runs.find(tx, child_id, lock=True) is None:
        raise no_such("delegate", child_id)
    artifact_id = derived_id(child_id, "answer")
    if stored := artifacts.find(tx, artifact_id):
        return stored.receipt
    staged = stage(
        answer.data, id=artifact_id, run_id=child_id, media_type=answer.media_type, name="answer"
    )
    artifacts.stage(tx, staged)
    return staged.receipt


def _check_bounds(tx: Tx, parent_id: str | None, seed_size: int, directive: Directive) -> None:
    budget = directive.route.seed_budget if directive.route else INPUT_BYTES
    if seed_size > budget:
        raise DelegateError(
            f"The task has {seed_size} bytes, and the child's model takes {budget}. Shorten it.",
            code="seed_too_large",
        )
    if directive.depth > DEPTH:
        raise DelegateError(
            f"Children may be nested {DEPTH} deep. Do this task yourself.",
            code="delegate_depth_limit",
        )
    if parent_id and len(runs.children(tx, parent_id)) >= FAN_OUT:
        raise DelegateError(
            f"A run may have {FAN_OUT} children. Do this task yourself, or in another turn.",
            code="delegate_fan_out_limit",
        )
