"""The flow that a workflow's code is given, and that code as the replay engine runs it."""

import inspect
import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NoReturn

from onceward.core.definitions.agents import Agent
from onceward.core.definitions.pending import FROM_JOB
from onceward.core.definitions.tools import Tool, inside_workflow
from onceward.core.definitions.workflows import Workflow
from onceward.core.engine import events as ev
from onceward.core.engine.results import describe_exception
from onceward.core.engine.runs import RunRecord, derived_id
from onceward.core.errors import ConfigurationError, InvalidCommand, ToolError
from onceward.core.workflows import defaults, values
from onceward.core.workflows.failures import exception_for
from onceward.core.workflows.flow import Flow
from onceward.tasks.engine.replay.asks import Ask, Recorded
from onceward.tasks.engine.replay.async_program import AsyncProgram
from onceward.tasks.engine.replay.program import Code, Ending, Program, Unwinding
from onceward.tasks.engine.replay.steps import Step
from onceward.tasks.engine.replay.sync_program import SyncProgram
from onceward.tasks.workflows import asks, outputs
from onceward.tasks.workflows.awaitables import Awaited, Unstarted


@dataclass(frozen=True, slots=True)
class Continuation:
    arguments: dict[str, Any]


def code_of(
    workflow: Workflow, run: RunRecord, arguments: str, skipped: Callable[[], float]
) -> Code:
    """It ends with an `Output` or a `Continuation`. `skipped` is time that a test has skipped."""
    label = f"workflow {workflow.name}"

    def begin(flow: _Flow) -> Any:
        inside_workflow.set(label)
        validated, given = _validated(workflow, arguments), json.loads(arguments)
        if made := defaults.made_for(given, validated):
            defaults.fill_in(given, flow._program.remember("defaults", lambda: made))
            validated = _validated(workflow, json.dumps(given))
        return workflow(flow, **validated)

    def run_sync(program: SyncProgram) -> outputs.Output:
        value = begin(_SyncFlow(workflow, program, run, skipped))
        if inspect.iscoroutine(value):
            value.close()
            raise ConfigurationError(f"The {label} gave a coroutine. Define it with async def.")
        return outputs.output_of(workflow, run, value)

    async def run_async(program: AsyncProgram) -> outputs.Output:
        flow = _AsyncFlow(workflow, program, run, skipped)
        value = begin(flow)
        value = await value if inspect.isawaitable(value) else value
        flow.check_awaited()
        return outputs.output_of(workflow, run, value)

    return Code(label, run_async if workflow._is_async else run_sync, workflow._is_async)


class _Flow(Flow):
    def __init__(
        self, workflow: Workflow, program: Program, run: RunRecord, skipped: Callable[[], float]
    ) -> None:
        self._workflow = workflow
        self.run_id, self.owner, self.session = run.origin, run.owner, run.session
        self.metadata = deepcopy(run.spec.metadata)
        self._program, self._skipped, self._ids = program, skipped, count()

    def step(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        return self._ask(asks.step(function, args, kwargs))

    def call(self, tool: Tool[..., Any], /, *args: Any, **arguments: Any) -> Any:
        return self._ask(asks.call(tool, args, arguments))

    def sleep(self, duration: float | timedelta | datetime, /) -> Any:
        return self._ask(asks.sleep(duration))

    def event(self, name: str, *, timeout: float | timedelta | None = None) -> Any:
        return self._ask(asks.event(name, timeout))

    def child(
        self,
        target: Agent | Workflow | str,
        given: str | Mapping[str, Any] | None = None,
        /,
        **arguments: Any,
    ) -> Any:
        return self._ask(asks.child(target, given, arguments))

    def now(self) -> datetime:
        def read_clock() -> str:
            return (datetime.now(UTC) + timedelta(seconds=self._skipped())).isoformat()

        return datetime.fromisoformat(self._program.remember("now", read_clock))

    def uuid(self) -> str:
        self._program.check_caller()
        return derived_id(self.run_id, f"uuid:{next(self._ids)}")

    def continue_as_new(self, /, **arguments: Any) -> NoReturn:
        self._program.check_caller()
        self.check_awaited()
        plain = asks.limited("the next run", arguments)
        _check_unchanged(self._workflow, arguments, plain)
        self._program.end(Ending(Continuation(plain)))
        raise Unwinding

    def check_awaited(self) -> None:
        """Raise if a call was left out for want of an `await`."""

    def _ask(self, ask: Ask) -> Any:
        raise NotImplementedError

    def _value(self, ask: Ask, recorded: Recorded) -> Any:
        result = recorded.event
        assert isinstance(result, ev.ToolResulted)
        if result.is_error:
            is_step = isinstance(ask.tool, Step) and result.code == ToolError.code
            code = "step_failed" if is_step else result.code or ToolError.code
            raise exception_for(result, recorded.data.decode(errors="replace"), code)
        is_given = result.source == "operator" or FROM_JOB in (result.opaque or ())
        decode = values.decode_typed_in if is_given else values.decode
        try:
            return decode(recorded.data, result.media_type, ask.payload)
        except Exception as error:
            self._program.spoil(
                f"The recorded result of {ask.describe()} no longer fits its type, so deploy the "
                f"type that it had. Reading it raised {describe_exception(error)}"
            )
            raise Unwinding from None


class _SyncFlow(_Flow):
    _program: SyncProgram

    def _ask(self, ask: Ask) -> Any:
        return self._value(ask, self._program.ask(ask))


class _AsyncFlow(_Flow):
    _program: AsyncProgram

    def __init__(self, workflow: Workflow, program: AsyncProgram, *rest: Any) -> None:
        super().__init__(workflow, program, *rest)
        self._unstarted = Unstarted(program.started)
        program.started.on_timeout = program.on_timeout

    def check_awaited(self, *, at_the_end: bool = True) -> None:
        if ask := self._unstarted.forgotten(at_the_end=at_the_end):
            message = f"The workflow went on without awaiting {ask.describe()}. Add await."
            self._program.end(Ending(error=ConfigurationError(message, code="never_awaited")))
            raise Unwinding

    def _ask(self, ask: Ask) -> Any:
        self._program.check_caller()
        self.check_awaited(at_the_end=False)
        return Awaited(self._await(ask), ask, self._unstarted)

    async def _await(self, ask: Ask) -> Any:
        return self._value(ask, await self._program.ask(ask))


def _validated(workflow: Workflow, arguments: str) -> dict[str, Any]:
    try:
        return workflow._arguments.validate(arguments)
    except ToolError as error:
        problems = "; ".join(line[2:] for line in error.message.splitlines()[1:])
        message = f"The arguments do not fit the workflow {workflow.name}: {problems}."
        raise InvalidCommand(message, code="invalid_arguments") from None


def _check_unchanged(workflow: Workflow, arguments: dict[str, Any], plain: dict[str, Any]) -> None:
    if arguments == plain:
        return
    try:
        back = workflow._arguments.validate(plain)
    except ToolError:  # They may be for a newer version.
        return
    for name, value in arguments.items():
        if value not in (plain[name], back[name]):
            raise ConfigurationError(
                f"The next run would be given a changed {name!r}. Annotate that parameter with "
                "its whole type, as in dict[int, Decimal].",
                code="value_not_storable",
            )
