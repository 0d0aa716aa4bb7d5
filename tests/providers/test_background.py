"""A turn whose reply OpenAI goes on writing after the stream is lost."""

import pytest

from onceward import Agent
from tests.support.provider import MODELS, Reply

AGENT = Agent("a", model=MODELS["responses"], model_settings={"openai_background": True})


@pytest.fixture
def reply():
    return Reply("Paid for once.", cut="reset")


@pytest.fixture
def waiting(sqlite_rig, provider, reply):
    provider.script(reply, "Asked again.")
    run = sqlite_rig.run(AGENT)
    assert run.status == "waiting"
    return run.id


def test_the_run_waits_for_the_reply_and_does_not_ask_again(sqlite_rig, provider, reply, waiting):
    assert sqlite_rig.resume(AGENT, waiting, after=30).status == "waiting"
    reply.release()
    run = sqlite_rig.resume(AGENT, waiting, after=30)
    assert (run.text, run.usage.lost_requests, len(provider.requests)) == ("Paid for once.", 0, 1)


def test_a_stop_cancels_the_reply_that_the_run_waits_for(sqlite_rig, provider, waiting):
    sqlite_rig.stop(waiting)
    sqlite_rig.do_chores(sqlite_rig.node(AGENT))
    assert sqlite_rig.resume(AGENT, waiting).status == "cancelled"
    assert provider.cancelled == ["resp_1"]


def test_a_reply_that_never_comes_is_cancelled_and_asked_for_again(sqlite_rig, provider, waiting):
    node = sqlite_rig.node(AGENT)
    for _ in range(70):
        sqlite_rig.advance(30)
        node.execute(waiting)
    run = sqlite_rig.client.get(waiting)
    assert (run.text, run.usage.lost_requests, provider.cancelled) == (
        "Asked again.",
        1,
        ["resp_1"],
    )
