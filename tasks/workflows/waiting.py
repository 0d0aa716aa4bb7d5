"""The built-in calls behind `flow.sleep` and `flow.event`."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from onceward.core.definitions.tools import LONGEST_SECONDS
from onceward.core.engine import events as ev
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import ToolError
from onceward.core.workflows import values
from onceward.core.workflows.waits import EventWait, Sleep
from onceward.models import workflows
from onceward.models.db.tx import Tx
from onceward.tasks.engine.builtins import Builtin, Invocation, Result
from onceward.tasks.engine.execution import Execution


class Duration(BaseModel):
    seconds: float = 0
    until: datetime | None = None


class SleepCall(Builtin[Duration]):
    name, description, arguments = "flow:sleep", "", Duration
    _skipped = 0.0

    def prepare(self, execution: Execution) -> None:
        self._skipped = execution.runtime.skipped_seconds

    def call(self, tx: Tx, invocation: Invocation, arguments: Duration) -> Result | WaitFor:
        seconds = arguments.seconds
        if arguments.until:
            seconds = (arguments.until - invocation.run.now).total_seconds() - self._skipped
        if seconds > LONGEST_SECONDS:
            raise ToolError("flow.sleep may last at most ten years.", code="invalid_arguments")
        return Sleep(expires_in=seconds) if seconds > 0 else Result(None)


class Awaited(BaseModel):
    name: str
    timeout: float | None = None


class EventCall(Builtin[Awaited]):
    name, description, arguments = "flow:event", "", Awaited

    def call(self, tx: Tx, invocation: Invocation, arguments: Awaited) -> Result | WaitFor:
        for value in workflows.take(tx, invocation.run, arguments.name):
            return Result(values.encode(value, Any))
        if arguments.timeout == 0:
            return Result(None)
        return EventWait(arguments.name, expires_in=arguments.timeout)

    def resume(
        self, tx: Tx, invocation: Invocation, arguments: Awaited, answer: ev.WaitEnd
    ) -> Result:
        return Result(values.encode(answer.value, Any))

    def take_back(
        self, tx: Tx, invocation: Invocation, arguments: Awaited, answer: ev.WaitEnd
    ) -> bool:
        workflows.offer(tx, invocation.run, arguments.name, answer.value, first=True)
        return True
