"""Built-in tools. They commit in the run's own transaction, so their outcome is never unknown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from onceward.core.api.commands import explain
from onceward.core.conversation.inference import ToolSchema
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.outcomes import give_error, give_result
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import encode_result
from onceward.core.engine.runs import RunRecord
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import OncewardError, ToolError
from onceward.models.db.tx import Tx
from onceward.tasks.engine.execution import Execution

A = TypeVar("A", bound=BaseModel)


@dataclass(frozen=True, slots=True, kw_only=True)
class Invocation:
    """Who calls. The run is the principal: nothing in the arguments says who is acting."""

    draft: Draft
    effect: str
    call_id: str
    wait_id: str
    """The id that a returned `WaitFor` gets."""

    @property
    def run(self) -> RunRecord:
        return self.draft.run


@dataclass(frozen=True, slots=True)
class Result:
    """With `error`, a code, the call failed but what it wrote is kept."""

    value: object
    error: str | None = None
    ends_turn: bool = False
    artifact_id: str | None = None
    """An artifact that `value` describes, so that the model is offered the tool to read it."""


class Builtin(ABC, Generic[A]):
    """An `OncewardError` from either method undoes its writes, and goes to the model.

    If one returns a wait, the run pauses, and `resume` is called when that is answered or expires.
    """

    name: str
    description: str
    arguments: type[A]

    @property
    def schema(self) -> ToolSchema:
        return ToolSchema(self.name, self.description, _json_schema(self.arguments))

    def prepare(self, execution: Execution) -> None:
        """Do what is too slow for the transaction of a call."""

    @abstractmethod
    def call(self, tx: Tx, invocation: Invocation, arguments: A) -> Result | WaitFor: ...

    def resume(
        self, tx: Tx, invocation: Invocation, arguments: A, answer: ev.WaitEnd
    ) -> Result | WaitFor:
        return Result(answer.value)

    def take_back(self, tx: Tx, invocation: Invocation, arguments: A, answer: ev.WaitEnd) -> bool:
        """Replayed code has cancelled the call. True if its answer needs no `resume`."""
        return False

    def validate(self, arguments: dict[str, Any] | str) -> A:
        try:
            if isinstance(arguments, str):
                return self.arguments.model_validate_json(arguments or "{}")
            return self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise ToolError(f"Invalid arguments: {explain(error)}") from None
        except OncewardError as error:
            raise ToolError(error.message, code=error.code) from None


@cache
def _json_schema(arguments: type[BaseModel]) -> dict[str, Any]:
    """It takes milliseconds, and each execution makes its built-in tools afresh."""
    return arguments.model_json_schema()


def invocation_of(draft: Draft, effect: Effect) -> Invocation:
    assert effect.call is not None
    call_id, wait_id = effect.call.call_id, draft.next_wait_id
    return Invocation(draft=draft, effect=effect.id, call_id=call_id, wait_id=wait_id)


def call_builtin(execution: Execution, effect: Effect, tool: Builtin[A], arguments: A) -> None:
    draft = execution.draft

    def work(tx: Tx) -> None:
        invocation = invocation_of(draft, effect)
        try:
            with tx.savepoint():
                if effect.answer is None:
                    reply = tool.call(tx, invocation, arguments)
                else:
                    reply = tool.resume(tx, invocation, arguments, effect.answer)
        except OncewardError as error:
            give_error(draft, effect, error.code, f"{error.code}: {error.message}")
            return
        if isinstance(reply, WaitFor):
            draft.wait(effect.id, reply)
        else:
            status: ev.ResultStatus = "error" if reply.error else "ok"
            value = encode_result(reply.value)
            give_result(
                draft,
                effect,
                status,
                value,
                code=reply.error,
                ends_turn=reply.ends_turn,
                artifact_id=reply.artifact_id,
            )

    execution.transact(f"built-in {tool.name}", work)
