"""Reading children and their verified answers."""

import json
from typing import get_args

from onceward.core.delegates.launches import (
    INLINE_ANSWER_BYTES,
    Delegate,
    DelegateError,
    DelegateResult,
    Delivery,
    Package,
)
from onceward.core.delegates.packages import digest
from onceward.core.engine.results import Encoded
from onceward.core.engine.runs import ENDED
from onceward.core.errors import InvalidCommand
from onceward.models import delegates
from onceward.models.db.tx import Tx
from onceward.service.access import Owner, known_id, no_such, owned_run
from onceward.service.backend import Backend
from onceward.service.delegate_runs import answer_artifact, evidence_of, verify


def get(backend: Backend, owner: Owner, child_id: str) -> Delegate:
    return backend.read(lambda tx: _owned(tx, owner, child_id))


def children(backend: Backend, owner: Owner, parent_id: str) -> list[Delegate]:
    return backend.read(lambda tx: delegates.of_parent(tx, owned_run(tx, owner, parent_id).id))


def seed(backend: Backend, owner: Owner, child_id: str) -> str:
    def work(tx: Tx) -> str:
        child = _owned(tx, owner, child_id)
        text = delegates.seed(tx, child.id)
        if text is None or digest(text) != child.launch.seed_sha256:
            raise DelegateError(
                "The stored task does not match its hash. Find out what altered the database.",
                code="seed_hash_mismatch",
                evidence=evidence_of(tx, child),
            )
        return text

    return backend.read(work)


def result(backend: Backend, owner: Owner, child_id: str, delivery: Delivery) -> DelegateResult:
    """Every read verifies afresh, so it needs no parent and never gives altered bytes."""
    if delivery not in get_args(Delivery):
        raise InvalidCommand(f"delivery: must be one of {', '.join(get_args(Delivery))}.")
    package, answer = backend.read(lambda tx: _verified(tx, _owned(tx, owner, child_id), delivery))
    artifact = None
    if delivery == "artifact" or len(answer.data) > INLINE_ANSWER_BYTES:
        artifact = backend.commit(
            "answer artifact", lambda tx: answer_artifact(tx, package.child_id, answer)
        )
    text = None if artifact else answer.data.decode()
    return DelegateResult(
        child_id=package.child_id,
        delivery="artifact" if artifact else "inline",
        text=text,
        output=json.loads(text) if text and answer.media_type == "application/json" else None,
        artifact=artifact,
        size=len(answer.data),
        sha256=digest(answer.data),
        counts=package.counts,
        usage=package.usage,
    )


def _owned(tx: Tx, owner: Owner, child_id: str) -> Delegate:
    child = delegates.find(tx, known_id("delegate", child_id), owner)
    if child is None:
        raise no_such("delegate", child_id)
    return child


def _verified(tx: Tx, child: Delegate, delivery: Delivery) -> tuple[Package, Encoded]:
    def refuse(message: str, code: str | None = None) -> DelegateError:
        return DelegateError(message, code=code, evidence=evidence_of(tx, child))

    if child.status not in ENDED:
        raise refuse(f"The child is still {child.status}. Wait for it to end.")
    verdict, answer = verify(tx, child)
    if child.verdict and child.verdict.error:
        verdict = child.verdict  # What the parent refused stays refused.
    if verdict.error and verdict.outcome == "rejected":
        raise refuse(verdict.error.message, verdict.error.code)
    if verdict.error:
        raise refuse(f"The child has no answer. {verdict.error.code}: {verdict.error.message}")
    if delivery == "inline" and len(answer.data) > INLINE_ANSWER_BYTES:
        raise refuse(
            f"The answer has {len(answer.data)} bytes, and at most {INLINE_ANSWER_BYTES} are "
            "given inline. Ask for the delivery 'artifact'.",
            "result_too_large_for_inline",
        )
    assert child.package is not None
    return child.package, answer
