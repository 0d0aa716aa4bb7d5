"""Finding out what became of an effect whose outcome is unknown."""

from typing import Any

from onceward.core import events as ev
from onceward.core import recovery
from onceward.core.draft import Draft
from onceward.core.errors import Failure, ToolError
from onceward.core.limits import ATTEMPTS
from onceward.core.moves import attempts_exhausted, end
from onceward.core.outcomes import back_off, give_reply, retry_delay
from onceward.core.progress import Effect
from onceward.core.recovery import Finding
from onceward.core.results import describe_exception, encode_result
from onceward.core.tools import Done, NotDone, Tool
from onceward.models import admissions
from onceward.tasks.driver import Driver
from onceward.tasks.execution import Execution
from onceward.tasks.tool_attempts import ask_reconciler


def reconcile(driver: Driver, effect: Effect) -> None:
    execution, draft = driver.execution, driver.draft
    if effect.phase == "admitted":  # By a commit whose reply was lost, and then not dispatched.
        draft.add(ev.EffectUnknown(effect.id, effect.attempt, "worker_lost"))
    if effect.call:
        _reconcile_call(driver, effect, effect.call)
    else:
        _reconcile_request(driver, effect)
    if effect.hold and effect.id in draft.progress.effects:
        execution.looked_up.add(effect.attempt_id)
        _abandon_if_overdue(draft, effect)


def _hold_for(draft: Draft) -> float | None:
    return draft.run.config.hold_for if draft.run.config else None


def _abandon_if_overdue(draft: Draft, effect: Effect) -> None:
    hold_for = _hold_for(draft)
    if hold_for and recovery.held_seconds(draft, effect) >= hold_for:
        reason = f"Held for longer than hold_for, {hold_for:g} s."
        recovery.resolve(draft, effect, "abandon", encode_result(""), by=None, reason=reason)


def give_up(draft: Draft) -> None:
    """The run keeps killing its worker. It fails, unless that would hide an unknown effect."""
    for effect in draft.progress.effects.values():
        if effect.phase == "ready":
            continue
        if effect.recovery == "read_only":
            draft.add(ev.EffectNotDone(effect.id, effect.attempt, "runtime"))
        elif effect.call or (draft.run.config and draft.run.config.model_recovery == "hold"):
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
        "that crashes the process or uses up its memory."
    )
    draft.add(ev.RunFailing(Failure("worker_lost", message)))
    end(draft)


def _reconcile_call(driver: Driver, effect: Effect, call: ev.ToolCalled) -> None:
    draft, tool = driver.draft, driver.tools[call.tool]
    plan = recovery.plan_recovery(effect, closing=draft.closing)
    if plan == "drop":
        draft.add(ev.EffectNotDone(effect.id, effect.attempt, "runtime"))
        if not draft.closing:
            draft.add(ev.RunFailing(attempts_exhausted(effect)))
        return
    try:
        if not isinstance(tool, Tool):
            raise ToolError("It is now a built-in tool.")
        arguments = tool.validate(call.arguments)
    except ToolError as error:
        detail = f"The tool has changed since the call was admitted. {error.message}"
        recovery.hold(draft, effect, "cannot_tell", detail)
        return
    # A deploy may make the policy stricter than the admission's. It never makes it laxer.
    if plan == "look_up" or tool.recovery == "reconcile":
        finding = _look_up(driver.execution, effect, tool, arguments)
        recovery.apply_finding(draft, effect, finding)
    elif effect.doubt and effect.doubt.cause == "exception" and effect.answer is None:
        back_off(draft, effect, retry_delay(effect.tries), effect.doubt.detail)
    else:
        driver.calls.admit(effect, tool, arguments)


def _look_up(
    execution: Execution, effect: Effect, tool: Tool[..., Any], arguments: dict[str, Any]
) -> Finding:
    if not tool.has_reconciler:
        return Finding("no_reconciler")
    execution.commit()  # The lease must be ours, and renewed, for as long as this takes.
    quiet_in = seconds_until_quiet(execution, effect)
    context = execution.context(effect.id, tool.timeout)
    try:
        said = ask_reconciler(execution.runtime, tool, arguments, context).result(tool.timeout)
    except BaseException as error:
        return Finding("cannot_tell", detail=f"It raised {describe_exception(error)}.")
    if isinstance(said, Done):
        return Finding("done", encode_result(said.result))
    if isinstance(said, NotDone):
        return Finding("not_done", quiet_in=quiet_in)
    advice = f"It returned {type(said).__name__}, not Done(result), NotDone() or None."
    return Finding("cannot_tell", detail="" if said is None else advice)


def seconds_until_quiet(execution: Execution, effect: Effect) -> float:
    """An attempt whose thread is known to live is not quiet, whatever the clock says.

    Nor is any just after an outage, in which its worker could not tell the fleet that it lives.
    """
    runtime, run_id = execution.runtime, execution.run_id
    lives = not runtime.may_take_over() or any(
        (owner, attempt.effect) == (run_id, effect.id)
        for attempt, owner in list(runtime.stragglers.items())
    )
    seconds = runtime.backend.read(lambda tx: admissions.quiet(tx, run_id, effect.id)).seconds
    return max(seconds, runtime.settings.grace_seconds) if lives else seconds


def _reconcile_request(driver: Driver, effect: Effect) -> None:
    draft, doubt = driver.draft, effect.doubt
    assert doubt is not None
    if effect.response_id:
        driver.execution.commit()
        if reply := driver.retrieve(effect):
            give_reply(draft, effect, reply)
            return
    if driver.config.model_recovery == "hold" and not draft.closing:
        recovery.hold(draft, effect, "no_reconciler")
        return
    draft.add(ev.ModelLost(effect.id, effect.attempt, doubt.detail or "Its worker was lost."))
    if doubt.cause == "exception" and effect.tries < ATTEMPTS and not draft.closing:
        back_off(draft, effect, retry_delay(effect.tries), doubt.detail)
