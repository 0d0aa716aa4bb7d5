"""The parent's side: the tool that launches a child, waits for it and verifies its package."""

import secrets

from pydantic import BaseModel, ConfigDict, Field

from onceward.adapters.tracing import current_trace
from onceward.core.definitions.agents import Agent, DelegateSpec
from onceward.core.delegates.launches import (
    CHILD_FALLBACKS,
    DELEGATE_LIMITS,
    INLINE_ANSWER_BYTES,
    ChildWait,
    Directive,
    deadline_after,
    describe_evidence,
)
from onceward.core.engine import events as ev
from onceward.core.engine.outcomes import describe_spill
from onceward.core.engine.runs import RunRecord, derived_id
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import OncewardError, ToolError
from onceward.core.limits import DEFAULT_LIMITS, layered
from onceward.models import delegates
from onceward.models.db.tx import Tx
from onceward.service import delegate_runs
from onceward.service.delegate_runs import Launcher
from onceward.tasks.delegates import routes
from onceward.tasks.engine.builtins import Builtin, Invocation, Result
from onceward.tasks.engine.execution import Execution

_CUT_OFF = "\n[This answer is incomplete: it was cut off by max_tokens or the context window.]"
_NOT_UNDONE = "Whatever its tools did is not undone, and a new child could do it again."


class Task(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task: str = Field(
        pattern=r"\S",
        description="The whole task, with all that it needs. The agent sees nothing else.",
    )


def launcher_of(run: RunRecord) -> Launcher:
    return Launcher(
        owner=run.owner,
        session_id=run.session_id,
        run=run,
        metadata=run.spec.metadata,
        trace=current_trace() or run.spec.trace,
    )


class DelegateTool(Builtin[Task]):
    arguments = Task

    def __init__(self, spec: DelegateSpec, agent: Agent) -> None:
        self.name, self.description = spec.name, spec.description
        self._spec, self._agent = spec, agent
        self._pinned: routes.Pinned | OncewardError | None = None

    def prepare(self, execution: Execution) -> None:
        """An error is kept for `call`: a child that was launched is heard whatever fails later."""
        if self._pinned is not None or execution.draft.closing:
            return
        try:
            if self._spec.inherit_model:
                self._pinned = routes.pin_of_parent(self._agent, execution)
            else:
                self._pinned = routes.pin(self._spec.agent, execution)
        except OncewardError as error:
            self._pinned = error

    def call(self, tx: Tx, invocation: Invocation, arguments: Task) -> WaitFor:
        spec, parent, pinned = self._spec, invocation.run, self._pinned
        assert pinned is not None
        if isinstance(pinned, OncewardError):
            raise ToolError(pinned.message, code=pinned.code)
        if spec.inherit_model:
            pinned = routes.inherit(pinned, parent)
        if pinned.has_fallbacks or spec.agent.fallback_models:
            invocation.draft.require(CHILD_FALLBACKS)
        by, child_id = launcher_of(parent), _child_id(invocation)
        limits = layered(spec.limits, spec.agent.limits, DELEGATE_LIMITS, DEFAULT_LIMITS)
        directive = Directive(
            agent=spec.agent.name,
            route=pinned.route,
            model_source=pinned.source,
            limits=limits,
            tools=spec.tools,
            deadline=deadline_after(parent.now, spec.deadline or limits.seconds),
            depth=by.depth + 1,
        )
        nonce, wait_id = secrets.token_hex(16), invocation.wait_id
        delegate_runs.launch(
            tx, by, child_id, arguments.task, directive, nonce=nonce, wait_id=wait_id
        )
        return ChildWait(child_id, spec.agent.name)

    def resume(self, tx: Tx, invocation: Invocation, arguments: Task, answer: ev.WaitEnd) -> Result:
        child_id = _child_id(invocation)
        verdict, said = delegate_runs.record_verdict(tx, child_id)
        if error := verdict.error:
            text = f"{error.code}: {error.message} {_NOT_UNDONE}"
            return Result(f"{text} {describe_evidence(verdict.evidence)}", error=error.code)
        ending = delegates.ending(tx, child_id)
        warning = _CUT_OFF if ending and ending.finish_reason == "length" else ""
        if len(said.data) <= INLINE_ANSWER_BYTES:
            return Result(said.data.decode() + warning)
        artifact = delegate_runs.answer_artifact(tx, child_id, said)
        return Result(describe_spill(artifact, said) + warning, artifact_id=artifact.id)


def _child_id(invocation: Invocation) -> str:
    return derived_id(invocation.run.id, f"child:{invocation.effect}")
