"""A worker reads an ended turn once, and what it remembers changes no prompt."""

from uuid import uuid4

from onceward import Agent, History
from onceward.service import history, past_turns
from onceward.testing import ScriptedModel


def echo(**options):
    model = ScriptedModel([lambda request: ",".join(it.text[:6] for it in request.messages)])
    return Agent("a", model=model, **options)


def say(rig, node, text, session="s", **options):
    node.execute(run_id := rig.submit("a", text, session=session, **options))
    return rig.client.get(run_id).text


def test_one_worker_shows_what_fresh_workers_would_and_reads_each_turn_once(rig, monkeypatch):
    agent, texts, read = echo(history=History(turns=4)), [f"m{n}" for n in range(9)], []
    fresh = [say(rig, rig.node(agent), text, "fresh") for text in texts]
    node, as_shown = rig.node(agent), history.prompts.turn_as_shown

    def counted(window, position, events):
        read.append(position)
        return as_shown(window, position, events)

    monkeypatch.setattr(history.prompts, "turn_as_shown", counted)
    assert [say(rig, node, text) for text in texts] == fresh
    assert read == list(range(1, 9))


def test_an_erased_turn_is_not_shown_for_a_new_run_of_the_same_id(rig):
    node, run_id = rig.node(echo()), str(uuid4())
    for text in ("secret", "fresh"):
        say(rig, node, text, run_id=run_id)
        assert say(rig, node, "next") == f"{text},{text},next"
        rig.client.erase_session("s")


def test_what_is_remembered_is_bounded_in_size_and_in_time(monkeypatch):
    turns = [past_turns.PastTurn(str(n), n, "completed", 0, "turn", "a", n) for n in range(3)]
    recent = past_turns.Recent(25_000)
    for turn in turns:
        recent.find(turns[:1])
        recent.keep(turn, "value", 10_000)
    assert list(recent.find(turns)) == ["0", "2"]
    monkeypatch.setattr(past_turns, "UNUSED_SECONDS", 0)
    recent.trim()
    assert recent.find(turns) == {}
