"""After a crash, a script goes on only when that repeats nothing."""

import pytest

from onceward import Done, NotDone
from onceward.core.scripts.limits import IDLE_RESTARTS
from onceward.models.tables.scripts import PROGRAMS
from tests.scripts.phone import LEASE, QUIET, TAPS, body, on_each_database, refused
from tests.support.cluster import key

# Taps 1, saves, then taps what the file says and 3.
FICKLE = body("""
    if ctx.state is None:
        ctx.call("tap", x=1)
        ctx.checkpoint("one", 1)
    if ctx.state == 1:
        exec(open(inputs).read())
    ctx.call("tap", x=3)
""")


def test_a_script_whose_runtime_is_gone_has_failed_and_says_whether_it_can_resume(phone):
    status = phone.lost_at("checkpoint", 1)
    assert (status.status, status.error.code, status.resumable) == ("failed", "runtime_lost", True)
    assert (status.hash, status.result) == (phone.records(status.script_id)[0].value, None)
    assert (phone.taps, len(status.runs)) == ([1], 1)


def test_state_revision_and_numbering_carry_on_in_a_new_run(phone):
    lost = phone.lost_at("checkpoint", 2)
    receipt = phone.scripts.resume(lost.script_id, key="r", script=phone.script(), by="ann")
    assert (receipt.revision, receipt.action, receipt.hash) == (lost.revision + 1, 2, lost.hash)
    status = phone.execute(lost.script_id)
    assert (status.runs, status.action, phone.taps) == ([lost.run_id, receipt.run_id], 3, [1, 2, 3])
    assert phone.scripts.result(lost.script_id) == {"began_after": 2}
    assert phone.scripts.resume(lost.script_id, key="r", script=phone.script(), by="ann") == receipt


def test_a_marker_with_no_receipt_is_ambiguous_and_its_status_stays_readable(phone):
    status = phone.lost_in_tap()
    assert (status.status, status.error.code, status.error.action) == (
        "reconciling",
        "ambiguous",
        1,
    )
    assert phone.scripts.wait(status.script_id, timeout=30).held[0].tool == "tap"
    for state in (None, 1):
        with refused("ambiguous", "marker_without_receipt"):
            phone.scripts.resume(status.script_id, key=key(), state=state)
    assert phone.taps == [1]


@pytest.mark.parametrize("restart", ["checkpoint", "replay"])
def test_an_abandoned_action_is_an_ambiguous_receipt(phone, restart):
    source = TAPS.replace("    for", '    ctx.checkpoint("begun", done)\n    for')
    status = phone.resolve(phone.lost_in_tap(source, restart=restart), "abandon")
    assert (status.status, status.obstacle.action, len(status.runs)) == ("failed", 1, 1)
    with refused("ambiguous", "ambiguous_receipt"):
        phone.resume(status.script_id)
    assert (phone.resume(status.script_id, state=1).status, phone.taps) == ("completed", [1, 2, 3])


def test_resuming_needs_the_policy_and_a_checkpoint_of_the_scripts_own(phone):
    for status, reason in [
        (phone.lost_at("checkpoint", 1, restart="never"), "restart_policy"),
        (phone.lost_at("start", 0), "no_checkpoint"),
    ]:
        assert (status.error.code, status.resumable) == ("runtime_lost", False)
        for state in (None, 1):
            with refused("not_resumable", reason):
                phone.resume(status.script_id, state=state)


def test_only_a_crash_or_a_lost_runtime_is_resumable(phone):
    saving = 'if ctx.state: return "again"\nctx.checkpoint("saved", 1)\n'
    cancelled = phone.run(body(saving + 'ctx.call("pay", cents=1)')).script_id
    phone.scripts.cancel(cancelled, key=key())
    phone.rig.do_chores(phone.node())
    for reason, script_id in {
        "cancelled": cancelled,
        "completed": phone.run(body(saving)).script_id,
        "failed": phone.run(body(saving + "raise ValueError")).script_id,
        "queued": phone.start(),
    }.items():
        with refused("not_resumable", reason):
            phone.resume(script_id)
    crashed = phone.run(body(saving + "import os; os._exit(3)"))
    assert (crashed.error.code, crashed.resumable) == ("child_crashed", True)
    phone.resume(crashed.script_id)
    assert phone.scripts.result(crashed.script_id) == "again"


@on_each_database
def test_an_action_past_the_checkpoint_is_ambiguous_until_the_state_is_replaced(phone):
    status = phone.lost_at("receipt", 2)
    with refused("ambiguous", "checkpoint_precedes_action") as caught:
        phone.resume(status.script_id)
    assert caught.value.failure == status.obstacle
    assert (caught.value.action, "action 2 (tap)" in caught.value.message) == (2, True)
    assert phone.resume(status.script_id, state=2, by="ann").status == "completed"
    assert phone.taps == [1, 2, 3]
    assert [r.by for r in phone.records(status.script_id) if r.kind == "replacement"] == ["ann"]


def test_an_action_that_is_known_not_to_have_happened_stands_in_nobodys_way(phone):
    phone.tap.reconciler(lambda: NotDone())
    script_id = phone.start()
    phone.crash(script_id, lambda status: status.action == 2)
    lost = phone.execute(script_id, after=QUIET)
    assert (lost.error.code, lost.resumable, phone.taps) == ("runtime_lost", True, [1])
    assert (phone.resume(script_id).action, phone.taps) == (4, [1, 2, 3])


