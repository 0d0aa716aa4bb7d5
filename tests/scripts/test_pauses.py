"""Targets, approvals, holds, drains and cancelling. A paused script has no thread or process."""

import asyncio
import os

import pytest

from onceward import WaitTimeout
from onceward.client.async_client import AsyncClient
from tests.scripts.phone import TAPS, body, on_each_database, refused
from tests.support.cluster import key
from tests.support.waiting import until

PAYS = body('ctx.call("tap", x=1)\nreturn ctx.call("pay", cents=5)')


@on_each_database
def test_one_script_at_a_time_changes_a_target_in_order_and_across_owners(phone):
    rig, first = phone.rig, phone.run(PAYS)
    bob = rig.client.for_owner("bob").scripts
    second = bob.start(phone.script(), key=key())
    assert phone.node().execute(second.run_id) == "waiting"
    (wait,) = bob.status(second.script_id).waits
    assert (wait.kind, wait.data) == ("target", {"target": "phone-1"})
    rig.advance(1)
    third = phone.run()
    assert [it.holds_target for it in phone.scripts.runtime().scripts] == [True, False]

    assert phone.approve(first).status == "completed"
    assert (phone.execute(third.script_id).status, phone.taps) == ("waiting", [1, "paid 5"])
    assert phone.node().execute(second.run_id) == "completed"
    assert phone.execute(third.script_id).status == "completed"


def test_a_script_that_only_reads_or_has_another_target_does_not_wait(phone):
    phone.run(PAYS)
    reader = phone.run(body('ctx.call("screen", size=1)'), permissions=["screen"])
    assert (reader.status, phone.run(target="phone-2").status) == ("completed", "completed")


@on_each_database
def test_an_ambiguous_script_keeps_its_target_even_when_cancelled(phone):
    held = phone.lost_in_tap()
    phone.scripts.cancel(held.script_id, key=key())
    assert phone.execute(held.script_id).status == "reconciling"
    waiting = phone.run()
    assert (waiting.status, phone.taps) == ("waiting", [1])
    assert phone.resolve(held, "done").status == "cancelled"
    assert phone.execute(waiting.script_id).status == "completed"


@on_each_database
def test_no_script_gets_in_between_two_runs_of_a_replay(phone):
    replaying = phone.start(restart="replay")
    phone.crash(replaying, lambda status: status.checkpoint)
    waiting = phone.run().script_id
    assert phone.execute(replaying, after=11).status == "queued"
    assert phone.execute(waiting).status == "waiting"
    assert [phone.execute(it).status for it in (replaying, waiting)] == ["completed"] * 2


@on_each_database
def test_the_target_passes_over_scripts_that_were_cancelled_in_line(phone):
    holder, gone, late, last = phone.run(PAYS), phone.run(), phone.run(), phone.run()
    phone.scripts.cancel(gone.script_id, key=key())
    phone.rig.do_chores(phone.node())
    phone.approve(holder)
    phone.scripts.cancel(late.script_id, key=key())
    ends = [phone.execute(it.script_id).status for it in (gone, late, last)]
    assert (ends, phone.taps) == (["cancelled", "cancelled", "completed"], [1, "paid 5", 1, 2, 3])


@pytest.mark.parametrize("restart", ["never", "checkpoint"])
def test_a_script_has_no_process_while_it_awaits_approval_and_then_goes_on(phone, restart):
    source = body("""
        import os
        tapped = ctx.call("tap", x=1)
        ctx.checkpoint("tapped", os.getpid())
        return [tapped, ctx.call("pay", cents=5)]
    """)
    status = phone.run(source, restart=restart)
    assert phone.scripts.wait(status.script_id, timeout=30).waits[0].kind == "approval"
    with pytest.raises(ProcessLookupError):
        os.kill(status.checkpoint.state, 0)
    assert (phone.approve(status).runs, phone.taps) == (status.runs, [1, "paid 5"])
    assert phone.scripts.result(status.script_id) == [{"tapped": 1}, "paid"]


def test_a_denied_action_raises_in_the_script(phone):
    status = phone.run(PAYS)
    phone.rig.client.deny(status.run_id, status.waits[0].id, key=key())
    assert "approval_denied" in phone.execute(status.script_id).error.message
    assert phone.taps == [1]


