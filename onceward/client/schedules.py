"""`client.schedules`."""

from collections.abc import Mapping
from typing import Any

from onceward.client.awaitable import AsyncFacade, awaitable, joinable
from onceward.client.scope import Scope
from onceward.core.api.commands import Receipt
from onceward.core.engine.priorities import Priority
from onceward.core.limits import Limits
from onceward.core.schedules.commands import (
    DeleteSchedule,
    PauseSchedule,
    PutSchedule,
    ResumeSchedule,
    ScheduleReceipt,
    TriggerSchedule,
)
from onceward.core.schedules.views import Schedule
from onceward.service import schedules
from onceward.service.caller_transactions import Transaction


class Schedules:
    """Runs that start by a cron line. Each is a run like any other."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def put(
        self,
        name: str,
        cron: str,
        *,
        key: str,
        timezone: str = "UTC",
        agent: str | None = None,
        text: str | None = None,
        session: str | None = None,
        workflow: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        metadata: Mapping[str, Any] | None = None,
        limits: Limits | None = None,
        priority: Priority = "normal",
        transaction: Transaction | None = None,
    ) -> ScheduleReceipt:
        """Create the schedule, or replace the one of this name. The receipt has its next times."""
        command = self._scope.command(
            PutSchedule,
            key=key,
            name=name,
            cron=cron,
            timezone=timezone,
            agent=agent,
            text=text,
            session=session,
            workflow=workflow,
            arguments=arguments,
            metadata=metadata or {},
            limits=limits,
            priority=priority,
        )
        return schedules.put(self._scope.backend, command, transaction)

    def get(self, name: str) -> Schedule:
        return schedules.get(self._scope.backend, self._scope.owner, name)

    def list(self, *, after: str = "", limit: int = 100) -> list[Schedule]:
        """By name. For the next page, give the last one's name as `after`."""
        owner = self._scope.owner
        return schedules.list_schedules(self._scope.backend, owner, (owner, after), limit)

    def pause(self, name: str, *, key: str) -> ScheduleReceipt:
        """After this returns, no slot starts a run. Those already started go on."""
        command = self._scope.command(PauseSchedule, key=key, name=name)
        return schedules.pause(self._scope.backend, command)

    def resume(self, name: str, *, key: str) -> ScheduleReceipt:
        """Go on with the next slot. Those that passed meanwhile are not made up for."""
        command = self._scope.command(ResumeSchedule, key=key, name=name)
        return schedules.resume(self._scope.backend, command)

    def trigger(self, name: str, *, key: str) -> Receipt:
        """Start a run now, even if the schedule is paused or its last run has not ended."""
        command = self._scope.command(TriggerSchedule, key=key, name=name)
        return schedules.trigger(self._scope.backend, command)

    def delete(self, name: str, *, key: str) -> ScheduleReceipt:
        """Runs that it has started go on."""
        command = self._scope.command(DeleteSchedule, key=key, name=name)
        return schedules.delete(self._scope.backend, command)


class AsyncSchedules(AsyncFacade[Schedules]):
    put = joinable(Schedules.put)
    get = awaitable(Schedules.get)
    list = awaitable(Schedules.list)
    pause = awaitable(Schedules.pause)
    resume = awaitable(Schedules.resume)
    trigger = awaitable(Schedules.trigger)
    delete = awaitable(Schedules.delete)
