from functools import partial

import pytest

from onceward.client import polling


@pytest.fixture
def no_polling(monkeypatch):
    """Whatever a test then sees, a signal brought."""
    monkeypatch.setattr(polling, "_poll", lambda *_: None)


@pytest.fixture
def reads(monkeypatch):
    """`reads(client)` gives a list that grows with each of that client's reads of the database."""

    def count(client):
        database = getattr(client, "_sync", client)._scope.backend.database
        done = []

        def counted(read, *arguments):
            try:
                return read(*arguments)
            finally:
                done.append(arguments)

        for name in ("read", "run_statement"):
            monkeypatch.setattr(database, name, partial(counted, getattr(database, name)))
        return done

    return count
