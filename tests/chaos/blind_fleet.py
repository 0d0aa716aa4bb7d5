"""The same fleet, on workers that run an interrupted call again without asking."""

from tests.chaos.fleet import fleet
from tests.proof.blind import retry_blindly

__all__ = ["fleet"]

retry_blindly()
