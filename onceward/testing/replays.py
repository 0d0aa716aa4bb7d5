"""Checking new code against the runs that are stored."""

from collections.abc import Iterable
from contextlib import closing

from onceward.core.settings import load_settings
from onceward.service.backend import Backend
from onceward.tasks.workflows.dry_run import ReplayReport, check_runs
from onceward.testing.harness import Agents, fleet_of


def replay_test(
    workflows: Agents,
    run_ids: Iterable[str] | None = None,
    *,
    database_url: str | None = None,
    artifact_url: str | None = None,
) -> ReplayReport:
    """Replay stored runs against this code. No step or tool runs, and nothing is written.

    Args:
        workflows: A workflow, a list of them, or a fleet.
        run_ids: By default, every unfinished run of those workflows, whoever owns it.
    """
    settings = load_settings(database_url=database_url, artifact_url=artifact_url)
    with closing(Backend(settings)) as backend:
        ids = [run_ids] if isinstance(run_ids, str) else run_ids
        return check_runs(fleet_of(workflows), backend, ids)
