"""Making a child's package, and judging it. Every function here is pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from pydantic_core import to_json

from onceward.core.api.views import Usage
from onceward.core.conversation.messages import Text
from onceward.core.delegates.launches import (
    Block,
    Counts,
    Evidence,
    Launch,
    Orders,
    Outcome,
    Package,
    Verdict,
)
from onceward.core.engine import events as ev
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.draft import Draft
from onceward.core.engine.results import Encoded, encode_result
from onceward.core.engine.runs import Status
from onceward.core.errors import Failure

DEADLINE_EXCEEDED = Failure(
    "child_deadline_exceeded",
    "The child was not done by its deadline. Give it a smaller task, or a later deadline=.",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Observed:
    """What the parent finds once the child has ended."""

    status: Status
    overdue: bool
    """Whether its deadline had passed when it was stopped."""
    package: Package | None
    answer: Encoded
    evidence: tuple[Evidence, ...]


def digest(data: str | bytes) -> str:
    return sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def answer_of(end: ev.TurnEnd) -> Encoded:
    """The answer's bytes are kept once, in the child's journal. Its package holds their hashes."""
    if end.output is None:
        return encode_result(end.text or "")
    return Encoded(to_json(end.output), "application/json", is_text=True)


def pack(
    draft: Draft, orders: Orders, routes: Sequence[str], artifacts: Sequence[Artifact]
) -> Package:
    """Everything comes from the child's own records, and nothing from its parent's."""
    progress, end = draft.progress, draft.progress.end
    assert end is not None
    reported = progress.input_tokens is not None
    return Package(
        child_id=draft.run.id,
        parent_id=draft.run.parent_id,
        nonce=orders.nonce,
        seed_sha256=digest(progress.transcript.messages[0].text),
        directive_sha256=digest(orders.directive_text),
        routes=tuple(routes),
        stop_reason=end.outcome,
        error=end.error,
        counts=Counts(steps=len(routes), tool_calls=progress.tool_calls),
        usage=Usage(
            requests=progress.requests,
            lost_requests=progress.lost_requests,
            tool_calls=progress.tool_calls,
            input_tokens=progress.input_tokens,
            output_tokens=progress.output_tokens,
            cached_tokens=progress.cached_tokens if reported else None,
            reasoning_tokens=progress.reasoning_tokens if reported else None,
            cost=progress.cost if reported else None,
        ),
        blocks=_blocks(draft, end),
        artifacts=tuple(artifacts),
        fallbacks=draft.run.config.fallbacks if draft.run.config else (),
        finish_reason=end.finish_reason,
    )


def judge(launch: Launch, observed: Observed) -> Verdict:
    package, error = observed.package, _failure(observed)
    outcome: Outcome = "failed" if error else "committed"
    if package and (forgery := _forgery(launch, package, observed.answer.data)):
        outcome, error = "rejected", forgery
    elif observed.status == "cancelled" and not observed.overdue:
        outcome = "cancelled"
    return Verdict(
        child_id=launch.child_id,
        seed_sha256=launch.seed_sha256,
        observed_status=observed.status,
        outcome=outcome,
        error=error,
        evidence=observed.evidence,
    )


def _blocks(draft: Draft, end: ev.TurnEnd) -> tuple[Block, ...]:
    reply, answer = draft.progress.reply, answer_of(end)
    if end.outcome != "completed" or reply is None:
        return ()
    texts = [part.text.encode() for part in reply.message.parts if isinstance(part, Text)]
    pieces = texts if end.output is None else [answer.data]
    return tuple(Block(answer.media_type, len(piece), digest(piece)) for piece in pieces)


def _failure(observed: Observed) -> Failure | None:
    if observed.status == "cancelled":
        stopped = Failure("child_cancelled", "The child was stopped before it answered.")
        return DEADLINE_EXCEEDED if observed.overdue else stopped
    if observed.package is None:
        return Failure(
            "child_exited_without_commit",
            "The child ended, but committed no package. Its journal shows what it did.",
        )
    return observed.package.error


def _forgery(launch: Launch, package: Package, answer: bytes) -> Failure | None:
    """The first way in which the package is not that of this launch."""
    route = launch.directive.route
    pinned = {route.name} if route else set(package.routes[:1])
    pinned.update(package.fallbacks)
    same_run = (package.child_id, package.parent_id) == (launch.child_id, launch.parent_id)
    same_terms = package.directive_sha256 == launch.directive_sha256
    same_answer = package.stop_reason != "completed" or _matches(package.blocks, answer)
    checks = (
        (same_run, "identity_mismatch", "names another run"),
        (package.nonce == launch.nonce, "nonce_mismatch", "is from another launch"),
        (package.seed_sha256 == launch.seed_sha256, "seed_hash_mismatch", "answers another task"),
        (same_terms, "directive_hash_mismatch", "was made under other terms"),
        (set(package.routes) <= pinned, "route_mismatch", "has a reply from another model"),
        (same_answer, "answer_hash_mismatch", "does not match the stored answer"),
    )
    for holds, code, problem in checks:
        if not holds:
            return Failure(
                code,
                f"The child's package {problem}, so its answer is withheld. "
                "Find out what altered the database.",
            )
    return None


def _matches(blocks: Sequence[Block], answer: bytes) -> bool:
    at = 0
    for block in blocks:
        if digest(answer[at : at + block.size]) != block.sha256:
            return False
        at += block.size
    return at == len(answer)
