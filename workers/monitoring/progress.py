"""Whether the runs that come to a worker get anywhere. Its threads may all live while none does."""

from time import monotonic

from onceward.core import clock
from onceward.core.errors import NotMigrated, Unavailable
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.tasks.handlers import TaskHandlers


class WatchedHandlers(TaskHandlers):
    def execute(self, run_id: str, token: str | None = None) -> str:
        try:
            return super().execute(run_id, token)
        except (Unavailable, NotMigrated) as error:
            self.runtime.outage.failed(error)
            raise

    def stalled_runs(self, patience: float) -> int:
        now = clock.now()
        return sum(now - it.busy_since > patience for it in list(self.runtime.executions.values()))

    def fails_to_record(self, patience: float) -> bool:
        """A run that cannot be read or claimed is tried afresh each time, so none looks stalled."""
        outage = self.runtime.outage
        since = max(outage.began, self.runtime.backend.written_at)
        still_trying = monotonic() - outage.failed_at < patience + REPUBLISH_SECONDS
        return outage.ongoing and still_trying and outage.failed_at - since > patience
