"""Actions, checkpoints and the records that they leave."""

import os
import signal

import pytest
import sqlalchemy as sa

from onceward import Limits, NotFound
from onceward.core.scripts import requests
from onceward.models.tables.engine import CHUNKS, EVENTS
from onceward.models.tables.scripts import PROGRAMS
from tests.scripts.phone import body, on_each_database, refused
from tests.support.cluster import key
from tests.support.waiting import until


@on_each_database
def test_actions_are_numbered_with_a_marker_before_each_dispatch_and_a_receipt_after(phone):
    script_id, seen = phone.start(), []
    phone.on_tap = lambda x: seen.append(phone.scripts.status(script_id).evidence)
    status = phone.execute(script_id)
    assert [(it.kind, it.action) for it in seen] == [("marker", 1), ("marker", 2), ("marker", 3)]
    each = [(kind, n) for n in (1, 2, 3) for kind in ("marker", "receipt", "checkpoint")]
    records = [(record.kind, record.action) for record in phone.records(script_id)]
    assert records == [("start", 0), *each, ("result", 3)]
    assert (status.status, status.revision, status.action) == ("completed", 11, 3)


@on_each_database
def test_a_checkpoint_holds_its_name_the_state_and_the_last_action_that_it_covers(phone):
    source = """
        ctx.call("tap", x=1)
        ctx.checkpoint("first", {"text": "a\\0\\u2028😀", "numbers": [1.0, 1e300, 2**80, True]})
        ctx.call("tap", x=2)
    """
    saved = phone.run(body(source)).checkpoint
    assert (saved.name, saved.action) == ("first", 1)
    assert saved.state == {"text": "a\0\u2028😀", "numbers": [1.0, 1e300, 2**80, True]}


def test_a_checkpoint_is_refused_during_an_action(phone, tmp_path):
    source = """
        import os, threading, time
        tapping = threading.Thread(target=lambda: ctx.call("tap", x=1))
        tapping.start()
        while not os.path.exists(inputs + "/tapping"):
            time.sleep(0.005)
        try:
            ctx.checkpoint("too soon", 1)
        except ctx.ActionError as error:
            return error.code
        finally:
            open(inputs + "/tried", "w").close()
            tapping.join()
    """
    phone.on_tap = lambda x: ((tmp_path / "tapping").touch(), until((tmp_path / "tried").exists))
    status = phone.run(body(source), inputs=str(tmp_path))
    assert phone.scripts.result(status.script_id) == "action_in_progress"
    assert status.checkpoint is None


def test_a_script_that_breaks_off_a_call_never_takes_its_result_for_the_next(phone, tmp_path):
    source = """
        import os, signal
        signal.signal(signal.SIGUSR1, lambda *_: 1 / 0)
        ctx.checkpoint("process", os.getpid())
        try:
            ctx.call("tap", x=1)
        except ZeroDivisionError:
            open(inputs, "w").close()
        return ctx.call("tap", x=2)
    """
    script_id = phone.start(body(source), inputs=str(tmp_path / "broken off"))

    def break_off(x):
        if x == 1:
            os.kill(phone.scripts.status(script_id).checkpoint.state, signal.SIGUSR1)
            until((tmp_path / "broken off").exists)

    phone.on_tap = break_off
    status = phone.execute(script_id)
    assert (status.status, phone.taps) == ("failed", [1])
    assert "action_in_progress" in status.error.message


def test_records_have_checksums_and_ids_that_stay_unique_across_restarts(phone):
    status = phone.resume(phone.lost_at("checkpoint", 1).script_id)
    records = phone.records(status.script_id)
    assert len(status.runs) == 2
    assert len({r.id for r in records}) == len({r.checksum for r in records}) == status.revision


def test_one_bad_record_is_a_checksum_mismatch(phone):
    rig, status = phone.rig, phone.lost_at("checkpoint", 2)
    for type_, old, new in [
        ("script/record", '"value":1', '"value":0'),
        ("script/record", '"kind":"start"', '"kind":"?"'),
        ("tool/call", '"x":1', '"x":9'),
        ("tool/result", "tapped", "missed"),
    ]:
        alter = EVENTS.update().where(EVENTS.c.type == type_)
        rig.write(alter.values(data=sa.func.replace(EVENTS.c.data, old, new)))
        with refused("checksum_mismatch"):
            phone.scripts.status(status.script_id)
        with refused("checksum_mismatch"):
            phone.scripts.resume(status.script_id, key=key())
        rig.write(alter.values(data=sa.func.replace(EVENTS.c.data, new, old)))
        assert phone.scripts.status(status.script_id).resumable
    rig.write(EVENTS.delete().where(EVENTS.c.data.contains("tapped 2")))
    with refused("checksum_mismatch"):
        phone.scripts.resume(status.script_id, key=key())


