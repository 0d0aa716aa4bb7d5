import threading

import pytest


@pytest.fixture
def gate():
    """What hung code waits for. It opens when the test is over."""
    event = threading.Event()
    yield event
    event.set()
