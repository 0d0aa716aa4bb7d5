"""One cache of compiled statements for each dialect, shared by a test process's many engines.

A worker compiles a statement once in its life. A test would otherwise spend most of its time on it.
"""

from collections import defaultdict

import pytest

from onceward.models.db import connections


class Shared:
    """SQLAlchemy's key starts with the engine's own dialect object, which is left out here."""

    def __init__(self):
        self._compiled = defaultdict(dict)

    def get(self, key, default=None):
        return self._compiled[key[0].name].get(key[1:], default)

    def __setitem__(self, key, compiled):
        self._compiled[key[0].name][key[1:]] = compiled


@pytest.fixture(scope="session", autouse=True)
def _share_compiled_statements():
    create_engine, cache = connections.create_engine, Shared()

    def sharing(*arguments):
        engine = create_engine(*arguments)
        engine.update_execution_options(compiled_cache=cache)
        return engine

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(connections, "create_engine", sharing)
        yield
