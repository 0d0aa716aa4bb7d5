"""Putting, reading, pausing, resuming, triggering and deleting schedules."""

from collections.abc import Callable
from dataclasses import fields

from onceward.core.api.commands import Receipt
from onceward.core.errors import NotFound
from onceward.core.schedules.commands import (
    DeleteSchedule,
    PauseSchedule,
    PutSchedule,
    ResumeSchedule,
    ScheduleCommand,
    ScheduleReceipt,
    TriggerSchedule,
)
from onceward.core.schedules.state import ScheduleState, instant
from onceward.core.schedules.views import Definition, Schedule, Slot
from onceward.models import schedules
from onceward.models.db.tx import Tx
from onceward.service import slots
from onceward.service.access import Owner
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.idempotency import Applied, record
from onceward.service.reads import LARGEST_PAGE, check_count, check_optional_name


def put(
    backend: Backend, command: PutSchedule, transaction: Transaction | None = None
) -> ScheduleReceipt:
    """One that exists stays paused if it was, and keeps a due slot unless its times change."""
    definition = Definition(**{it.name: getattr(command, it.name) for it in fields(Definition)})

    def change(tx: Tx) -> ScheduleState:
        tx.lock_name(f"schedule:{command.owner}\0{command.name}")
        known = schedules.find(tx, command.owner, command.name, lock=True)
        state = known or schedules.new(tx, command.owner, command.name, definition)
        before, state.definition = state.definition, definition
        if not known or (before.cron, before.timezone) != (command.cron, command.timezone):
            state.start_from_now()
        slots.command_for(state, instant(state.slot))  # Refuse now what every slot would.
        return state

    return _change(backend, command, change, transaction)


def pause(backend: Backend, command: PauseSchedule) -> ScheduleReceipt:
    def change(tx: Tx) -> ScheduleState:
        state = _locked(tx, command)
        state.active = False
        return state

    return _change(backend, command, change)


def resume(backend: Backend, command: ResumeSchedule) -> ScheduleReceipt:
    def change(tx: Tx) -> ScheduleState:
        state = _locked(tx, command)
        if not state.active:
            state.active = True
            state.start_from_now()
        return state

    return _change(backend, command, change)


def trigger(backend: Backend, command: TriggerSchedule) -> Receipt:
    def apply(tx: Tx) -> Applied[Receipt]:
        state = _locked(tx, command)
        at = instant(state.now)
        started = slots.start(tx, slots.command_for(state, at))
        run_id = started.receipt.run_id
        state.open_runs = [*schedules.unfinished(tx, state.owner, state.open_runs), run_id]
        state.note(Slot(at=at, outcome="triggered", run_id=run_id))
        schedules.save(tx, state)
        return Applied(Receipt(key=command.key, run_id=run_id), started.session_id, run_id)

    return record(backend, command, Receipt, apply)


def delete(backend: Backend, command: DeleteSchedule) -> ScheduleReceipt:
    def apply(tx: Tx) -> Applied[ScheduleReceipt]:
        if not schedules.delete(tx, command.owner, command.name):
            raise _no_such(command.name)
        return Applied(ScheduleReceipt(key=command.key, name=command.name, next_times=[]), None)

    return record(backend, command, ScheduleReceipt, apply)


def get(backend: Backend, owner: str, name: str) -> Schedule:
    check_optional_name("name", "" if name is None else name)
    if state := backend.read(lambda tx: schedules.find(tx, owner, name)):
        return state.view()
    raise _no_such(name)


def list_schedules(
    backend: Backend, owner: Owner, after: tuple[str, str] = ("", ""), limit: int = 100
) -> list[Schedule]:
    """By owner and name. For the next page, give those two of the last one as `after`."""
    check_count("limit", limit, 1, LARGEST_PAGE)
    check_optional_name("owner", owner)
    for part in after:
        check_optional_name("after", None if part == "" else part)
    return [it.view() for it in backend.read(lambda tx: schedules.page(tx, owner, after, limit))]


def _change(
    backend: Backend,
    command: ScheduleCommand,
    change: Callable[[Tx], ScheduleState],
    transaction: Transaction | None = None,
) -> ScheduleReceipt:
    def apply(tx: Tx) -> Applied[ScheduleReceipt]:
        state = change(tx)
        schedules.save(tx, state)
        receipt = ScheduleReceipt(key=command.key, name=state.name, next_times=state.next_times)
        return Applied(receipt, None)

    return record(backend, command, ScheduleReceipt, apply, transaction)


def _locked(tx: Tx, command: ScheduleCommand) -> ScheduleState:
    if state := schedules.find(tx, command.owner, command.name, lock=True):
        return state
    raise _no_such(command.name)


def _no_such(name: str) -> NotFound:
    return NotFound(f"There is no schedule {name[:64]!r}. Check the name, and the owner.")
