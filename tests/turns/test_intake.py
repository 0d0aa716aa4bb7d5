"""Commands in their wire format, as a worker records them."""

import threading
from base64 import b64encode
from uuid import uuid4

import pytest

from onceward import OncewardError
from onceward.models.tables.engine import COMMANDS, RUNS
from onceward.service import reads
from tests.support.cluster import key
from tests.turns.parts import MIB, agent_of, count, stored


def command(action, run_id, /, **fields):
    """A field given as None is left out."""
    own = {"agent": "a", "text": "go"} if action == "turn" else {}
    base = {"schema_version": 1, "action": action, "owner": "alice", "key": key(), **own}
    return {k: v for k, v in {**base, "run_id": run_id, **fields}.items() if v is not None}


def refusal(node, action, message):
    with pytest.raises(OncewardError) as refused:
        node.record(action, message)
    return refused.value


@pytest.fixture
def run_id():
    return str(uuid4())


def test_both_ways_in_share_their_keys_and_trace_context_is_not_content(rig, run_id):
    node = rig.node()
    for trace in ({"traceparent": "one"}, {"traceparent": "two"}, None):
        node.record("turn", command("turn", run_id.upper(), key="k", trace=trace))
    assert rig.client.submit("a", "go", key="k", run_id=run_id).run_id == run_id
    assert count(rig, RUNS) == 1
    changed = command("turn", run_id, key="k", text="other")
    assert refusal(node, "turn", changed).code == "idempotency_conflict"
    assert refusal(node, "turn", command("turn", run_id)).code == "run_id_taken"


def test_each_malformed_stop_has_its_own_message_and_is_stored_for_operators(rig, run_id):
    node = rig.node()
    cases = {
        "owner: is required": command("stop", run_id, owner=None),
        "key: is required": command("stop", run_id, key=None),
        "run_id: is required": command("stop", None),
        "run_id: must be a UUID": command("stop", "7\0\ud800"),
        "action: must be 'stop'": command("stop", run_id, action="halt"),
        "schema_version: is unknown": command("stop", run_id, schema_version=2),
        "schema_version: is required": command("stop", run_id, schema_version=None),
        "force: Extra inputs": command("stop", run_id, force=True),
        "JSON object": ["stop"],
    }
    for expected, message in cases.items():
        error = refusal(node, "stop", message)
        assert (error.code, expected in error.message) == ("invalid_command", True)
    kept = reads.refusals(rig.backend, None, 100)
    assert (len({each.message for each in kept}), count(rig, COMMANDS)) == (len(cases), 0)


def test_no_field_of_any_type_gets_past_validation_unnamed(any_rig, run_id):
    node = any_rig.node()
    fields = ["owner", "key", "run_id", "agent", "text", "session", "metadata", "limits"]
    for field in [*fields, "attachments", "if_busy", "trace"]:
        for value in (1.5, [[1]], {"steps": float("nan")}, {"\ud800": "\ud800"}):
            error = refusal(node, "turn", command("turn", run_id, **{field: value}))
            assert error.code == "invalid_command", (field, value)
    misspelt = command("turn", run_id, limits={"step": 1})
    assert "step" in refusal(node, "turn", misspelt).message


def test_a_refusal_keeps_its_ids_and_none_of_its_content(rig, run_id):
    message = command("turn", run_id, key="k", text="secret " * MIB)
    assert refusal(rig.node(), "turn", message).code == "input_too_large"
    (kept,) = reads.refusals(rig.backend, "alice", 10)
    assert (kept.action, kept.key, kept.run_id) == ("turn", "k", run_id)
    assert "secret" not in stored(rig)


@pytest.mark.parametrize(
    ("owner", "seconds", "status"),
    [("alice", 3500, "cancelled"), ("alice", 3601, "completed"), ("bob", 0, "completed")],
)
def test_a_stop_that_overtakes_its_turn_is_kept_for_an_hour_for_its_owner(
    rig, run_id, owner, seconds, status
):
    agent = agent_of("hi")
    node = rig.node(agent)
    node.record("stop", command("stop", run_id, owner=owner))
    rig.advance(seconds)
    node.record("turn", command("turn", run_id))
    assert (node.execute(run_id), len(agent.model.requests)) == (status, status == "completed")


def test_a_stop_of_another_owners_run_does_nothing_and_tells_nothing(rig):
    agent = agent_of("hi")
    node, run_id = rig.node(agent), rig.submit(agent)
    assert run_id in node.record("stop", command("stop", run_id, owner="bob"))
    assert node.execute(run_id) == "completed"


def test_a_stop_and_its_turn_recorded_at_the_same_moment_never_miss_each_other(rig):
    node, barrier = rig.node(), threading.Barrier(2)

    def record(action, run_id):
        barrier.wait(60)
        node.record(action, command(action, run_id))

    for run_id in (str(uuid4()) for _ in range(15)):
        for each in [rig.in_background(record, action, run_id) for action in ("turn", "stop")]:
            each.result(60)
        assert rig.client.get(run_id).stop_requested_at is not None


def test_a_redelivered_spill_counts_once_towards_the_runs_cap(rig, run_id):
    node = rig.node()
    node.record("turn", command("turn", run_id, limits={"spilled_bytes": 6}))
    first = command("spill", run_id, data=b64encode(b"\0\xff\0").decode(), name="one")
    for message in (first, first, command("spill", run_id, text="abc", name="two")):
        node.record("spill", message)
    past_cap, foreign = (command("spill", run_id, text="!", owner=o) for o in ("alice", "bob"))
    assert refusal(node, "spill", past_cap).code == "aggregate_tool_output_cap"
    assert refusal(node, "spill", foreign).code == "not_found"
    kept = {a.name: rig.client.read_artifact(a.id) for a in rig.client.get(run_id).artifacts}
    assert kept == {"one": b"\0\xff\0", "two": b"abc"}
