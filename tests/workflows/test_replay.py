"""Crashes, changed code and concurrent branches."""

import asyncio
import itertools
import threading
from contextlib import suppress

import pytest

from onceward import Conflict, Fleet, tool, workflow
from onceward.tasks.engine import warm
from onceward.testing import crash_test, replay_test
from tests.support.cluster import key
from tests.support.waiting import until
from tests.workflows.support import Books, crashed, execute, send, start


def doing(books, *whats, version=1, tools=None):
    """A workflow named `job` that charges for each of these. "wait" awaits an event."""
    charge = tools or books.tool()

    @workflow(name="job", version=version)
    async def job(flow):
        for what in whats:
            await (flow.event("go") if what == "wait" else flow.call(charge, what=what))
        return version

    return job


def test_a_call_that_was_cut_off_is_reconciled_and_not_repeated(rig):
    books = Books()
    job = doing(books, "a", "a", "b")
    run = execute(rig, crashed(rig, job, "after dispatch charge"), job, after=60)
    assert (run.status, books.entries) == ("completed", ["charge a", "charge a", "charge b"])


@pytest.mark.parametrize(
    ("edited", "instead"),
    [
        (("x", "wait", "b"), 'asked for charge(what="x") instead'),
        (("x", "a", "wait", "b"), 'asked for charge(what="x") instead'),
        (("wait", "a", "b"), 'asked for flow:event(name="go") instead'),
        ((), "returned instead"),
    ],
)
def test_changed_code_makes_no_effect_and_the_run_goes_on_once_it_is_mended(
    any_rig, edited, instead
):
    rig, books = any_rig, Books()
    job = doing(books, "a", "wait", "b")
    run_id = start(rig, job)
    execute(rig, run_id, job)
    send(rig.client, run_id, "go")
    execute(rig, run_id, doing(books, *edited))
    (held,) = rig.client.wait(run_id, timeout=5).held
    assert (held.reason, held.tool, books.entries) == ("diverged", "charge", ["charge a"])
    for part in ('The journal has charge(what="a")', instead, "Deploy code that"):
        assert part in held.message
    with pytest.raises(Conflict, match="No decision ends this hold"):
        rig.client.resolve(run_id, held.id, "done", key=key())
    execute(rig, run_id, doing(books, *edited), after=60)
    assert rig.types(run_id).count("run/diverged") == 1
    assert execute(rig, run_id, job, after=60).status == "completed"
    assert books.entries == ["charge a", "charge b"]


def test_an_unknown_call_is_not_sent_again_by_code_that_has_not_reached_it(any_rig):
    books = Books()
    charge = books.tool(recovery="idempotent")
    job = doing(books, "a", tools=charge)
    run_id = crashed(any_rig, job, "after dispatch charge")
    run = execute(any_rig, run_id, doing(books, "b", tools=charge), after=60)
    assert (run.held[0].reason, books.entries) == ("diverged", ["charge a"])


def test_stopping_a_diverged_run_hides_no_unknown_effect(any_rig):
    rig, books = any_rig, Books()
    job = doing(books, "a")
    run_id = crashed(rig, job, "after dispatch charge")
    execute(rig, run_id, doing(books), after=60)
    rig.stop(run_id)
    (held,) = execute(rig, run_id, doing(books), after=60).held
    assert (held.reason, held.tool) == ("cannot_tell", "charge")
    assert execute(rig, run_id, job, after=60).status == "cancelled"
    assert rig.data(run_id, "tool/result")[0].source == "reconciler"


def test_a_run_keeps_its_version_and_a_new_one_takes_the_highest(any_rig):
    rig, books = any_rig, Books()
    old, new = doing(books, "a", "wait"), doing(books, "b", version=2)
    run_id = start(rig, old)
    execute(rig, run_id, old)
    send(rig.client, run_id, "go")
    assert "version 1 of workflow 'job'" in execute(rig, run_id, new).waits[0].summary
    assert execute(rig, run_id, new, old).output == 1
    assert execute(rig, start(rig, old), new, old).output == 2


