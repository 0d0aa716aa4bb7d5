"""A workflow's run."""

from collections.abc import Mapping
from typing import Any

from onceward.core.definitions.agents import Fleet
from onceward.core.definitions.tools import Tool
from onceward.core.definitions.workflows import Workflow
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.moves import end, past_limit
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import Encoded, describe_exception
from onceward.core.engine.runs import RunConfig, RunRecord, derived_id
from onceward.core.errors import Failure, OncewardError
from onceward.core.limits import DEFAULT_LIMITS, Limits, layered
from onceward.core.workflows import values
from onceward.core.workflows.runs import Continued, Origin
from onceward.tasks.engine.driver import AnyTool, Lacking
from onceward.tasks.engine.replay.driver import Replayed
from onceward.tasks.engine.replay.program import Code
from onceward.tasks.engine.replay.steps import Step
from onceward.tasks.workflows import children, outputs
from onceward.tasks.workflows.fatal import fatal
from onceward.tasks.workflows.flows import Continuation, code_of

_LIMITS = Limits(spilled_bytes=DEFAULT_LIMITS.spilled_bytes)
"""The other defaults are there to stop a model that runs away."""


def workflow_for(fleet: Fleet, run: RunRecord) -> Workflow:
    """Raises `Lacking`."""
    versions = fleet.workflows.get(run.agent)
    if not versions and run.agent in fleet.agents:
        raise Lacking(needs.as_reason(f"{run.agent!r} is an agent, and the run needs a workflow."))
    if not versions:
        raise Lacking
    version = (run.config.version if run.config else Origin.of(run).version) or max(versions)
    if version not in versions:
        reason = f"The run needs a worker that has version {version} of workflow {run.agent!r}."
        raise Lacking(needs.as_reason(reason))
    return versions[version]


class WorkflowRun(Replayed):
    keeps_warm = True

    def offer_tools(self) -> Mapping[str, AnyTool]:
        """None are frozen: each call brings its own."""
        self._workflow = workflow_for(self.execution.runtime.fleet, self.draft.run)
        self.execution.encode_result = _encode
        return {}

    def prepare(self) -> None:
        workflow = self._workflow
        self.draft.freeze(
            RunConfig(
                limits=layered(self.draft.run.spec.limits, workflow.limits, _LIMITS),
                tools=(),
                parallel_tools=True,
                version=workflow.version,
                needs=(needs.REPLAY,),
            )
        )

    def code(self) -> Code:
        draft, runtime = self.draft, self.execution.runtime
        arguments = draft.progress.transcript.opening.text
        return code_of(self._workflow, draft.run, arguments, lambda: runtime.skipped_seconds)

    def start(self, effect: Effect) -> None:
        # Of waits that race, the code hears first of the first to end.
        if effect.answer and not self.draft.closing:
            ended = (it for it in self.draft.progress.effects.values() if it.answer)
            ready = (it for it in ended if it.phase == "ready" and not it.wait)
            effect = min(ready, key=lambda it: it.answer_number)
        most, ask = self.config.limits.steps, self.ask_for(effect.id)
        is_new_step = ask is not None and isinstance(ask.tool, Step) and not effect.attempt
        if is_new_step and most is not None and self.draft.progress.own_steps >= most:
            self.draft.add(ev.RunFailing(past_limit("step_limit", most, "steps")))
        else:
            super().start(effect)

    def finish(self, value: outputs.Output | Continuation) -> None:
        draft = self.draft
        if isinstance(value, Continuation):
            next_id = derived_id(draft.run.id, "continued")
            draft.add(Continued(next_id, value.arguments))
            end(draft, {"continued_as": next_id})
            return
        if value.for_parent:
            draft.add(ev.ValueRecorded(children.RESULT, children.pack(value.for_parent)))
        end(draft, value.plain)

    def failure_of(self, error: BaseException) -> Failure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, OncewardError):
            return super().failure_of(error)
        return Failure("workflow_failed", f"The workflow raised {describe_exception(error)}.")

    def fatal(self, result: ev.ToolResulted) -> Failure | None:
        return fatal(result)


def _encode(tool: Tool[..., Any], value: object) -> Encoded:
    hint = tool.returns if isinstance(tool, Step) else values.returned_by(tool._function)
    return values.encode(value, hint)
