"""A fork copies history, and executes nothing."""

from dataclasses import replace

import pytest

from onceward import Attachment, Conflict, History, InputTooLarge, NotFound, SessionBusy
from onceward.service import sessions
from onceward.testing.promises import broken_promises, read_records
from tests.sessions.test_retry import refused_once, retried
from tests.turns.chats import Chat, Session, sent
from tests.turns.parts import Act, agent_of, stored


def said(rig, session):
    return [replace(it, run_id="") for it in rig.client.transcript(session)]


def test_a_fork_has_the_turns_before_its_point_and_goes_its_own_way(rig):
    act = Act()
    chat = Session(rig, Chat(usage=(5, 5)), tools=[act.tool])
    chat.talk("act 1")
    point = chat.talk("act 2")
    used = rig.client.usage()
    receipt = rig.client.fork("s", before=point.id, session="t", key="f")
    assert (receipt.turns, said(rig, "t")) == (1, said(rig, "s")[:4])
    assert (rig.client.usage(), act.calls) == (used, [1, 2])
    assert rig.client.fork("s", before=point.id, session="t", key="f") == receipt
    assert rig.run(chat.agent, "edited", session="t").text == "ok"
    assert "act 1" in chat.last and "act 2" not in chat.last
    assert len(said(rig, "s")) == 8
    assert broken_promises(rig.backend.read(read_records)) == []


def test_a_fork_of_a_long_chat_sends_what_its_source_would(any_rig):
    chat = Session(any_rig, Chat(), tools=[Act().tool], history=History(turns=3, summary=True))
    point = chat.talk("act 1", *"abcd", "again")
    expected, requests = chat.last, point.usage.requests
    any_rig.client.fork("s", before=point.id, session="t", key="f")
    assert any_rig.run(chat.agent, "again", session="t").usage.requests == requests
    assert chat.last == expected and "They talked." in expected


def test_each_of_the_two_sessions_is_erased_alone_and_whole(any_rig):
    rig, agent = any_rig, agent_of("ok")
    rig.run(
        agent,
        "marigold",
        session="s",
        attachments=[Attachment(data=b"tulip", media_type="text/plain")],
    )
    receipt = rig.client.fork("s", session="t", key="f")
    rig.client.erase_session("s")
    assert rig.client.fork("s", session="t", key="f") == receipt
    rig.run(agent, session="t")
    assert "tulip" in sent(agent.model.requests[-1])
    rig.client.erase_session("t")
    assert "marigold" not in stored(rig) and "tulip" not in stored(rig)


def test_a_retried_turn_is_in_a_fork_once(any_rig):
    rig, agent = any_rig, agent_of(refused_once("ok"))
    failed, later = (rig.run(agent, text, session="s") for text in ("one", "two"))
    retry = retried(rig, agent, failed.id)
    for before, expected in ((later.id, ["one"]), (retry.id, ["two"]), (None, ["two", "one"])):
        rig.client.fork("s", before=before, session=str(before), key=str(before))
        assert [it.text for it in said(rig, str(before)) if it.role == "user"] == expected


def test_what_cannot_be_forked_is_refused_and_leaves_nothing(any_rig, monkeypatch):
    rig, client = any_rig, any_rig.client
    first, other = (rig.run(agent_of("ok"), session=name) for name in ("s", "other"))
    waiting = rig.submit("a", session="s")
    for error, source, options in (
        (NotFound, "absent", {}),
        (NotFound, "s", {"before": other.id}),
        (SessionBusy, "s", {}),
        (Conflict, "s", {"before": waiting, "session": "other"}),
        (Conflict, "s", {"before": first.id, "session": "s"}),
    ):
        with pytest.raises(error):
            client.fork(source, key="f", **{"session": "t"} | options)
    with pytest.raises(NotFound):
        client.for_owner("bob").fork("s", before=waiting, session="t", key="f")
    monkeypatch.setattr(sessions, "FORK_BYTES", 10)
    with pytest.raises(InputTooLarge):
        client.fork("s", before=waiting, session="t", key="f")
    assert client.fork("s", before=first.id, session="t", key="f").turns == 0
    assert [it.session for it in client.sessions()] == ["s", "other"]
    assert rig.run(agent_of("ok"), session="t").text == "ok"
