"""A framework's call, as a tool that the engine can admit, approve and reconcile."""

import inspect
import json
from collections.abc import Awaitable, Mapping
from contextvars import Context as Variables
from contextvars import copy_context
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from onceward.core.adopted import carrying
from onceward.core.adopted.hosts import Invocation
from onceward.core.adopted.policies import Policy
from onceward.core.conversation.inference import ToolSchema
from onceward.core.definitions.context import Context
from onceward.core.definitions.current import CURRENT
from onceward.core.definitions.pending import Pending
from onceward.core.definitions.signatures import invalid_arguments
from onceward.core.definitions.tools import Tool
from onceward.core.engine.progress import Effect
from onceward.core.engine.results import Encoded, encode_result
from onceward.core.errors import ToolError
from onceward.core.limits import INLINE_RESULT_BYTES, INPUT_BYTES
from onceward.core.turns.screening import SCREENED
from onceward.tasks.engine.application.event_loop import current
from onceward.tasks.engine.runtime import log

NO_POLICY = Policy()
LOST = "lost"
"""In a result's `opaque`: the framework's own value could not be kept, and is needed."""
_TOO_LARGE = "\n[The tool did run, but the rest of its result is too large to keep.]"


def enter(variables: Variables) -> None:
    """Take on the context variables of the code that asked, but not its identity."""
    for variable, value in variables.items():
        if variable is not current and variable is not CURRENT:
            variable.set(value)


class FrameworkTool(Tool[[], Any]):
    """One is made for each call, so it skips the checks that its policy has been through."""

    style, has_validators = "async", False
    is_screened = False

    def __init__(self, invocation: Invocation, policy: Policy, deps: object) -> None:
        self.name, self._invocation, self._deps = invocation.name, invocation, deps
        self._asked = invocation
        self._rules = rules = policy._for(invocation.name, invocation.named)
        self.recovery = "read_only" if invocation.is_gate else rules.recovery
        self.fails_with, self.gates = rules.fails_with, rules.gates
        self.timeout = (policy.timeout is None and invocation.timeout) or rules.timeout
        self.approval_expires, self._reconciler = rules.approval_expires, rules._reconciler
        self.approval = rules.approval
        if invocation.approval is True or rules.approval is True:
            self.approval = True
        elif invocation.approval:
            self.approval = invocation.approval  # type: ignore[assignment]
        self.approved = self.has_run = False
        self._variables = copy_context()

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        """The framework has validated the model's. Only a person's changes are checked here."""
        if self.has_validators and isinstance(arguments, dict):
            try:
                self._with(arguments).validated()
            except ValidationError as error:
                raise invalid_arguments([(it["loc"], it["msg"]) for it in error.errors()]) from None
        return arguments if isinstance(arguments, dict) else {"": arguments}

    @property
    def schema(self) -> ToolSchema:  # type: ignore[override]
        return ToolSchema(self.name, "", self._asked.schema())

    def heed(self, effect: Effect) -> None:
        """Take in what a person has decided."""
        approval = effect.approval
        self.approved = approval is not None and approval.outcome == "approved"
        self.has_validators = bool(approval and approval.value)
        if effect.edit:
            self._invocation = self._with(effect.edit.arguments)

    def _with(self, arguments: dict[str, Any]) -> Invocation:
        if self._asked.edited is None:
            raise ToolError("Its arguments cannot be changed. Approve or deny it as it is.")
        return self._asked.edited(arguments)

    def look_up(self, ctx: Context, validated: Mapping[str, Any]) -> Any:
        return self._rules.look_up(ctx, self._named())

    def needs_approval(self, ctx: Context, validated: Mapping[str, Any]) -> Any:
        if isinstance(self.approval, bool):
            return self.approval
        ours = self._rules.approval and self._rules.needs_approval(ctx, self._named())
        theirs = self._invocation.approval
        return self._either(ours, theirs) if callable(theirs) else ours

    def _named(self) -> Mapping[str, Any]:
        return {**self._invocation.named, **self._invocation.validated()}

    async def _either(self, ours: Any, theirs: Any) -> bool:
        enter(self._variables)
        return bool(await _value(ours) or await _value(theirs()))

    async def invoke(self, ctx: Context, validated: Mapping[str, Any]) -> Encoded | Pending:
        enter(self._variables)
        before = carrying.snapshot(self._deps)
        opaque: dict[str, Any] = {}
        try:
            answer = await self._invocation.run(self.approved)
        finally:
            if assigned := carrying.assigned(self._deps, before):
                opaque["deps"] = assigned
                self._opaque_of_failure = opaque
            self.has_run = True
        if answer.pending:
            if assigned:  # The job's result may come before this returns, so none could be kept.
                log.warning("Tool %s began a job, so its changes to deps are lost.", self.name)
            return answer.pending
        said = encode_result(answer.text)
        is_wanted = answer.needs_native or len(said.data) <= INLINE_RESULT_BYTES
        # As text, so that no depth of nesting and no odd character can keep it from being stored.
        native = json.dumps(answer.native) if is_wanted and answer.native is not None else ""
        if 0 < len(native) <= INPUT_BYTES:
            opaque["native"] = native
        elif answer.needs_native:
            opaque[LOST] = True
        elif native:
            said = encode_result(answer.text + _TOO_LARGE)
        if self.is_screened:
            opaque[SCREENED] = True
        return replace(said, opaque=opaque or None)


async def _value(given: Any | Awaitable[Any]) -> Any:
    return await given if inspect.isawaitable(given) else given
