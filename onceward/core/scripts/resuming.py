"""Whether a script may go on in a new run. Every function here is pure."""

from onceward.core.engine.runs import Status
from onceward.core.errors import Failure
from onceward.core.scripts.errors import ScriptFailure
from onceward.core.scripts.ledger import Ledger
from onceward.core.scripts.limits import IDLE_RESTARTS, RESTARTS
from onceward.core.scripts.programs import Header, Program

INTERRUPTIONS = ("child_crashed", "runtime_lost")
"""The failures that say nothing against the script itself."""
AMBIGUOUS = "ambiguous"

REPLACE_STATE = "Check the target, then resume with replacement state that accounts for it."


def obstacle(
    ledger: Ledger, header: Header, status: Status, error: Failure | None, *, replacing: bool
) -> ScriptFailure | None:
    """What forbids resuming, given how the latest run stands and whether state is supplied."""
    if header.restart == "never":
        why = "its restart policy is 'never'. Start it again, with restart='checkpoint'"
        return _not_resumable(ledger, "restart_policy", why)
    if status == "reconciling":
        return unresolved(ledger)
    if error is None or error.code not in (*INTERRUPTIONS, AMBIGUOUS):
        how = f"failed with {error.code}" if error else f"is {status}"
        why = f"it {how}. Only a script that crashed or lost its runtime resumes"
        return _not_resumable(ledger, status, why)
    checkpoint = ledger.checkpoint
    if checkpoint is None and (replacing or header.restart == "checkpoint"):
        why = "it saved no checkpoint. Check the target, and start it again"
        return _not_resumable(ledger, "no_checkpoint", why)
    if replacing:
        why = "it does not read ctx.state before it acts, so it would ignore replacement state"
        enterable = checkpoint is not None and checkpoint.enterable
        return None if enterable else _not_resumable(ledger, "state_unread", why)
    if error.code == AMBIGUOUS:
        return stored_failure(ledger, error)
    return _ambiguity(ledger, header)


def unresolved(ledger: Ledger) -> ScriptFailure:
    """The last action is held."""
    action = ledger.actions[-1]
    message = f"Nobody knows yet whether {action} happened. Resolve the run's hold."
    return ledger.failure(
        AMBIGUOUS, message, reason="marker_without_receipt", action=action.number, persisted=True
    )


def resumes_by_itself(ledger: Ledger, header: Header, error: Failure) -> bool:
    worth_it = ledger.idle_restarts < IDLE_RESTARTS and ledger.restarts < RESTARTS
    blocked = obstacle(ledger, header, "failed", error, replacing=False)
    return header.restart == "replay" and worth_it and blocked is None


def mismatch(ledger: Ledger, header: Header, supplied: Program) -> ScriptFailure | None:
    for what, frozen, given in (
        ("target", header.target, supplied.target),
        ("permissions", header.permissions, supplied.permissions),
        ("hash", header.hash, supplied.hash),
    ):
        if frozen != given:
            message = (
                f"The script was frozen with {what} {frozen!r}, not {given!r}. "
                "Supply the very same script, or none."
            )
            return ledger.failure(f"script_{what}_mismatch", message)
    return None


def stored_failure(ledger: Ledger, error: Failure) -> ScriptFailure:
    reason, action = None, None
    if error.code == AMBIGUOUS:
        reason, action = "replay_diverged", ledger.diverged_at
    return ledger.failure(error.code, error.message, reason=reason, action=action, persisted=True)


def _ambiguity(ledger: Ledger, header: Header) -> ScriptFailure | None:
    checkpoint = ledger.checkpoint
    later = ledger.actions_after(checkpoint.action if checkpoint else 0)
    if action := next((action for action in later if action.unknown), None):
        message = f"It is unknown whether {action} happened: it was abandoned. {REPLACE_STATE}"
        return ledger.failure(AMBIGUOUS, message, reason="ambiguous_receipt", action=action.number)
    action = next((action for action in later if action.dispatched), None)
    if action and checkpoint and header.restart == "checkpoint":
        message = (
            f"The last checkpoint, {checkpoint.name!r}, does not know of {action}, which was "
            f"dispatched after it. {REPLACE_STATE}"
        )
        reason = "checkpoint_precedes_action"
        return ledger.failure(AMBIGUOUS, message, reason=reason, action=action.number)
    return None


def _not_resumable(ledger: Ledger, reason: str, why: str) -> ScriptFailure:
    message = f"Script {ledger.script_id} cannot be resumed: {why}."
    return ledger.failure("not_resumable", message, reason=reason)
