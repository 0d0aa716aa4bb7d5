"""How the fleet is shared: spend, the gates' queues and the backlog. None belongs to one owner."""

from datetime import datetime

from onceward.core.api.commands import check_instant
from onceward.core.api.gates import Backlog, GateQueue, Spend
from onceward.core.definitions.gates import key_text
from onceward.core.errors import InvalidCommand
from onceward.models.reads import fleet_counts, gates
from onceward.service.backend import Backend
from onceward.service.reads import check_count, check_optional_name

LARGEST_PAGE = 100_000


def spend(
    backend: Backend, budget: str | None, key: object, since: datetime | str | None, limit: int
) -> list[Spend]:
    check_count("limit", limit, 1, LARGEST_PAGE)
    check_optional_name("budget", budget)
    try:
        start, tenant = None if since is None else check_instant(since), _key(key)
    except ValueError as error:
        raise InvalidCommand(f"since: {error}.") from None
    return backend.read(lambda tx: gates.spend(tx, budget, tenant, start, limit))


def queues(backend: Backend, gate: str | None, key: object, limit: int) -> list[GateQueue]:
    check_count("limit", limit, 1, LARGEST_PAGE)
    check_optional_name("gate", gate)
    tenant = _key(key)
    return backend.read(lambda tx: gates.queues(tx, gate, tenant, limit))


def backlog(backend: Backend) -> list[Backlog]:
    return backend.read(fleet_counts.backlog_by_priority)


def _key(key: object) -> str | None:
    try:
        return None if key is None else key_text(key)
    except ValueError as error:
        raise InvalidCommand(f"The gate: {error}.") from None
