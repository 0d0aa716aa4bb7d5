"""Starting a workflow, and sending it an event."""

from typing import Annotated

from pydantic import BeforeValidator, Field, JsonValue

from onceward.core.api.commands import (
    AgentName,
    Command,
    Id,
    Instant,
    Json,
    Metadata,
    Name,
    RunLimits,
    RunPriority,
    plain_json,
)
from onceward.core.api.sizes import within
from onceward.core.definitions.workflows import LAST_VERSION
from onceward.core.limits import INPUT_BYTES
from onceward.core.workflows.plain import as_plain

# Validators that come before are applied from the last to the first.
_TYPED = (BeforeValidator(as_plain), within(INPUT_BYTES, "The value"))
Arguments = Annotated[dict[str, JsonValue], plain_json(INPUT_BYTES, "The arguments"), *_TYPED]
Value = Annotated[Json, *_TYPED]


class StartWorkflow(Command):
    action = "workflow"
    workflow: AgentName
    arguments: Arguments = Field(default={})
    version: Annotated[int, Field(strict=True, ge=1, le=LAST_VERSION)] | None = None
    run_id: Id | None = None
    metadata: Metadata = Field(default={})
    limits: RunLimits | None = None
    at: Instant | None = None
    priority: RunPriority = "normal"


class SendEvent(Command):
    action = "event"
    run_id: Id
    name: Name
    value: Value = None