def test_a_script_goes_on_with_the_result_that_an_operator_gives_a_held_action(phone):
    phone.on_tap = lambda x: 1 / 0
    held = phone.run(body('return ctx.call("tap", x=1)'), restart="never")
    assert phone.resolve(held, "done", result={"seen": True}).status == "completed"
    assert (phone.scripts.result(held.script_id), phone.taps) == ({"seen": True}, [1])


@pytest.mark.parametrize(("restart", "began_after"), [("never", 0), ("checkpoint", 2)])
def test_a_draining_worker_hands_a_script_on_and_nothing_is_repeated(phone, restart, began_after):
    script_id, node = phone.start(restart=restart), phone.node()
    phone.on_tap = lambda x: x == 2 and node.drain()
    assert (phone.execute(script_id, node=node).status, phone.taps) == ("queued", [1, 2])
    assert (len(phone.execute(script_id).runs), phone.taps) == (1, [1, 2, 3])
    assert phone.scripts.result(script_id) == {"began_after": began_after}


def test_a_drain_does_not_wait_for_a_script_that_hangs(phone, monkeypatch):
    monkeypatch.setattr("onceward.tasks.scripts.driver.DRAIN_SECONDS", 0.05)
    source = body('ctx.call("tap", x=1)\nimport time; time.sleep(600)')
    script_id, node = phone.start(source, target=None), phone.node()
    phone.on_tap = lambda x: node.drain()
    assert phone.execute(script_id, node=node).status == "queued"


def test_cancelling_ends_a_script_that_is_computing(phone):
    script_id, node = phone.start(body('ctx.checkpoint("up")\nwhile True: pass')), phone.node()
    running = phone.rig.in_background(lambda: phone.execute(script_id, node=node))
    until(lambda: phone.scripts.status(script_id).checkpoint)
    receipt = phone.scripts.cancel(script_id, key="c")
    phone.rig.do_chores(node)
    assert running.result(60).status == "cancelled"
    assert phone.scripts.cancel(script_id, key="c") == receipt
    with refused("run_ended") as caught:
        phone.scripts.cancel(script_id, key=key())
    assert caught.value.evidence.name == "up"
    with refused("result_unavailable"):
        phone.scripts.result(script_id)


@on_each_database
def test_an_action_in_flight_at_a_cancel_gets_its_receipt_and_is_the_last(phone):
    script_id = phone.start()
    phone.on_tap = lambda x: phone.scripts.cancel(script_id, key="c")
    status = phone.execute(script_id)
    assert (status.status, status.evidence.kind, phone.taps) == ("cancelled", "receipt", [1])


@on_each_database
def test_cancel_all_stops_the_unfinished_scripts_and_nothing_else(phone):
    rig, done = phone.rig, phone.run()
    one, two, other = phone.run(PAYS).script_id, phone.run().script_id, phone.start(target="b")
    turn = rig.submit("support")
    assert phone.scripts.cancel_all(key="b", target="b").script_ids == (other,)
    receipt = phone.scripts.cancel_all(key="all")
    assert set(receipt.script_ids) == {one, two, other}
    later = phone.start()
    assert phone.scripts.cancel_all(key="all") == receipt
    rig.do_chores(phone.node())
    ends = [phone.execute(it).status for it in (one, two, other, done.script_id, later)]
    assert ends == ["cancelled"] * 3 + ["completed"] * 2
    assert (phone.scripts.runtime().scripts, rig.client.get(turn).stop_requested_at) == ([], None)


def test_the_async_client_does_the_same(phone):
    async def use(scripts):
        script_id = (await scripts.start(phone.script(TAPS), key=key())).script_id
        with pytest.raises(WaitTimeout, match="still queued"):
            await scripts.wait(script_id, timeout=0)
        assert len((await scripts.runtime()).scripts) == 1
        phone.rig.in_background(phone.execute, script_id)
        assert await scripts.wait(script_id, timeout=60) == await scripts.status(script_id)
        return await scripts.result(script_id)

    async def main():
        settings = phone.rig.settings
        urls = {"database_url": settings.database_url, "broker_url": settings.broker_url}
        async with AsyncClient("alice", **urls) as client:
            return await use(client.scripts)

    assert asyncio.run(main()) == {"began_after": 0}
