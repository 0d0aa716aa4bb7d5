"""What the tests of single frameworks share."""

from tests.support.cluster import key
from tests.support.provider import Reply


def calling(name, **arguments):
    return Reply(calls=[(name, arguments)])


def sent(provider, number=-1):
    return provider.requests[number].raw.decode()


def approved(harness, run):
    """The run has paused, so what follows is a replay."""
    assert run.waits, run.error or run.held
    harness.client.approve(run.id, run.waits[0].id, key=key())
    return harness.client.wait(run.id)
