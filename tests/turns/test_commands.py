"""A key means one command, sessions keep their order, and owners are apart."""

import threading
from uuid import uuid4

import pytest

from onceward import (
    Attachment,
    IdempotencyConflict,
    InputTooLarge,
    InvalidCommand,
    Limits,
    NotFound,
    SessionBusy,
)
from onceward.models.tables.engine import COMMANDS, RUNS, SESSIONS
from onceward.testing import Call
from tests.turns.parts import MIB, Act, agent_of, count


def together(rig, work, times=8):
    barrier = threading.Barrier(times)

    def one(n):
        barrier.wait(60)
        return work(n)

    return [rig.in_background(one, n) for n in range(times)]


def test_the_same_command_gives_its_first_receipt_before_and_after_the_run(rig):
    agent = agent_of("hi")
    first = rig.client.submit("a", "go", key="k", metadata={"a": 1, "b": 2})
    assert rig.client.submit("a", "go", key="k", metadata={"b": 2, "a": 1}) == first
    rig.resume(agent, first.run_id)
    assert rig.client.submit("a", "go", key="k", metadata={"a": 1, "b": 2}) == first
    assert (count(rig, RUNS), len(agent.model.requests)) == (1, 1)


def test_a_key_with_any_other_content_conflicts(rig):
    command = {"agent": "a", "text": "go", "key": "k"}
    run_id = rig.client.submit(**command).run_id
    for change in (
        {"agent": "b"},
        {"text": "go "},
        {"session": "s"},
        {"run_id": str(uuid4())},
        {"metadata": {"a": None}},
        {"limits": Limits(steps=1)},
        {"attachments": [Attachment(data=b"x", media_type="image/png")]},
    ):
        with pytest.raises(IdempotencyConflict) as refused:
            rig.client.submit(**command | change)
        assert refused.value.code == "idempotency_conflict"
    with pytest.raises(IdempotencyConflict):
        rig.client.stop(run_id, key="k")
    assert count(rig, RUNS) == 1


def test_a_refusal_uses_up_no_key_and_no_place_in_the_session(rig):
    agent = agent_of("hi")
    first = rig.submit(agent, session="s")
    with pytest.raises(SessionBusy):
        rig.client.submit("a", "one", key="k", session="s", if_busy="reject")
    second = rig.client.submit("a", "two", key="k", session="s").run_id
    assert [rig.resume(agent, run_id).status for run_id in (first, second)] == ["completed"] * 2


def test_concurrent_duplicates_make_one_run(rig):
    sent = together(rig, lambda _: rig.client.submit("a", "go", key="k", session="s"))
    assert (len({each.result(60) for each in sent}), count(rig, RUNS)) == (1, 1)


def test_of_concurrent_rivals_for_a_key_exactly_one_wins(rig):
    sent = together(rig, lambda n: rig.client.submit("a", f"text {n}", key="k"))
    losers = [type(each.exception(60)) for each in sent if each.exception(60)]
    assert (losers, count(rig, RUNS)) == ([IdempotencyConflict] * 7, 1)


def test_a_session_executes_in_order_of_acceptance_whatever_order_wake_ups_come_in(rig):
    agent = agent_of("hi")
    ids, node = [rig.submit(agent, str(n), session="s") for n in range(4)], rig.node(agent)
    for _ in ids:
        for run_id in reversed(ids):
            node.execute(run_id)
    assert [request.messages[-1].text for request in agent.model.requests] == list("0123")
    created = [rig.types(run_id).count("session/created") for run_id in ids]
    assert created == [1, 0, 0, 0]


def test_concurrent_first_turns_of_a_session_each_see_all_that_went_before(rig):
    agent = agent_of("hi")
    ids = [f.result(60) for f in together(rig, lambda n: rig.submit(agent, str(n), session="s"))]
    node = rig.node(agent)
    for _ in ids:
        for run_id in ids:
            node.execute(run_id)
    assert [len(request.messages) for request in agent.model.requests] == list(range(1, 17, 2))


def test_a_held_run_keeps_its_own_session_waiting_and_no_other(rig):
    holding, plain = agent_of(Call("act"), tools=[Act(OSError()).tool]), agent_of("hi")
    assert rig.run(holding, session="s").status == "reconciling"
    assert rig.run(plain, session="s").status == "queued"
    assert rig.run(plain, session="t").status == "completed"


def test_owners_share_no_keys_sessions_or_history(rig):
    agent, bob = agent_of("hi"), rig.client.for_owner("bob")
    hers = rig.client.submit("a", "hers", key="k", session="s").run_id
    his = bob.submit("a", "his", key="k", session="s").run_id
    node = rig.node(agent)
    assert [node.execute(his), node.execute(hers)] == ["completed"] * 2
    assert [[m.text for m in r.messages] for r in agent.model.requests] == [["his"], ["hers"]]
    assert [run.id for run in bob.runs(session="s")] == [his]


def test_another_owners_run_looks_like_one_that_does_not_exist(rig):
    agent = agent_of(Call("act"), tools=[Act(approval=True).tool])
    run = rig.run(agent, attachments=[Attachment(data=b"x", media_type="image/png")])
    bob, wait, before = rig.client.for_owner("bob"), run.waits[0].id, rig.types(run.id)
    for real, ask in [
        (run.id, bob.get),
        (run.id, bob.events),
        (run.id, lambda id: bob.wait(id, timeout=0)),
        (run.id, lambda id: bob.stop(id, key="k")),
        (run.id, lambda id: bob.approve(id, wait, key="k")),
        (run.id, lambda id: bob.deny(id, wait, key="k")),
        (run.id, lambda id: bob.resolve(id, "1.0@1", "abandon", key="k")),
        (run.artifacts[0].id, bob.read_artifact),
    ]:
        messages = set()
        for id in (real, str(uuid4())):
            with pytest.raises(NotFound) as refused:
                ask(id)
            messages.add(str(refused.value).replace(id, "ID"))
        assert len(messages) == 1
    assert (rig.types(run.id), rig.client.get(run.id).waits) == (before, run.waits)


def test_text_of_four_mebibytes_is_kept_whole_and_one_byte_more_stores_nothing(rig):
    text = "é" * (2 * MIB)
    image = Attachment(data=b"x", media_type="image/png")
    for too_much in ({"text": text + "!"}, {"text": text, "attachments": [image]}):
        with pytest.raises(InputTooLarge) as refused:
            rig.client.submit("a", key="k", **too_much)
        assert refused.value.code == "input_too_large"
    assert [count(rig, table) for table in (COMMANDS, RUNS, SESSIONS)] == [0, 0, 0]
    run_id = rig.submit("a", text)
    assert rig.data(run_id, "turn/start")[0].message.text == text


def test_a_key_owner_or_session_has_at_most_256_bytes(rig):
    def submit(owner="o", key="k", session="s"):
        return rig.client.for_owner(owner).submit("a", "go", key=key, session=session)

    longest = "é" * 128
    for field in ("owner", "key", "session"):
        for bad in (longest + "x", "", "a\0b", "\ud800"):
            with pytest.raises(InvalidCommand, match=field) as refused:
                submit(**{field: bad})
            assert refused.value.code == "invalid_command"
    assert submit(longest, longest, longest).session == longest
