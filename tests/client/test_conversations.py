from datetime import UTC, datetime, timedelta

import pytest

from onceward import (
    Agent,
    History,
    IdempotencyConflict,
    InputTooLarge,
    InvalidCommand,
    Message,
    NotFound,
    SessionBusy,
)
from onceward.core.conversation.messages import File, Text, ToolCall, ToolResult
from onceward.service import conversations
from onceward.testing import ScriptedModel
from tests.client.agents import PLAIN, busy
from tests.support.cluster import key


def user(text):
    return Message("user", (Text(text),))


def assistant(text):
    return Message("assistant", (Text(text),))


def calls(*ids):
    return Message("assistant", tuple(ToolCall(id, "look", {"n": 1}) for id in ids))


def results(*ids):
    return Message("tool", tuple(ToolResult(id, "look", f"seen {id}\0") for id in ids))


def content(messages):
    return [(message.role, message.parts) for message in messages]


def listening(**options):
    prompts = []
    model = ScriptedModel([lambda request: prompts.append(list(request.messages)) or "Heard."])
    return Agent("listener", model=model, **options), prompts


def test_a_busy_session_queues_rejects_or_is_interrupted(rig):
    first, second = (rig.submit(PLAIN, session="s") for _ in range(2))
    assert rig.resume(PLAIN, second).status == "queued"
    with pytest.raises(SessionBusy):
        rig.client.submit("plain", "go", key="k", session="s", if_busy="reject")
    last = rig.client.submit("plain", "go", key="k", session="s", if_busy="interrupt").run_id
    rig.do_chores(rig.node(PLAIN))
    rig.resume(PLAIN, last)
    statuses = [rig.client.get(run_id).status for run_id in (first, second, last)]
    assert statuses == ["cancelled", "cancelled", "completed"]
    assert rig.run(PLAIN, session="s", if_busy="reject").status == "completed"


def test_runs_are_paged_newest_first_with_no_gap(rig):
    made = [rig.submit(PLAIN, session=f"s{n % 2}") for n in range(7)]
    for wanted, filters in ((set(made), {}), (set(made[::2]), {"session": "s0"})):
        seen = []
        while page := rig.client.runs(limit=3, before=seen[-1].id if seen else None, **filters):
            seen += page
        assert sorted(run.id for run in seen) == sorted(wanted)
        assert seen == sorted(seen, key=lambda run: run.created_at, reverse=True)


def test_a_transcript_is_paged_by_whole_turns(rig, monkeypatch):
    for number in range(3):
        rig.run(busy(1), f"turn {number}", session="s")
    whole = rig.client.transcript("s")
    assert [message.role for message in whole] == ["user", "assistant", "tool", "assistant"] * 3
    assert rig.client.transcript("s", turns=2) == whole[4:]
    assert rig.client.transcript("s", before=whole[4].run_id) == whole[:4]
    assert rig.client.transcript("s", before=whole[0].run_id) == []
    monkeypatch.setattr(conversations, "PAGE_BYTES", 1)
    assert rig.client.transcript("s") == whole[8:]
    with pytest.raises(NotFound):
        rig.client.transcript("other", before=whole[4].run_id)


def test_usage_is_summed_per_owner_and_since_a_time(rig):
    rig.run(busy(2))
    rig.advance(3600)
    rig.run(PLAIN)
    total = rig.client.usage()
    assert (total.requests, total.tool_calls, total.input_tokens) == (4, 2, None)
    assert rig.client.usage(since=datetime.now(UTC) - timedelta(minutes=30)).requests == 1
    with pytest.raises(InvalidCommand, match="time zone"):
        rig.client.usage(since=datetime.now(UTC).replace(tzinfo=None))


def test_imported_messages_are_history_for_later_turns_and_execute_nothing(rig):
    given = [
        {"role": "assistant", "content": "Welcome."},
        {"role": "user", "content": "Hi"},
        *(calls("a", "b"), results("b"), results("a"), assistant("Both.")),
    ]
    receipt = rig.client.import_messages("s", given, key="k")
    assert rig.client.import_messages("s", given, key="k") == receipt
    with pytest.raises(IdempotencyConflict):
        rig.client.import_messages("s", given[:2], key="k")
    assert (receipt.turns, rig.backend.broker.depth("import")) == (2, 0)
    assert (rig.client.usage().requests, rig.client.usage().tool_calls) == (0, 0)

    agent, prompts = listening()
    rig.run(agent, "Next", session="s")
    earlier = [assistant("Welcome."), user("Hi"), given[2], results("a", "b"), given[5]]
    assert prompts == [[*earlier, user("Next")]]

    rig.client.import_messages("copy", rig.client.transcript("s"), key=key())
    assert content(rig.client.transcript("copy")) == content(rig.client.transcript("s"))


def test_an_import_takes_its_place_in_a_busy_session(rig):
    agent, prompts = listening()
    before = rig.submit(agent, "before", session="s")
    rig.client.import_messages("s", [user("imported")], key=key())
    after = rig.submit(agent, "after", session="s")
    assert rig.resume(agent, after).status == "queued"
    rig.resume(agent, before)
    rig.resume(agent, after)
    assert [[message.text for message in prompt] for prompt in prompts] == [
        ["before"],
        ["before", "Heard.", "imported", "after"],
    ]


def test_a_long_import_is_windowed_by_whole_turns(any_rig):
    turns = [[user(f"q{n}"), calls("a"), results("a"), assistant("x" * 1000)] for n in range(20)]
    messages = [message for turn in turns for message in turn]
    any_rig.client.import_messages("s", messages, key=key())
    agent, prompts = listening(history=History(tokens=2000))
    any_rig.run(agent, "Next", session="s")
    shown = prompts[0][:-1]
    assert 0 < len(shown) < len(messages) and len(shown) % 4 == 0
    assert shown == messages[-len(shown) :]


def test_a_malformed_import_is_refused_by_name_and_stores_nothing(any_rig):
    deep = {}
    for _ in range(100):
        deep = {"a": deep}
    cases = [
        ([], "at least 1"),
        ([user("q")] * 1001, "at most 1000"),
        ([user("q"), calls("a")], "end before the result"),
        ([user("q"), calls("a"), user("q")], "messages.2: comes before the result"),
        ([user("q"), results("a")], "messages.1: .* no open call"),
        ([user("q"), calls("a"), results("a", "a")], "messages.2: .* no open call"),
        ([user("q"), calls("a", "a"), results("a")], "its own id"),
        ([calls("a"), results("a")], "a message before it"),
        ([user(" ")], "messages.0: is empty"),
        ([user("\ud800")], "surrogate"),
        ([Message("user", (File("id", "image/png"),))], "cannot import a file"),
        ([Message("user", ("bare",))], "messages.0.parts.0"),
        ([{"role": "system", "content": "x"}], "messages.0.role"),
        ([{"role": "assistant", "content": "x", "tool_calls": []}], "only role and content"),
        ([user("q"), Message("assistant", (ToolCall("a", "look", deep),))], "nests deeper"),
    ]
    for messages, problem in cases:
        with pytest.raises(InvalidCommand, match=problem):
            any_rig.client.import_messages("s", messages, key="k")
    with pytest.raises(InputTooLarge):
        any_rig.client.import_messages("s", [user("x" * 2**21)] * 2, key="k")
    assert any_rig.client.runs() == []
