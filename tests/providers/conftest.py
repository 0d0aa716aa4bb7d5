import pytest

from onceward.adapters.providers import resolving
from tests.support.provider import ALL_MODELS, MODELS, Provider


@pytest.fixture(scope="module")
def running_provider():
    with Provider() as provider, pytest.MonkeyPatch.context() as patch:
        for name, value in provider.env.items():
            patch.setenv(name, value)
        patch.setattr(resolving, "_named", {})
        yield provider


@pytest.fixture
def provider(running_provider):
    running_provider.reset()
    return running_provider


@pytest.fixture(params=MODELS)
def model(request, provider):
    return resolving.resolve_model(MODELS[request.param])


@pytest.fixture(params=ALL_MODELS)
def any_model(request, provider):
    return resolving.resolve_model(ALL_MODELS[request.param])