def test_a_supplied_program_must_be_the_frozen_one(phone):
    script_id = phone.lost_at("checkpoint", 1).script_id
    changes = {"target": "phone-2", "permissions": ["tap"], "inputs": 1}
    for code in ("script_target_mismatch", "script_permissions_mismatch", "script_hash_mismatch"):
        with refused(code):
            phone.resume(script_id, script=phone.script(**changes))
        del changes[next(iter(changes))]
    phone.rig.write(PROGRAMS.delete())
    with refused("script_source_required"):
        phone.resume(script_id)
    assert phone.resume(script_id, script=phone.script()).status == "completed"


def test_a_script_that_ignores_its_state_repeats_nothing_when_resumed(phone):
    source = body('for x in (1, 2, 3):\n    ctx.call("tap", x=x)\n    ctx.checkpoint("tapped", x)')
    script_id = phone.lost_at("checkpoint", 2, source).script_id
    with refused("not_resumable", "state_unread"):
        phone.resume(script_id, state=2)
    assert (phone.resume(script_id).status, phone.taps) == ("completed", [1, 2, 3])


@pytest.mark.parametrize("second", ['"two"', '"two", 1'], ids=["no state", "the same state"])
def test_a_checkpoint_whose_state_does_not_tell_the_script_its_place_repeats_nothing(phone, second):
    source = body(f"""
        if ctx.state is None:
            ctx.call("tap", x=1)
            ctx.checkpoint("one", 1)
        ctx.call("tap", x=2)
        ctx.checkpoint({second})
        ctx.call("tap", x=3)
    """)
    script_id = phone.lost_at("checkpoint", 2, source).script_id
    assert (phone.resume(script_id).status, phone.taps) == ("completed", [1, 2, 3])


def test_a_later_run_repeats_an_abandoned_action_only_after_replacement_state(phone):
    source = body("""
        tries = ctx.state or 0
        try:
            ctx.call("tap", x=1)
        except ctx.ActionError as error:
            ctx.checkpoint(error.code, tries + 1)
            __import__("os")._exit(1)
    """)
    phone.on_tap = lambda x: 1 / 0
    script_id = phone.resolve(phone.run(source), "abandon").script_id
    phone.on_tap = lambda x: None
    status = phone.resume(script_id)
    assert (phone.taps, status.checkpoint.name) == ([1], "repeats_abandoned_call")
    assert (phone.resume(script_id, state=0).status, phone.taps) == ("completed", [1, 1])


@on_each_database
def test_replay_resumes_by_itself_and_answers_from_the_receipts(phone):
    source = body("""
        if ctx.state is None:
            ctx.checkpoint("one", [ctx.call("tap", x=1)])
        return [*ctx.state, ctx.call("tap", x=2), len(ctx.call("screen", size=70_000))]
    """)
    status = phone.lost_at("receipt", 3, source, restart="replay")
    assert (status.status, len(status.runs)) == ("queued", 2)
    assert phone.rig.client.get(status.runs[0]).error.code == "runtime_lost"
    assert (phone.execute(status.script_id).action, phone.taps) == (3, [1, 2])
    assert phone.scripts.result(status.script_id) == [{"tapped": 1}, {"tapped": 2}, 70_000]


def test_replay_goes_on_once_a_reconciler_has_found_the_action_done(phone):
    phone.tap.reconciler(lambda x: Done({"tapped": x}))
    status = phone.execute(phone.lost_in_tap(restart="replay").script_id)
    assert (status.status, phone.taps) == ("completed", [1, 2, 3])


@pytest.mark.parametrize(
    "instead", ['ctx.call("tap", x=2.0)', 'ctx.call("screen", x=2)', "ctx.call = lambda *_, x: x"]
)
def test_a_different_request_in_a_replay_is_ambiguous(phone, tmp_path, instead):
    mood = tmp_path / "mood"
    mood.write_text('ctx.call("tap", x=2)')
    script_id = phone.lost_at("receipt", 2, FICKLE, inputs=str(mood), restart="replay").script_id
    mood.write_text(instead)
    status = phone.execute(script_id)
    assert (status.status, status.error.action, phone.taps) == ("failed", 2, [1, 2])
    with refused("ambiguous", "replay_diverged"):
        phone.resume(script_id)
    assert (phone.resume(script_id, state=2).status, phone.taps) == ("completed", [1, 2, 3])


def test_replay_gives_up_on_a_script_that_gets_no_further(phone):
    status = phone.run(body('ctx.call("tap", x=1)\nimport os; os._exit(1)'), restart="replay")
    while status.status == "queued":
        status = phone.execute(status.script_id)
    assert (status.error.code, status.resumable) == ("child_crashed", True)
    assert (len(status.runs), phone.taps) == (IDLE_RESTARTS + 1, [1])


def test_a_cancelled_script_is_not_replayed(phone):
    script_id = phone.start(restart="replay")
    phone.crash(script_id, lambda status: status.checkpoint)
    phone.scripts.cancel(script_id, key=key())
    status = phone.execute(script_id, after=LEASE)
    assert (status.status, len(status.runs), phone.taps) == ("cancelled", 1, [1])
