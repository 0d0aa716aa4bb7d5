"""Asking a tool's reconciler, within the share of the worker that look-ups may have."""

from collections.abc import Mapping
from typing import Any

from onceward.core.definitions.pending import Pending
from onceward.core.definitions.tools import Done, NotDone, Tool
from onceward.core.engine.progress import Effect
from onceward.core.engine.recovery import Finding
from onceward.core.engine.results import describe_exception
from onceward.models.engine import admissions
from onceward.tasks.engine.application.call import Call
from onceward.tasks.engine.application.caller import note_failure
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.hooks import HandingBack, HookRaised, HookTimedOut, await_call

_NO_ROOM_SECONDS = 2.0


def look_up(
    execution: Execution, effect: Effect, tool: Tool[..., Any], arguments: Mapping[str, Any]
) -> Finding | None:
    """None means that a held effect was not looked up this time, for want of room."""
    if not tool.has_reconciler:
        return Finding("no_reconciler")
    runtime = execution.runtime
    if give_back := runtime.look_ups.take(tool.name):
        try:
            return _ask(execution, effect, tool, arguments)
        finally:
            give_back()
    if effect.hold:
        if tool.name not in runtime.silent_reconcilers:
            execution.look_again_in = _NO_ROOM_SECONDS
        return None
    if tool.name in runtime.silent_reconcilers:
        return Finding("cannot_tell", detail="It is timing out for other runs. It is asked later.")
    raise HandingBack(_NO_ROOM_SECONDS)


def seconds_until_quiet(execution: Execution, effect: Effect) -> float:
    """An attempt that is known to live is not quiet, whatever the clock says.

    Nor is any just after an outage, in which its worker could not tell the fleet that it lives.
    """
    runtime, run_id = execution.runtime, execution.run_id
    lives = not runtime.may_take_over() or any(
        (owner, attempt.effect) == (run_id, effect.id)
        for attempt, owner in runtime.stragglers.items()
    )
    seconds = runtime.backend.read(lambda tx: admissions.quiet(tx, run_id, effect.id)).seconds
    return max(seconds, runtime.settings.alive_seconds) if lives else seconds


def _ask(
    execution: Execution, effect: Effect, tool: Tool[..., Any], arguments: Mapping[str, Any]
) -> Finding:
    runtime, label = execution.runtime, f"reconciler of tool {tool.name}"
    execution.commit()  # The lease must be ours, and renewed, for as long as this takes.
    quiet_in = seconds_until_quiet(execution, effect)
    context = execution.context(effect.id, tool.timeout)

    def ask(call: Call[Finding]) -> Finding:
        said = None
        with call.inside(runtime.fleet.around_tool, context):
            said = call.invoke(lambda: tool.look_up(context, arguments))
            if isinstance(job := said.result if isinstance(said, Done) else said, Pending):
                return Finding("pending", job=(job.seconds, context.effect_key))
            if isinstance(said, Done):
                return Finding("done", execution.encode_result(tool, said.result))
        if isinstance(said, NotDone):
            return Finding("not_done", quiet_in=quiet_in)
        advice = f"It returned {type(said).__name__}, not Done(result), NotDone() or None."
        return Finding("cannot_tell", detail="" if said is None else advice)

    try:
        finding = await_call(
            execution,
            label,
            tool.timeout,
            ask,
            effect=effect.id,
            attempt=effect.attempt,
            charged=False,
        )
    except HookTimedOut:
        runtime.silent_reconcilers.add(tool.name)
        return Finding("cannot_tell", detail=f"It gave no answer in {tool.timeout:g} s.")
    except HookRaised as raised:
        execution.note(note_failure(label, raised.error, effect.id, effect.attempt))
        finding = Finding("cannot_tell", detail=f"It raised {describe_exception(raised.error)}.")
    runtime.silent_reconcilers.discard(tool.name)
    return finding
