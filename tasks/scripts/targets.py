"""Waiting for a target that another script holds."""

from pydantic import BaseModel

from onceward.core.engine import events as ev
from onceward.core.engine.waits import WaitFor
from onceward.core.scripts.records import TargetWait
from onceward.models import script_targets
from onceward.models.db.tx import Tx
from onceward.tasks.engine.builtins import Builtin, Invocation, Result

_HELD = Result("The script holds its target.")


class Target(BaseModel):
    target: str


class AwaitTarget(Builtin[Target]):
    """The wait does not name the holder, which may be another owner's."""

    name = "await_target"
    description = "Wait until no other script changes the target."
    arguments = Target

    def call(self, tx: Tx, invocation: Invocation, arguments: Target) -> Result | WaitFor:
        if script_targets.take(tx, arguments.target, invocation.run.id, invocation.wait_id):
            return _HELD
        return TargetWait(arguments.target)

    def resume(
        self, tx: Tx, invocation: Invocation, arguments: Target, answer: ev.WaitEnd
    ) -> Result:
        return _HELD
