"""The pytest fixture.

pytest loads this in every project that has Onceward installed. So it is shipped as a module
outside the package, and imports none of it until a test asks for the fixture.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from onceward.testing import Harness


@pytest.fixture
def onceward_harness() -> Iterator[Callable[..., "Harness"]]:
    """Call it with an agent or a fleet to get a `Harness` that is closed after the test."""
    from onceward.testing import Harness

    with ExitStack() as stack:

        def make(agents: Any, **options: Any) -> Harness:
            return stack.enter_context(Harness(agents, **options))

        yield make
