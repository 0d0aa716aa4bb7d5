"""An action that is asked for again in a later run keeps its `effect_key`."""

import json

import pytest
import sqlalchemy as sa

from onceward import Context, NotDone, tool
from onceward.models.tables.engine import RUNS
from tests.scripts.phone import LEASE, QUIET, body, on_each_database
from tests.support.cluster import key

ONE_TAP = body('ctx.call("tap", x=1)')
# Taps each number that the file lists.
LISTED = body('for x in open(inputs).read().split(): ctx.call("tap", x=int(x))')


@pytest.fixture
def looked_up(phone):
    """The keys that the reconciler was asked about. It finds none."""
    keys = []

    @phone.tap.reconciler
    def find(ctx: Context):
        keys.append(ctx.effect_key)
        return NotDone()

    return keys


def lose_before_dispatch(phone, script_id, action):
    phone.crash(script_id, lambda status: status.action == action)
    return phone.execute(script_id, after=QUIET)


def sent(phone):
    return [ctx.effect_key for ctx in phone.contexts]


def frozen_tools(phone, run_id):
    [(config,)] = phone.rig.rows(sa.select(RUNS.c.config).where(RUNS.c.id == run_id))
    return json.loads(config)["tools"]


@on_each_database
def test_the_key_is_kept_through_several_restarts_and_used_once(phone, looked_up):
    script_id = phone.start(body('ctx.call("tap", x=1)\n' * 2), restart="replay")
    for action in (1, 2, 3):
        lose_before_dispatch(phone, script_id, action)
    status = phone.execute(script_id)
    assert (status.status, len(status.runs), phone.taps) == ("completed", 4, [1, 1])
    again, next_one = sent(phone)
    assert (looked_up, next_one != again) == ([again] * 3, True)


@pytest.mark.parametrize("state", [None, 1])
def test_the_key_is_kept_through_a_manual_resume(phone, looked_up, state):
    script_id = phone.start()
    lose_before_dispatch(phone, script_id, 2)
    assert (phone.resume(script_id, state=state).status, phone.taps) == ("completed", [1, 2, 3])
    assert ([sent(phone)[1]], len(set(sent(phone)))) == (looked_up, 3)


def test_a_different_call_in_its_place_has_a_key_of_its_own(phone, looked_up, tmp_path):
    (taps := tmp_path / "taps").write_text("1")
    script_id = phone.start(LISTED, inputs=str(taps), restart="replay")
    lose_before_dispatch(phone, script_id, 1)
    taps.write_text("2 1")
    assert (phone.execute(script_id).status, phone.taps) == ("completed", [2, 1])
    assert [it in looked_up for it in sent(phone)] == [False, True]


@on_each_database
def test_a_hold_shows_the_key_that_was_sent(phone):
    first = phone.lost_in_tap(ONE_TAP, restart="replay")
    phone.rig.advance(QUIET)
    restarted = phone.resolve(first, "not_done")
    phone.rig.crash_at(phone.node(), restarted.run_id, "after dispatch tap")
    phone.rig.backend.database.probe = lambda point: None
    second = phone.execute(first.script_id, after=LEASE)
    assert second.run_id != first.run_id
    shown = [first.held[0].effect_key, phone.rig.client.get(second.run_id).held[0].effect_key]
    assert shown == sent(phone) == [shown[0]] * 2


def test_an_idempotent_tool_is_sent_again_under_the_kept_key(phone):
    keys = []

    @tool(recovery="idempotent")
    def put(ctx: Context) -> None:
        keys.append(ctx.effect_key)

    phone.tools.append(put)
    script_id = phone.start(body('ctx.call("put")'), permissions=["put"], restart="replay")
    for _ in range(5):  # Its attempts are spent, so it is held.
        run_id = phone.scripts.status(script_id).run_id
        phone.rig.crash_at(phone.node(), run_id, "after dispatch put")
        phone.rig.write(RUNS.update().values(takeovers=0))
        phone.rig.advance(QUIET)
    phone.rig.backend.database.probe = lambda point: None
    restarted = phone.resolve(phone.execute(script_id), "not_done")
    phone.rig.crash_at(phone.node(), restarted.run_id, "after dispatch put")
    phone.rig.backend.database.probe = lambda point: None
    phone.execute(script_id, after=LEASE)
    assert phone.execute(script_id).status == "completed"
    assert keys == [keys[0]] * 7


def test_a_run_that_may_keep_a_key_is_closed_to_the_first_release(phone, looked_up):
    """That release leaves a run alone if it lacks one of its frozen tools."""
    script_id = phone.start(ONE_TAP, permissions=["tap"], restart="replay")
    first, second = lose_before_dispatch(phone, script_id, 1).runs
    assert frozen_tools(phone, first) == ["tap"]
    assert frozen_tools(phone, second) == ["tap", "onceward:kept-keys"]

    # As if that release had queued the run: it is closed along with the action.
    phone.rig.write(RUNS.update().where(RUNS.c.id == second).values(config=None))
    phone.crash(script_id, lambda status: status.action == 2)
    assert frozen_tools(phone, second) == ["tap", "onceward:kept-keys"]


def test_another_script_never_shares_the_key(phone, looked_up):
    script_id = phone.start(ONE_TAP, restart="replay")
    lose_before_dispatch(phone, script_id, 1)
    phone.scripts.cancel(script_id, key=key())
    phone.execute(script_id)
    assert phone.run(ONE_TAP).status == "completed"
    assert sent(phone)[0] not in looked_up
