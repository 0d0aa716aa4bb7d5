"""A workflow's children: launching one, and what its end gives its parent."""

import json
from base64 import b64decode, b64encode
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from onceward.adapters.tracing import current_trace
from onceward.core.conversation.messages import Message, Text
from onceward.core.delegates.launches import ChildWait
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Draft
from onceward.core.engine.results import Encoded, encode_result
from onceward.core.engine.runs import RunSpec, derived_id
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import ToolError
from onceward.core.workflows.runs import CHILD_TURN, Origin
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, waits
from onceward.models.engine.runs import NewRun
from onceward.service import workflows
from onceward.tasks.engine.builtins import Builtin, Invocation, Result
from onceward.tasks.workflows import fatal

DEEPEST = 32
RESULT = "result"
"""Names the value that a child workflow records for its parent as it ends."""


class Launch(BaseModel):
    agent: str | None = None
    text: str = ""
    workflow: str | None = None
    arguments: dict[str, Any] = {}


class ChildCall(Builtin[Launch]):
    name, description, arguments = fatal.CHILD_CALL, "", Launch

    def __init__(self, version: int | None) -> None:
        """The version is no part of the call, so that a deploy may raise it."""
        self._version = version

    def call(self, tx: Tx, invocation: Invocation, arguments: Launch) -> WaitFor:
        parent = invocation.run
        if (depth := Origin.of(parent).depth + 1) > DEEPEST:
            raise ToolError(f"Children may be nested {DEEPEST} deep.", code="child_depth_limit")
        origin = Origin(
            version=self._version, waiter=parent.id, wait_id=invocation.wait_id, depth=depth
        )
        trace = current_trace() or parent.spec.trace
        spec = RunSpec(metadata=parent.spec.metadata, trace=trace, details=origin.details)
        child_id, name = _child_id(invocation), arguments.agent or arguments.workflow or ""
        if arguments.workflow:
            new = workflows.new_run(child_id, parent.owner, name, arguments.arguments, spec)
        else:
            new = NewRun(
                id=child_id,
                owner=parent.owner,
                session=f"child:{child_id}",
                agent=name,
                kind=CHILD_TURN,
                message=Message("user", (Text(arguments.text),)),
                spec=spec,
            )
        runs.create(tx, replace(new, parent_id=parent.id))
        return ChildWait(child_id, name)

    def resume(
        self, tx: Tx, invocation: Invocation, arguments: Launch, answer: ev.WaitEnd
    ) -> Result:
        said = answer.value or {}
        if RESULT in said:
            return Result(unpack(said[RESULT]))
        who = f"The child {arguments.agent or arguments.workflow!r}, run {_child_id(invocation)},"
        if "code" not in said:
            return Result(f"{who} was stopped. What it did is not undone.", "child_cancelled")
        message = f"{who} failed: {said['code']}: {said['message']}"
        return Result(message, said["code"] if said["code"] in fatal.CODES else "child_failed")


def answer_parent(tx: Tx, draft: Draft, result: dict[str, Any] | None) -> None:
    """The child's part of its last commit. It locks no parent."""
    origin, ending = Origin.of(draft.run), draft.progress.end
    assert origin.waiter and ending
    said: dict[str, Any] = {}
    if ending.outcome == "completed":
        said = {RESULT: result or pack(_answer_of(ending))}
    else:  # However it ended, it may have left a call in doubt.
        doubts = filter(None, map(fatal.fatal, draft.progress.results.values()))
        if error := next(doubts, ending.error):
            said = {"code": error.code, "message": error.message}
    waits.answer(tx, origin.waiter, ev.WaitEnd(origin.wait_id, "answered", said))


def pack(value: Encoded) -> dict[str, Any]:
    data = value.data.decode() if value.is_text else b64encode(value.data).decode()
    return {"media_type": value.media_type, "text" if value.is_text else "base64": data}


def unpack(packed: dict[str, Any]) -> Encoded:
    is_text = "text" in packed
    data = packed["text"].encode() if is_text else b64decode(packed["base64"])
    return Encoded(data, packed["media_type"], is_text)


def _answer_of(ending: ev.TurnEnd) -> Encoded:
    if ending.output is None:
        return encode_result(ending.text or "")
    return Encoded(json.dumps(ending.output).encode(), "application/json", True)


def _child_id(invocation: Invocation) -> str:
    return derived_id(invocation.run.id, f"child:{invocation.effect}")
