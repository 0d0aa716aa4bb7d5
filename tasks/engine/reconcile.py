"""Finding out what became of an effect whose outcome is unknown."""

from onceward.core.conversation.inference import ReplyPending
from onceward.core.definitions.tools import Tool
from onceward.core.engine import events as ev
from onceward.core.engine import recovery
from onceward.core.engine.draft import Draft
from onceward.core.engine.moves import attempts_exhausted, end
from onceward.core.engine.outcomes import give_place_back, give_reply
from onceward.core.engine.progress import Effect
from onceward.core.engine.refusals import back_off, retry_delay
from onceward.core.engine.results import encode_result
from onceward.core.errors import Failure, ToolError
from onceward.core.limits import ATTEMPTS
from onceward.models.engine import admissions
from onceward.tasks.engine.driver import Driver
from onceward.tasks.engine.hooks import HookTimedOut
from onceward.tasks.engine.look_ups import look_up


def reconcile(driver: Driver, effect: Effect) -> None:
    execution, draft = driver.execution, driver.draft
    if effect.phase == "admitted":  # By a commit whose reply was lost, and then not dispatched.
        draft.add(ev.EffectUnknown(effect.id, effect.attempt, "worker_lost"))
    elif effect.phase == "pending":
        _time_out_job(driver, effect)
    if effect.call:
        _reconcile_call(driver, effect, effect.call)
    else:
        _reconcile_request(driver, effect)
    if effect.hold and effect.id in draft.progress.effects:
        execution.looked_up.add(effect.attempt_id)
        _abandon_if_overdue(draft, effect)


def _time_out_job(driver: Driver, effect: Effect) -> None:
    """As after a tool's own timeout, it may yet land within the grace."""
    execution = driver.execution
    job, grace = [(execution.run_id, effect.id)], execution.runtime.settings.grace_seconds
    execution.with_next_commit(lambda tx: admissions.postpone_quiet(tx, job, grace))
    _doubt_job(driver.draft, effect)


def _doubt_job(draft: Draft, effect: Effect) -> None:
    draft.add(ev.EffectUnknown(effect.id, effect.attempt, "timeout", "Its job was not completed"))


def _hold_for(draft: Draft) -> float | None:
    return draft.run.config.hold_for if draft.run.config else None


def _holds_requests(draft: Draft, effect: Effect) -> bool:
    """A summary is never asked for twice, so there is nothing to hold it for."""
    config = draft.run.config
    return config is not None and config.model_recovery == "hold" and not effect.is_summary


def _abandon_if_overdue(draft: Draft, effect: Effect) -> None:
    hold_for = _hold_for(draft)
    if hold_for and recovery.held_seconds(draft, effect) >= hold_for:
        reason = f"Held for longer than hold_for, {hold_for:g} s."
        recovery.resolve(draft, effect, "abandon", encode_result(""), by=None, reason=reason)


def give_up(draft: Draft, failure: Failure | None = None) -> None:
    """The run keeps killing its worker, or meeting `failure`.

    It fails, unless that would hide an unknown effect.
    """
    for effect in draft.progress.effects.values():
        if effect.phase == "ready":
            continue
        if effect.phase == "pending":
            _doubt_job(draft, effect)
        if effect.recovery == "read_only":
            draft.add(ev.EffectNotDone(effect.id, effect.attempt, "runtime"))
        elif effect.call or _holds_requests(draft, effect):
            recovery.hold(draft, effect, "worker_lost")
        else:
            draft.add(ev.ModelLost(effect.id, effect.attempt, "Its worker was lost."))
    takeovers, hold_for = draft.run.takeovers, _hold_for(draft)
    for effect in draft.progress.held:
        _abandon_if_overdue(draft, effect)
    if draft.progress.held:
        draft.run.takeovers = takeovers
        draft.release("reconciling", hold_for)
        return
    message = (
        f"The run lost its worker {takeovers} times without progress. Look for a tool "
        "that crashes the process or uses up its memory, and at what `onceward show` says."
    )
    draft.add(ev.RunFailing(failure or Failure("worker_lost", message)))
    end(draft)


def _reconcile_call(driver: Driver, effect: Effect, call: ev.ToolCalled) -> None:
    draft, tool = driver.draft, driver.tool_for(call)
    policy = tool.recovery if isinstance(tool, Tool) else effect.recovery
    plan = recovery.plan_recovery(effect, policy, closing=draft.closing)
    only_reads = effect.recovery == policy == "read_only"
    if plan == "drop":
        draft.add(ev.EffectNotDone(effect.id, effect.attempt, "runtime"))
        if not draft.closing:
            draft.add(ev.RunFailing(attempts_exhausted(effect)))
        return
    if tool is None:
        recovery.hold(draft, effect, "cannot_tell", recovery.NOT_REACHED)
        return
    try:
        if not isinstance(tool, Tool):
            raise ToolError("It is now a built-in tool.")
        arguments = driver.calls.validate(tool, call)
        resend = plan == "resend"
        unapproved = resend and driver.calls.lacks_approval(effect, tool, arguments)
    except (ToolError, HookTimedOut) as error:
        if only_reads:  # Nothing is at stake, so it is answered as a new call would be.
            draft.add(ev.EffectNotDone(effect.id, effect.attempt, "runtime"))
        elif isinstance(error, ToolError):
            detail = f"The tool has changed since the call was admitted. {error.message}"
            recovery.hold(draft, effect, "cannot_tell", detail)
        else:
            recovery.hold(draft, effect, "cannot_tell", error.message)
        return
    if unapproved and only_reads:
        draft.add(ev.EffectNotDone(effect.id, effect.attempt, "runtime"))
    elif unapproved or not resend:  # A denial says "not made", so that must be known first.
        if finding := look_up(driver.execution, effect, tool, arguments):
            recovery.apply_finding(draft, effect, finding)
    elif effect.doubt and effect.doubt.cause == "exception" and effect.answer is None:
        back_off(draft, effect, retry_delay(effect.tries), effect.doubt.detail)
    else:
        driver.calls.admit(effect, tool, arguments)


def _reconcile_request(driver: Driver, effect: Effect) -> None:
    draft, doubt = driver.draft, effect.doubt
    assert doubt is not None
    if effect.response_id:
        driver.execution.commit()
        try:
            if reply := driver.retrieve(effect):
                give_place_back(draft, effect)
                give_reply(draft, effect, reply)
                return
        except ReplyPending as pending:
            patience = driver.execution.runtime.settings.model_request_seconds
            if effect.waited < patience and not draft.closing:
                back_off(draft, effect, min(max(effect.waited / 4, 1.0), 15.0), pending.message)
                return
            driver.cancel_reply(effect)
    if _holds_requests(draft, effect) and not draft.closing:
        recovery.hold(draft, effect, "no_reconciler")
        return
    draft.add(ev.ModelLost(effect.id, effect.attempt, doubt.detail or "Its worker was lost."))
    if doubt.cause == "exception" and effect.tries < ATTEMPTS and not draft.closing:
        back_off(draft, effect, retry_delay(effect.tries), doubt.detail)
