"""What the fleet is asked to do. Each module here is a workload, and is found by itself.

A workload defines:

- `AGENTS`, and any `WORKFLOWS` or `SCRIPT_TOOLS`. The tools in `tests.chaos.tools` have their
  effects counted and checked, and so have those that it lists as `ACTING`.
- `GATED`, the tools that must never run unapproved, and `HOOKS` for the fleet, if it has any.
- `WEIGHT`: its share of the turns.
- `play(turn)`: one unit of work, on a thread of its own. See `tests.chaos.customers.Turn`. Whatever
  it raises fails the chaos run.
- `audit(records, books, read)`, if it has checks of its own. It yields what is wrong.
- `MAY_FAIL_WITH`, if some error codes are a right outcome for its runs.
"""

import importlib
import pkgutil


def load_workloads():
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return {name: importlib.import_module(f"{__name__}.{name}") for name in names}
