"""What `wait` looks for."""

from onceward.client.scope import Scope
from onceward.client.waiting import Pending, Reason, Watch
from onceward.core.views import Run
from onceward.service import reads
from onceward.service.access import known_id
from onceward.service.following import owned_mark


def until_settled(scope: Scope, run_id: str, timeout: float | None) -> Watch[Run]:
    """Answers once the run has ended or needs a person."""
    run_id = known_id("run", run_id)

    def look(reason: Reason) -> Run | Pending:
        # The first look usually finds a run under way, which one narrow row can tell.
        cheaply = reason.first and not reason.last
        if cheaply and not owned_mark(scope.backend, scope.owner, run_id).at_rest:
            return Pending(f"Run {run_id} is still under way.", [run_id])
        run = reads.get(scope.backend, scope.owner, run_id)
        return run if run.ended or run.needs_person else Pending(_why_not(run), [run_id])

    return Watch(look=look, topics=("rest",), runs=[run_id], timeout=timeout)


def _why_not(run: Run) -> str:
    reasons = [wait.data["reason"] for wait in run.waits if wait.kind == "worker"]
    advice = reasons or ["It goes on. Wait again, or stop it."]
    return " ".join([f"Run {run.id} is still {run.status}.", *advice])
