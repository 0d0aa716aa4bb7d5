"""What the model is shown of its session, and what a turn costs."""

import pytest
import sqlalchemy as sa

from onceward import Attachment, History
from onceward.core.conversation.inference import ModelRefused
from onceward.core.conversation.messages import File
from onceward.testing import Call
from tests.turns.parts import KIB, Act, agent_of, stored


def converse(rig, agent, *texts, **options):
    """Returns the messages of the last request."""
    node = rig.node(agent)
    for text in texts:
        assert node.execute(rig.submit(agent, text, session="s", **options)) == "completed"
    return agent.model.requests[-1].messages


def asked(messages):
    return [message.text for message in messages if message.role == "user"]


def size(messages):
    return len(repr(messages))


def test_the_model_sees_the_earlier_turns_with_their_calls_and_results(rig):
    messages = converse(rig, agent_of(Call("act"), "done", tools=[Act().tool]), "one", "two")
    roles = ["user", "assistant", "tool", "assistant", "user", "assistant", "tool"]
    assert ([m.role for m in messages], asked(messages)) == (roles, ["one", "two"])


@pytest.mark.parametrize(("turns", "shown"), [(0, "d"), (2, "bcd")])
def test_history_keeps_the_newest_turns_and_the_journal_keeps_all(any_rig, turns, shown):
    messages = converse(any_rig, agent_of("hi", history=History(turns=turns)), *"abcd")
    oldest = any_rig.client.runs(session="s")[-1]
    assert asked(messages) == list(shown)
    assert any_rig.data(oldest.id, "turn/start")[0].message.text == "a"


def test_a_long_session_stays_in_the_window_and_parts_no_call_from_its_result(any_rig):
    agent = agent_of([Call("act")] * 2, "done", tools=[Act("r" * KIB).tool])
    agent.model.context_window = 8000
    converse(any_rig, agent, *map(str, range(12)))
    for request in agent.model.requests:
        calls = [call.id for message in request.messages for call in message.calls]
        answered = [p.call_id for m in request.messages if m.role == "tool" for p in m.parts]
        assert (calls, request.messages[0].role) == (answered, "user")
        assert size(request.messages) < 8000 * 3
    assert asked(request.messages)[-2:] == ["10", "11"]


def test_one_turn_larger_than_the_window_does_not_wipe_the_conversation(any_rig):
    agent = agent_of("Noted.", history=History(tokens=4000))
    texts = ("My name is Ada.", "Summarise this: " + "x" * 100_000, "And my name?")
    messages = converse(any_rig, agent, *texts)
    assert [text[:15] for text in asked(messages)] == [text[:15] for text in texts]
    assert (messages[-2].text, size(messages) < 4000 * 3) == ("Noted.", True)


def test_an_attachment_that_the_provider_refuses_does_not_fail_the_turns_after_it(any_rig):
    def reply(request):
        if any(isinstance(part, File) for m in request.messages for part in m.parts):
            raise ModelRefused("400: could not process image")
        return "hi"

    agent, broken = agent_of(reply), Attachment(data=b"?", media_type="image/png")
    assert any_rig.run(agent, "look", session="s", attachments=[broken]).status == "failed"
    assert any_rig.run(agent, "never mind", session="s").status == "completed"


def test_the_attachments_that_a_long_session_sends_again_are_bounded(any_rig):
    agent = agent_of("hi")
    photo = Attachment(data=bytes(4000 * KIB), media_type="image/jpeg")
    messages = converse(any_rig, agent, *"abcdef", attachments=[photo])
    files = [part for message in messages for part in message.parts if isinstance(part, File)]
    assert asked(messages)[0].startswith("a")
    assert 2 <= len(files) <= 5, "providers refuse a request of more than about 30 MB"


def test_a_turn_reads_no_more_in_an_old_session_than_in_a_young_one(sqlite_rig):
    agent, work = agent_of("hi", history=History(turns=3)), []
    node = sqlite_rig.node(agent)

    def count_steps(connection, *_):
        connection.set_progress_handler(lambda: work.append(None), 1)

    def cost():
        run_id = sqlite_rig.submit(agent, session="s")
        work.clear()
        assert node.execute(run_id) == "completed"
        return len(work)

    # SQLite calls the handler for each instruction, so a row that is read and skipped counts too.
    sa.event.listen(sa.Pool, "connect", count_steps)
    try:
        costs = [cost() for _ in range(30)]
    finally:
        sa.event.remove(sa.Pool, "connect", count_steps)
    assert 0 < costs[-1] <= costs[5] * 1.05


def test_twice_the_steps_store_twice_the_bytes(rig):
    def cost(steps):
        agent = agent_of(
            *[Call("act")] * steps, "done", tools=[Act("r" * 200).tool], instructions="i" * 5000
        )
        before = len(stored(rig))
        assert rig.run(agent).status == "completed"
        return len(stored(rig)) - before

    none, ten, twenty = cost(0), cost(10), cost(20)
    assert (twenty - none) / (ten - none) == pytest.approx(2, rel=0.05)
    assert stored(rig).count("i" * 5000) == 3
