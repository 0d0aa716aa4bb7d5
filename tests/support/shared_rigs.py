"""Rigs that a folder of tests shares, so that each statement is compiled once."""

from contextlib import ExitStack, contextmanager
from functools import cache

from tests.support.rig import Rig


@contextmanager
def shared_rigs(databases, redis_databases):
    """Gives a function from a dialect to its rig, which is made on first use."""
    with ExitStack() as stack:

        @cache
        def rig_of(dialect):
            borrowed = databases.borrow(dialect), redis_databases.borrow()
            return stack.enter_context(Rig(*map(stack.enter_context, borrowed)))

        yield rig_of
