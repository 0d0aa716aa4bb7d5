"""What `wait` looks for."""

from onceward.client.scope import Scope
from onceward.client.waiting import Pending, Reason, Watch
from onceward.core.api.views import Run
from onceward.core.engine.waits import WorkerWait
from onceward.service import reads
from onceward.service.access import known_id
from onceward.service.watching import awaited_runs, run_at_rest


def until_settled(scope: Scope, run_id: str, timeout: float | None) -> Watch[Run]:
    """Answers once the run has ended or needs a person."""
    backend, owner, run_id = scope.backend, scope.owner, known_id("run", run_id)

    def look(reason: Reason) -> Run | Pending:
        if reason.last:
            run: Run | None = reads.get(backend, owner, run_id)
        else:
            run = run_at_rest(backend, owner, run_id, likely=not reason.first)
        if run is None:
            return Pending(f"Run {run_id} is still under way.", [run_id])
        if run.ended or run.needs_person:
            return run
        return Pending(_why_not(run), awaited_runs(backend, run))

    return Watch(look=look, topics=("rest",), runs=[run_id], timeout=timeout)


def _why_not(run: Run) -> str:
    reasons = [wait.summary for wait in run.waits if wait.kind == WorkerWait.kind]
    advice = reasons or ["It goes on. Wait again, or stop it."]
    return " ".join([f"Run {run.id} is still {run.status}.", *advice])