def test_a_result_that_no_longer_fits_its_type_holds_the_run(any_rig):
    def version(returns):
        def count():
            return [1]

        count.__annotations__["return"] = returns

        @workflow(name="job")
        def job(flow):
            with suppress(BaseException):
                flow.step(count)
            flow.sleep(5)

        return job

    run_id = start(any_rig, "job")
    execute(any_rig, run_id, version(list[int]))
    (held,) = execute(any_rig, run_id, version(int), after=60).held
    assert "no longer fits its type" in held.message
    assert execute(any_rig, run_id, version(list[int]), after=60).status == "completed"


def test_branches_interleave_at_a_replay_as_they_first_did(any_rig):
    orders, second_is_done = [], threading.Event()

    @tool(recovery="read_only")
    def first():
        assert second_is_done.wait(30)

    @workflow
    async def racing(flow):
        order = []

        async def slow():
            await flow.call(first)
            order.append("slow")

        async def quick():
            await flow.step(len, "")
            order.append("quick")
            await flow.step(second_is_done.set)

        await asyncio.gather(slow(), quick())
        orders.append(order)
        await flow.sleep(5)

    run_id = start(any_rig, racing)
    execute(any_rig, run_id, racing)
    assert execute(any_rig, run_id, racing, after=6).status == "completed"
    assert orders == [["quick", "slow"]] * 2


def test_branches_that_an_edit_has_reordered_get_their_own_results(any_rig):
    books = Books()
    charge = books.tool()

    def version(whats):
        @workflow(name="job")
        async def job(flow):
            results = await asyncio.gather(*(flow.call(charge, what=it) for it in whats))
            await flow.sleep(5)
            return results

        return job

    run_id = start(any_rig, "job")
    execute(any_rig, run_id, version("abc"))
    assert execute(any_rig, run_id, version("cab"), after=6).output == ["did c", "did a", "did b"]
    assert len(books.entries) == 3


def test_hundreds_of_calls_at_once_each_happen_once(play):
    books = Books()
    charge = books.tool()

    @workflow
    async def bulk(flow):
        return await asyncio.gather(*(flow.call(charge, what=str(n)) for n in range(600)))

    assert play(bulk).output == [f"did {n}" for n in range(600)]
    assert len(books.entries) == 600


def test_a_wait_ends_while_another_branchs_call_is_under_way(any_rig):
    heard = threading.Event()

    @workflow
    async def both(flow):
        async def listen():
            await flow.event("go")
            await flow.step(heard.set)

        return (await asyncio.gather(flow.step(heard.wait, 30), listen()))[0]

    run_id = start(any_rig, both)
    running = any_rig.in_background(execute, any_rig, run_id, both)
    until(lambda: any_rig.client.get(run_id).waits)
    send(any_rig.client, run_id, "go")
    assert running.result().output is True


@pytest.mark.parametrize("is_async", [False, True])
def test_a_call_made_while_the_code_unwinds_is_refused(any_rig, is_async):
    rig, books, unwound = any_rig, Books(), []
    undo = books.tool("undo")

    def sync(flow):
        try:
            flow.sleep(86400)
        finally:
            with suppress(BaseException):
                flow.call(undo)
            unwound.append(1)

    async def async_(flow):
        try:
            await flow.sleep(86400)
        except BaseException:
            with suppress(BaseException):
                await flow.call(undo)
            unwound.append(1)

    job = workflow(name="job")(async_ if is_async else sync)
    run_id = start(rig, job)
    assert execute(rig, run_id, job).status == "waiting"
    until(lambda: unwound)
    rig.stop(run_id)
    rig.do_chores(rig.node())
    assert (rig.client.get(run_id).status, books.entries) == ("cancelled", [])


def test_a_cancelled_call_that_has_begun_is_seen_through_before_the_code_goes_on(play):
    log, begun = [], threading.Event()

    @tool
    async def pay():
        begun.set()
        await asyncio.sleep(0.3)
        log.append("paid")

    @workflow
    async def impatient(flow):
        paying = asyncio.ensure_future(flow.call(pay))
        await flow.step(begun.wait, 30)
        paying.cancel()
        with suppress(asyncio.CancelledError):
            await paying
        await flow.step(log.append, "went on")

    assert play(impatient).status == "completed"
    assert log == ["paid", "went on"]


