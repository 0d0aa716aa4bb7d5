"""The commands on schedules, and their receipts."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from onceward.core.api.commands import (
    AgentName,
    Command,
    Content,
    Metadata,
    Name,
    RunLimits,
    RunPriority,
)
from onceward.core.schedules.cron import check_line, check_zone
from onceward.core.workflows.commands import Arguments

_NAME_BYTES = 200
"""It leaves room for the rest of a slot's key."""


def _short(name: str) -> str:
    if len(name.encode()) > _NAME_BYTES:
        raise ValueError(f"must be 1 to {_NAME_BYTES} bytes")
    return name


class ScheduleCommand(Command):
    name: Annotated[Name, AfterValidator(_short)]


class PutSchedule(ScheduleCommand):
    action = "schedule-put"
    cron: Annotated[str, AfterValidator(check_line)]
    timezone: Annotated[str, AfterValidator(check_zone)] = "UTC"
    agent: AgentName | None = None
    text: Content | None = None
    session: Name | None = None
    workflow: AgentName | None = None
    arguments: Arguments | None = None
    metadata: Metadata = Field(default={})
    limits: RunLimits | None = None
    priority: RunPriority = "normal"

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if self.workflow:
            if (self.agent, self.text, self.session) != (None, None, None):
                raise ValueError("a workflow takes arguments, and no agent, text or session")
        elif not (self.agent and self.text and self.text.strip()) or self.arguments is not None:
            raise ValueError("give agent and text, or workflow and arguments")
        return self


class PauseSchedule(ScheduleCommand):
    action = "schedule-pause"


class ResumeSchedule(ScheduleCommand):
    action = "schedule-resume"


class TriggerSchedule(ScheduleCommand):
    action = "schedule-trigger"


class DeleteSchedule(ScheduleCommand):
    action = "schedule-delete"


@dataclass(frozen=True, slots=True, kw_only=True)
class ScheduleReceipt:
    key: str
    name: str
    next_times: list[datetime]
    """The next few slots, as the command left them. None while it is paused or once deleted."""
