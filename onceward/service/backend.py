"""The database, the broker and the artifact store, as one process sees them."""

from collections.abc import Callable
from functools import cache
from time import monotonic
from typing import TypeVar

from onceward.adapters.broker.client import Broker
from onceward.adapters.stores.urls import Store, open_store
from onceward.core.engine.events import EventData
from onceward.core.engine.runs import RunRecord
from onceward.core.settings import Settings
from onceward.models.db.database import Database
from onceward.models.db.tx import Outbox, Tx

T = TypeVar("T")


class Backend:
    """Making one checks the URLs and connects to nothing."""

    def __init__(
        self, settings: Settings, *, connections: int = 8, primary_only: bool = False
    ) -> None:
        """A worker needs `primary_only`: it must not decide on what a lagging standby shows."""
        self.settings = settings
        self.database = Database(
            settings.database_url,
            connections=connections,
            stall_seconds=settings.lease_seconds,
            statement_seconds=settings.statement_seconds,
            primary_only=primary_only,
        )
        self.broker = Broker(settings.broker_url)
        self.on_written: Callable[[RunRecord, list[EventData]], None] = lambda run, events: None
        self.written_at = monotonic()
        """When this process last added to a journal."""
        self._open_store = cache(open_store)
        url = settings.artifact_url
        if url is None and self.database.path:
            url = self.database.path.with_name(f"{self.database.path.stem}-artifacts").as_uri()
        self.store = self._open_store(url) if url else None
        """None on PostgreSQL with no store set: workers may share no disk, so bytes stay in SQL."""

    def read(self, work: Callable[[Tx], T]) -> T:
        return self.database.read(work)

    def commit(self, name: str, work: Callable[[Tx], T]) -> T:
        """Commit `work`, then publish what it asked for. `name` labels it as a crash point."""
        result, outbox = self.database.transact(name, work)
        self.publish(outbox)
        return result

    def publish(self, outbox: Outbox) -> None:
        """A failure here is no error: the sweeper publishes again, and watchers also poll."""
        for run_id in outbox.stopped:
            self.broker.announce_stop(run_id)
        if outbox.wakeups:
            self.broker.publish(outbox.wakeups)
        for run_id in outbox.rested:
            self.broker.announce(run_id, "rest")
        for run_id in outbox.changed:
            self.broker.announce(run_id)
        for run, events in outbox.written:
            self.written_at = monotonic()
            self.on_written(run, events)

    def store_at(self, location: str) -> Store:
        """The store that has what was moved to `location`.

        A configured store of the same kind stands for it, since mounts differ between machines.
        """
        configured = self.store if self.settings.artifact_url else None
        if configured and configured.url.partition(":")[0] == location.partition(":")[0]:
            return configured
        return self._open_store(location)

    def close(self) -> None:
        self.broker.close()
        self.database.close()
