import pytest

from onceward.testing import Harness


@pytest.fixture
def play():
    """Run a workflow in a harness that also has `beside`. The harness is `play.harness`."""
    made = []

    def play(flow, arguments=None, *, beside=(), **options):
        made.append(harness := Harness([flow, *beside]))
        play.harness, play.client = harness, harness.client
        return harness.run(flow, arguments, **options)

    yield play
    for harness in made:
        harness.close()