@pytest.mark.parametrize("what", ["record", "program"])
def test_a_worker_runs_nothing_of_a_damaged_script(phone, what):
    script_id = phone.lost_at("checkpoint", 1).script_id
    run_id = phone.scripts.resume(script_id, key=key()).run_id
    column, old = (EVENTS.c.data, "tapped 1") if what == "record" else (PROGRAMS.c.program, "done")
    phone.rig.write(column.table.update().values({column: sa.func.replace(column, old, "other")}))
    phone.node().execute(run_id)
    assert (phone.rig.client.get(run_id).error.code, phone.taps) == ("checksum_mismatch", [1])


@on_each_database
def test_a_script_with_no_record_or_of_another_owner_is_an_unknown_operation(phone):
    mine, theirs = phone.start(), phone.rig.client.for_owner("bob").scripts
    for scripts, script_id in [(theirs, mine), (phone.scripts, key()), (phone.scripts, "\0\ud800")]:
        for read in (scripts.status, scripts.wait, scripts.result):
            with refused("unknown_operation") as caught:
                read(script_id)
        for command in (scripts.resume, scripts.cancel):
            with refused("unknown_operation"):
                command(script_id.removesuffix("\ud800"), key=key())
    assert isinstance(caught.value, NotFound)
    assert (theirs.cancel_all(key=key()).script_ids, theirs.runtime().scripts) == ((), [])
    assert phone.execute(mine).status == "completed"


def test_a_completed_script_whose_result_is_unreadable_is_failed(phone):
    status = phone.run()
    assert phone.rig.client.read_artifact(status.result.id) == b'{"began_after": 0}'
    assert phone.rig.client.get(status.run_id).output == {"began_after": 0}
    phone.rig.write(CHUNKS.update().values(data=b'{"began_after": 9}'))
    damaged = phone.scripts.status(status.script_id)
    assert (damaged.status, damaged.error.code) == ("failed", "result_unreadable")
    assert (damaged.result, damaged.resumable) == (status.result, False)
    with refused("result_unreadable"):
        phone.scripts.result(status.script_id)


def test_errors_share_one_shape_whether_stored_or_raised(phone):
    phone.on_tap = lambda x: phone.rig.advance(5)
    status = phone.run(body('ctx.call("tap", x=1)\n1 / 0'))
    with refused("script_error") as stored:
        phone.scripts.result(status.script_id)
    with refused("not_resumable", "failed") as refusal:
        phone.scripts.resume(status.script_id, key=key())
    with refused("invalid_script") as invalid:
        phone.start("")
    assert stored.value.failure == status.error
    assert "ZeroDivisionError on line 3" in status.error.message
    assert [it.value.persisted for it in (stored, refusal, invalid)] == [True, False, False]
    for error in (stored.value, refusal.value):
        assert (error.evidence.kind, error.evidence.action) == ("receipt", 1)
        assert error.timings.actions >= 5 and error.timings.script > 0
    assert (invalid.value.evidence, invalid.value.timings.actions) == (None, 0)


def test_a_script_calls_only_the_tools_in_its_permissions(phone):
    status = phone.run(body('ctx.call("tap", x=1)'), permissions=["screen"])
    assert (status.error.code, phone.taps) == ("permission_denied", [])
    assert "tool/admitted" not in phone.rig.types(status.run_id)


@on_each_database
def test_results_reach_the_script_whole_and_as_their_types(phone):
    source = """
        assert ctx.call("tap", x=1) == {"tapped": 1}
        assert ctx.call("screen", size=0) == ""
        assert ctx.call("screen", size=2, binary=True) == b"\\0\\xff" * 2
        return ctx.call("screen", size=500_000)
    """
    status = phone.run(body(source))
    assert phone.scripts.result(status.script_id) == "é" * 500_000
    assert phone.contexts[0].metadata == {"script_id": status.script_id, "target": "phone-1"}


def test_a_script_can_catch_a_failed_action_and_fails_if_it_does_not(phone):
    source = """
        for arguments in ({"size": -1}, {"size": "big"}):
            try:
                ctx.call("screen", **arguments)
            except ctx.ActionError as error:
                print(error.code)
        ctx.call("screen", size=-1)
    """
    status = phone.run(body(source))
    printed = phone.rig.client.read_artifact(status.output.id)
    assert (printed, status.error.code) == (b"screen_off\ninvalid_arguments\n", "action_failed")
    assert "The screen is off" in status.error.message


def test_actions_and_records_are_capped(phone, monkeypatch):
    status = phone.run(limits=Limits(tool_calls=2))
    assert (status.error.code, phone.taps) == ("tool_call_limit", [1, 2])
    monkeypatch.setattr(requests, "RECORD_BYTES", 10_000)
    status = phone.run(body('for n in range(99): ctx.checkpoint("big", [n, "x" * 4000])'))
    assert (status.error.code, status.checkpoint.state[0]) == ("record_limit", 2)
