"""Whether the runs that come to a worker get anywhere. Its threads may all live while none does."""

from time import monotonic

from onceward.core import clock
from onceward.core.errors import NotMigrated, Unavailable
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.tasks.handlers import TaskHandlers
from onceward.workers.dealer import Dealer


class WatchedHandlers(TaskHandlers):
    dealer: Dealer

    def wake(self, run_id: str, urgent: bool) -> str:
        try:
            return self.dealer.serve(run_id, urgent)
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
