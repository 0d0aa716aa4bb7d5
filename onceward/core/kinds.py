"""The one list of modules that define a feature's own events, kinds of wait or needs.

Importing a module registers them, in clients as in workers.
"""

from importlib import import_module

MODULES = (
    "onceward.core.adopted.agents",
    "onceward.core.delegates.launches",
    "onceward.core.questions.waits",
    "onceward.core.scripts.records",
    "onceward.core.tickets.views",
    "onceward.core.workflows.runs",
    "onceward.core.workflows.waits",
)

for _module in MODULES:
    import_module(_module)
