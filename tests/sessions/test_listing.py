"""The list of sessions."""

import pytest

from onceward import Agent, InvalidCommand, NotFound
from onceward.testing import Call, ScriptedModel
from tests.turns.parts import Act, acting, agent_of


def test_sessions_come_by_their_last_turn_with_a_title_a_preview_and_what_they_need(rig):
    plain = agent_of('It is\n"fine".')
    rig.run(plain, "First\0 " + "\1" * 100_000, session="old")
    rig.run(acting(Act(approval=True)), "Refund me", session="asks")
    rig.submit(plain, "Hello?", session="asks")
    last = rig.run(plain, "Second", session="old")
    rig.client.for_owner("bob").submit("a", "Bob's", session="old", key="k")
    old, asks = rig.client.sessions()
    assert (old.title[:7], len(old.title), old.preview) == ("First\0 ", 200, 'It is "fine".')
    assert (old.run_id, old.last_activity, old.needs_person) == (last.id, last.created_at, False)
    assert (asks.title, asks.preview) == ("Refund me", "Hello?")
    assert (asks.status, asks.needs_person) == ("waiting", True)


def test_pages_repeat_and_skip_nothing_while_turns_arrive(rig):
    turns = [{"role": "user", "content": "hi"}] * 3
    for number in range(7):
        rig.client.import_messages(str(number), turns, key=str(number))
    seen = rig.client.sessions(limit=3)
    rig.submit("a", session=seen[-1].session)
    while page := rig.client.sessions(before=seen[-1].run_id, limit=3):
        seen += page
    assert [it.session for it in seen] == list("6543210")


def test_a_childs_session_is_not_listed_and_its_need_is_its_parents(any_rig):
    rig, act = any_rig, Act(approval=True)
    helper = Agent("helper", model=ScriptedModel([Call("act")]), tools=[act.tool])
    lead = agent_of(Call("helper", task="x"), tools=[helper.as_delegate()])
    rig.resume(lead, rig.run(lead, session="s").waits[0].data["child_id"])
    other = rig.submit("other", session="t")
    assert [(it.session, it.needs_person) for it in rig.client.sessions(agent="a")] == [("s", True)]
    assert len(rig.client.sessions()) == 2
    with pytest.raises(NotFound):
        rig.client.for_owner("bob").sessions(before=other)
    with pytest.raises(InvalidCommand, match="limit"):
        rig.client.sessions(limit=0)
