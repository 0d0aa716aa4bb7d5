"""The flow that a workflow's code is given, and that code as the replay engine runs it."""

import inspect
from collections.abc import Callable, Coroutine, Mapping
from copy import deepcopy
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NoReturn

from onceward.core.definitions.agents import Agent
from onceward.core.definitions.tools import Tool, inside_workflow
from onceward.core.definitions.workflows import Workflow
from onceward.core.engine import events as ev
from onceward.core.engine.results import describe_exception
from onceward.core.engine.runs import RunRecord, derived_id
from onceward.core.errors import ConfigurationError, InvalidCommand, ToolError
from onceward.core.workflows import values
from onceward.core.workflows.failures import exception_for
from onceward.core.workflows.flow import Flow
from onceward.tasks.engine.replay.asks import Ask, Recorded
from onceward.tasks.engine.replay.async_program import AsyncProgram
from onceward.tasks.engine.replay.program import Code, Ending, Program, Unwinding
from onceward.tasks.engine.replay.steps import Step
from onceward.tasks.engine.replay.sync_program import SyncProgram
from onceward.tasks.workflows import asks, outputs


@dataclass(frozen=True, slots=True)
class Continuation:
    arguments: dict[str, Any]


def code_of(
    workflow: Workflow, run: RunRecord, arguments: str, skipped: Callable[[], float]
) -> Code:
    """It ends with an `Output` or a `Continuation`. `skipped` is time that a test has skipped."""
    label = f"workflow {workflow.name}"

    def begin(flow: Flow) -> Any:
        inside_workflow.set(label)
        try:
            validated = workflow._arguments.validate(arguments)
        except ToolError as error:
            problems = "; ".join(line[2:] for line in error.message.splitlines()[1:])
            message = f"The arguments do not fit the {label}: {problems}."
            raise InvalidCommand(message, code="invalid_arguments") from None
        return workflow(flow, **validated)

    def run_sync(program: SyncProgram) -> outputs.Output:
        value = begin(_SyncFlow(program, run, skipped))
        if inspect.iscoroutine(value):
            value.close()
            raise ConfigurationError(f"The {label} gave a coroutine. Define it with async def.")
        return outputs.output_of(workflow, run, value)

    async def run_async(program: AsyncProgram) -> outputs.Output:
        flow = _AsyncFlow(program, run, skipped)
        try:
            value = begin(flow)
            value = await value if inspect.isawaitable(value) else value
            flow.check_awaited()
        finally:
            flow.close_unawaited()
        return outputs.output_of(workflow, run, value)

    return Code(label, run_async if workflow._is_async else run_sync, workflow._is_async)


class _Flow(Flow):
    def __init__(self, program: Program, run: RunRecord, skipped: Callable[[], float]) -> None:
        self.run_id, self.owner, self.session = run.id, run.owner, run.session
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
        self._program.end(Ending(Continuation(asks.limited("the next run", arguments))))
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
        decode = values.decode_typed_in if result.source == "operator" else values.decode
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

    def __init__(self, program: Program, run: RunRecord, skipped: Callable[[], float]) -> None:
        super().__init__(program, run, skipped)
        self._unstarted: dict[Ask, Coroutine[Any, Any, Any]] = {}

    def check_awaited(self) -> None:
        for ask, coroutine in self._unstarted.items():
            if inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED:
                message = f"The workflow ended without awaiting {ask.describe()}. Add await."
                self._program.end(Ending(error=ConfigurationError(message, code="never_awaited")))
                raise Unwinding

    def close_unawaited(self) -> None:
        for coroutine in self._unstarted.values():
            coroutine.close()

    def _ask(self, ask: Ask) -> Any:
        self._program.check_caller()
        coroutine = self._unstarted[ask] = self._await(ask)
        return coroutine

    async def _await(self, ask: Ask) -> Any:
        del self._unstarted[ask]
        return self._value(ask, await self._program.ask(ask))
