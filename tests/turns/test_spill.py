"""Results too large for the journal."""

import json
import random
import threading
from hashlib import sha256

import pytest

from onceward import ArtifactReadFailed, Limits, tool
from onceward.models.tables.engine import CHORES, CHUNKS
from onceward.testing import Call
from tests.support.rig import Crash, Rig
from tests.support.waiting import until
from tests.turns.parts import KIB, LEASE, MIB, Act, agent_of, at, count, results

DATA = random.Random(1).randbytes(600 * KIB)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def stored_rig(database_url, redis_url, store, monkeypatch):
    monkeypatch.setenv("ONCEWARD_ARTIFACT_URL", store.as_uri())
    with Rig(database_url, redis_url) as rig:
        yield rig


def spill(rig, value, **options):
    return rig.run(agent_of(Call("act"), "done", tools=[Act(value).tool]), **options)


def files(store):
    return [path for path in store.rglob("*") if path.is_file() and path.stat().st_size > KIB]


def test_a_large_result_is_stored_whole_with_a_receipt_that_names_its_call(stored_rig, store):
    rig, text = stored_rig, "é" * MIB
    act = Act(lambda n: text if n else "small")
    agent = agent_of(Call("act"), [Call("act"), Call("act", n=1)], "done", tools=[act.tool])
    run = rig.run(agent)
    (receipt,), call = run.artifacts, rig.data(run.id, "tool/call")[-1]
    assert (receipt.size, receipt.sha256) == (2 * MIB, sha256(text.encode()).hexdigest())
    assert (receipt.tool, receipt.call_id) == ("act", call.call_id)
    assert (receipt.step, receipt.index) == (2, 1)
    assert rig.client.read_artifact(receipt.id) == text.encode()
    rig.do_chores(rig.node())
    assert (count(rig, CHUNKS), count(rig, CHORES)) == (0, 0)
    assert [path.read_bytes() for path in files(store)] == [text.encode()]
    assert rig.client.read_artifact(receipt.id) == text.encode()


def test_64_kibibytes_stay_inline_and_one_byte_more_spills(any_rig):
    inline, spilled = (spill(any_rig, "x" * size) for size in (64 * KIB, 64 * KIB + 1))
    assert (inline.artifacts, len(results(any_rig, inline.id)[0].content)) == ([], 64 * KIB)
    assert spilled.artifacts[0].size == 64 * KIB + 1


def test_bytes_spill_as_they_are_and_other_values_as_json(any_rig):
    def kept(value):
        return any_rig.client.read_artifact(spill(any_rig, value).artifacts[0].id)

    rows = [{"n": n} for n in range(10_000)]
    assert (kept(DATA), kept(b""), json.loads(kept(rows))) == (DATA, b"", rows)


def test_the_model_gets_a_receipt_a_marked_preview_and_a_way_to_read_on(any_rig):
    def read_on(request):
        artifact_id = request.messages[-1].parts[0].content.split("artifact ")[1][:36]
        return Call("read_artifact", artifact_id=artifact_id, offset=100_005, length=3)

    agent = agent_of(Call("act"), read_on, "done", tools=[Act(f"start{'.' * 100_000}end").tool])
    run = any_rig.run(agent)
    shown, read = (result.content for result in results(any_rig, run.id))
    assert run.artifacts[0].sha256 in shown and "[Preview]\nstart" in shown
    assert len(shown) < 4 * KIB and read.endswith("\nend")
    offered = [{schema.name for schema in request.tools} for request in agent.model.requests]
    assert offered[:2] == [{"act"}, {"act", "read_artifact"}]


def test_parallel_spills_that_finish_out_of_order_each_point_at_their_own_bytes(rig):
    def big(n):
        until(lambda: len(rig.client.runs()[0].artifacts) == 2 - n)
        return str(n) * 70_000

    calls = [Call("act", n=n) for n in range(3)]
    run = rig.run(agent_of(calls, "done", tools=[Act(big).tool], parallel_tools=True))
    assert [result.effect for result in results(rig, run.id)] == ["1.2", "1.1", "1.0"]
    kept = [(a.index, rig.client.read_artifact(a.id)) for a in run.artifacts]
    assert kept == [(n, b"%d" % n * 70_000) for n in range(3)]