def test_an_asyncio_timeout_around_a_call_cannot_make_the_code_repeat_it(play):
    paid = []

    @tool
    async def pay():
        await asyncio.sleep(0.3)
        paid.append(1)

    @workflow
    async def retrying(flow):
        for _ in range(3):
            with suppress(TimeoutError):
                return await asyncio.wait_for(flow.call(pay), 0.1)
        return None

    assert (play(retrying).status, paid) == ("completed", [1])


def test_an_asyncio_timeout_around_a_long_wait_is_held_with_the_remedy(play):
    @workflow
    async def timing(flow):
        async with asyncio.timeout(86400):
            await flow.event("go")

    assert "Use flow.sleep, the timeout of flow.event" in play(timing).held[0].message


def test_short_asyncio_sleeps_and_threads_in_the_body_are_waited_for(play):
    @workflow
    async def dawdling(flow):
        await asyncio.sleep(0.05)
        await flow.sleep(5)
        await asyncio.to_thread(threading.Event().wait, 0.05)
        await flow.sleep(5)
        return "done"

    assert play(dawdling).output == "done"


def test_the_time_and_ids_are_the_same_at_a_replay(play):
    seen = []

    @workflow
    def stamped(flow):
        seen.append((flow.now(), flow.uuid(), flow.uuid()))
        flow.sleep(5)

    play(stamped)
    assert (len(seen), len(set(seen)), len(set(seen[0]))) == (2, 1, 3)


def test_a_long_run_is_not_replayed_at_each_wait_and_survives_another_workers_turn(any_rig):
    rig, passes = any_rig, []

    @workflow
    def long(flow):
        passes.append(1)
        for n in range(warm.LEAST_EVENTS // 2):
            flow.step(abs, n)
        return [flow.event("go") for _ in range(4)]

    run_id, node = start(rig, long), rig.node(workflows=[long])
    node.execute(run_id)
    for n in range(4):
        send(rig.client, run_id, "go", n)
        (rig.node(workflows=[long]) if n == 1 else node).execute(run_id)
    assert (rig.client.get(run_id).output, len(passes)) == ([0, 1, 2, 3], 2)


def test_on_event_hears_of_a_divergence(sqlite_rig):
    rig, books, heard = sqlite_rig, Books(), []
    run_id = crashed(rig, doing(books, "a"), "after dispatch charge")
    rig.advance(60)
    node = rig.node(workflows=[doing(books, "b")], on_event=lambda event: heard.append(event.type))
    node.execute(run_id)
    rig.do_chores(node)
    assert "run/diverged" in heard


def test_stored_runs_are_checked_against_new_code_with_no_effect(any_rig):
    rig, books = any_rig, Books()
    job = doing(books, "a", "wait", "b")
    run_id, ended = start(rig, job), start(rig, job)
    send(rig.client, ended, "go")
    for each in (run_id, ended):
        execute(rig, each, job)
    start(rig, job)
    before = (len(books.entries), rig.client.events(run_id))

    def check(flows, ids=None):
        return replay_test(flows, ids, database_url=rig.settings.database_url)

    report = check(Fleet(workflows=[doing(books, "a", "wait", "c")]))
    assert (report.ok, report.checked) == (True, 1)
    assert 'charge(what="c") instead' in str(check(doing(books, "a", "wait", "c"), [ended]))
    assert 'charge(what="x") instead' in check(doing(books, "x")).problems[run_id]
    assert "version 1" in check(doing(books, "a", "wait", version=2)).problems[run_id]
    assert (len(books.entries), rig.client.events(run_id)) == before


def test_crash_test_finds_a_body_that_differs_at_each_replay():
    books, numbers = Books(), itertools.count()
    charge = books.tool()

    @workflow
    def careless(flow):
        flow.call(charge, what=str(next(numbers)))

    report = crash_test(careless, {})
    assert not report.ok
    assert "move what varies into a step" in str(report)
