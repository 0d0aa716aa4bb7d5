"""One side of a race, in a process of its own."""

from functools import cache

from onceward import OncewardError
from tests.plans.office import Office, report
from tests.support.rig import Rig

_start = None


def line_up(barrier):
    global _start
    _start = barrier


@cache
def _rig(database_url, broker_url):
    return Rig(database_url, broker_url)


def race(urls, action, arguments, options):
    """What the command returned, or the code that it was refused with."""
    office = Office(_rig(*urls))
    node = office.node([[report(1), report(2)], "Built."])
    act = node.execute if action == "execute" else getattr(office.plans, action)
    office.plans.pending(limit=1)  # Connect before the start.
    _start.wait(60)
    try:
        return act(*arguments, **options)
    except OncewardError as error:
        return error.code