def test_racing_spills_cannot_pass_the_cap_together_and_the_model_hears_that_the_tool_ran(rig):
    barrier = threading.Barrier(3)

    @tool
    def act() -> bytes:
        barrier.wait(60)
        return DATA

    limits = Limits(spilled_bytes=2 * len(DATA))
    agent = agent_of([Call("act")] * 3, "done", tools=[act], parallel_tools=True, limits=limits)
    run = rig.run(agent)
    (capped,) = [result for result in results(rig, run.id) if result.is_error]
    assert (capped.code, capped.artifact_id) == ("aggregate_tool_output_cap", None)
    assert "did run" in capped.content
    assert (run.status, len(run.artifacts), count(rig, CHUNKS)) == ("completed", 2, 6)


def test_a_run_may_spill_64_mebibytes_by_default(any_rig):
    run = spill(any_rig, bytes(64 * MIB + 1))
    assert results(any_rig, run.id)[0].code == "aggregate_tool_output_cap"
    assert (run.status, run.artifacts) == ("completed", [])


def test_a_spill_that_is_made_again_after_a_crash_counts_once(rig):
    act, limits = Act(DATA, recovery="read_only"), Limits(spilled_bytes=2 * len(DATA))
    agent = agent_of(Call("act"), Call("act"), "done", tools=[act.tool], limits=limits)
    run = rig.resume(agent, rig.crash(agent, "after dispatch act"), after=LEASE)
    assert (len(act.calls), len(run.artifacts)) == (3, 2)


def test_a_range_is_exact_or_refused_before_and_after_the_move(stored_rig):
    rig = stored_rig
    (receipt,) = spill(rig, DATA).artifacts
    size = len(DATA)
    for _ in ("in SQL", "in the store"):
        for offset, length in [(0, 1), (256 * KIB - 1, 2), (5, 520 * KIB), (size - 1, 1)]:
            found = rig.client.read_artifact(receipt.id, offset=offset, length=length)
            assert found == DATA[offset : offset + length]
        for offset, length in [(size - 1, 2), (size, 1), (-1, 1), (0.5, 1), (0, 0), (0, -1)]:
            with pytest.raises(ArtifactReadFailed) as refused:
                rig.client.read_artifact(receipt.id, offset=offset, length=length)
            assert refused.value.code == "artifact_read_failed"
        rig.do_chores(rig.node())
    with pytest.raises(ArtifactReadFailed):
        rig.client.read_artifact(f"../{receipt.run_id}/{receipt.id}")


@pytest.mark.parametrize("damage", ["sql", "altered", "shortened", "removed"])
def test_damaged_bytes_are_never_returned(stored_rig, store, damage):
    rig = stored_rig
    (receipt,) = spill(rig, DATA).artifacts
    if damage == "sql":
        rig.write(CHUNKS.update().where(CHUNKS.c.number == 2).values(data=bytes(88 * KIB)))
    else:
        rig.do_chores(rig.node())
        (path,) = files(store)
        path.unlink()
        if damage != "removed":
            path.write_bytes(DATA[:-1] + (b"?" if damage == "altered" else b""))
    with pytest.raises(ArtifactReadFailed):
        rig.client.read_artifact(receipt.id, offset=len(DATA) - 10, length=10)


def test_a_crash_at_any_point_of_a_move_leaves_the_bytes_readable(stored_rig, store):
    def die():
        raise Crash

    rig, node = stored_rig, stored_rig.node()
    spill(rig, DATA)
    points = at(node, "", die, nth=0)
    rig.do_chores(node)
    assert "after store write" in points
    for nth in range(1, len(points) + 1):
        (receipt,) = spill(rig, DATA).artifacts
        at(node, "", die, nth=nth)
        with pytest.raises(Crash):
            rig.do_chores(node)
        assert rig.client.read_artifact(receipt.id) == DATA
        rig.do_chores(node)
        assert (rig.client.read_artifact(receipt.id), count(rig, CHUNKS)) == (DATA, 0)
    assert len(files(store)) == len(points) + 1


def test_a_store_that_cannot_be_written_loses_nothing(stored_rig, store):
    rig = stored_rig
    store.write_text("a file is in the way")
    (receipt,) = spill(rig, DATA).artifacts
    with pytest.raises(Exception, match="store"):
        rig.do_chores(rig.node())
    assert (rig.client.read_artifact(receipt.id), count(rig, CHORES)) == (DATA, 1)


def test_on_postgresql_with_no_store_the_bytes_stay_in_sql(postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        (receipt,) = spill(rig, DATA).artifacts
        rig.do_chores(rig.node())
        assert (count(rig, CHUNKS), count(rig, CHORES)) == (3, 0)
        assert rig.client.read_artifact(receipt.id) == DATA
