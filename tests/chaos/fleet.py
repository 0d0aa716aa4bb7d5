"""What the chaos run's workers load."""

from onceward import Fleet
from tests.chaos.workloads import load_workloads

_WORKLOADS = load_workloads().values()

fleet = Fleet(
    [agent for workload in _WORKLOADS for agent in workload.AGENTS],
    workflows=[each for w in _WORKLOADS for each in getattr(w, "WORKFLOWS", ())],
    script_tools={each for w in _WORKLOADS for each in getattr(w, "SCRIPT_TOOLS", ())},
    **{name: hook for w in _WORKLOADS for name, hook in getattr(w, "HOOKS", {}).items()},
)
