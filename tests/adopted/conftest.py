import pytest

from onceward import adopt
from onceward.testing import Harness
from tests.adopted.kits import KITS, OTHER_PROTOCOLS
from tests.support.provider import Provider


@pytest.fixture
def provider(monkeypatch):
    with Provider() as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        yield provider


@pytest.fixture(params=KITS)
def kit(request, provider):
    return KITS[request.param]


@pytest.fixture(
    params=[*KITS, *(pytest.param(it, marks=pytest.mark.long) for it in OTHER_PROTOCOLS)]
)
def any_kit(request, provider):
    """Each framework, and in the long suite on its other protocols too."""
    return (KITS | OTHER_PROTOCOLS)[request.param]


@pytest.fixture
def serve():
    """A harness for the adopted agent. The options are those of `adopt`."""
    made = []

    def serve(agent, **options):
        made.append(Harness(adopt(agent, **options)))
        return made[-1]

    yield serve
    for harness in made:
        harness.close()
