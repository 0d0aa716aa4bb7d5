"""The reconciling table, line by line."""

import threading

import pytest

from onceward import Agent, Conflict, Context, Done, NotDone, ToolError, tool
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key
from tests.support.waiting import until

LEASE = 11
QUIET = 200


class Shop:
    """A tool that charges, with the books that show how often it did."""

    def __init__(self, recovery="reconcile", *, says=..., raises=(), replies=None, **options):
        self.charges, self.look_ups, self.says = [], 0, says
        errors = list(raises)

        @tool(recovery=recovery)
        def charge(ctx: Context, cents: int) -> str:
            self.charges.append(ctx.effect_key)
            if errors:
                raise errors.pop(0)
            return "charged"

        def look_up():
            self.look_ups += 1
            if isinstance(self.says, Exception):
                raise self.says
            return self.says

        if says is not ...:
            charge.reconciler(look_up)
        model = ScriptedModel(replies or [Call("charge", cents=5), "done"])
        self.agent = Agent("shop", model=model, tools=[charge], **options)


def interrupted(rig, shop, *, stop=False, when="after dispatch charge"):
    run_id = rig.crash(shop.agent, when)
    if stop:
        rig.stop(run_id)
    return rig.resume(shop.agent, run_id, after=LEASE)


def only_result(rig, run):
    (result,) = rig.data(run.id, "tool/result")
    return result


def test_a_read_only_tool_runs_again(rig):
    shop = Shop("read_only")
    run = interrupted(rig, shop)
    assert (run.status, run.text, len(shop.charges)) == ("completed", "done", 2)


def test_a_stopped_read_only_tool_is_interrupted(rig):
    shop = Shop("read_only")
    run = interrupted(rig, shop, stop=True)
    assert (run.status, len(shop.charges)) == ("cancelled", 1)
    assert only_result(rig, run).status == "interrupted"


def test_an_idempotent_tool_is_sent_again_under_the_same_key(rig):
    shop = Shop("idempotent")
    assert interrupted(rig, shop).status == "completed"
    assert len(shop.charges) == 2
    assert len(set(shop.charges)) == 1


def test_a_stopped_idempotent_tool_is_held_instead_of_sent_again(rig):
    shop = Shop("idempotent")
    run = interrupted(rig, shop, stop=True)
    assert (run.status, len(shop.charges)) == ("reconciling", 1)


def test_an_idempotent_tool_that_keeps_raising_is_held_after_five_attempts(rig):
    shop = Shop("idempotent", raises=[ConnectionError()] * 9)
    run = rig.run(shop.agent)
    while run.status == "waiting":
        run = rig.resume(shop.agent, run.id, after=60)
    assert (run.status, len(shop.charges)) == ("reconciling", 5)
    assert run.held[0].id == "1.0@5"


def test_a_tool_error_after_an_unknown_attempt_leaves_the_effect_unknown(rig):
    shop = Shop("idempotent", raises=[ConnectionError(), *[ToolError("409")] * 4])
    run = rig.run(shop.agent)
    while run.status == "waiting":
        run = rig.resume(shop.agent, run.id, after=60)
    assert run.status == "reconciling"
    assert rig.data(run.id, "tool/result") == []


@pytest.mark.parametrize(("stop", "status"), [(False, "completed"), (True, "cancelled")])
def test_a_reconciler_that_says_done_gives_the_result(rig, stop, status):
    shop = Shop(says=Done("found"))
    run = interrupted(rig, shop, stop=stop)
    result = only_result(rig, run)
    assert (run.status, len(shop.charges)) == (status, 1)
    assert (result.content, result.source) == ("found", "reconciler")


@pytest.mark.parametrize(
    ("stop", "status", "charges"), [(False, "completed", 1), (True, "cancelled", 0)]
)
def test_not_done_counts_only_once_the_attempt_can_no_longer_land(rig, stop, status, charges):
    shop = Shop(says=NotDone())
    run = interrupted(rig, shop, stop=stop, when="before dispatch charge")
    assert (run.status, run.held[0].reason, run.needs_person) == ("reconciling", "too_early", False)
    assert shop.charges == []
    run = rig.resume(shop.agent, run.id, after=QUIET)
    assert (run.status, len(shop.charges)) == (status, charges)


@pytest.mark.parametrize("stop", [False, True])
@pytest.mark.parametrize(
    ("says", "reason"),
    [
        (..., "no_reconciler"),
        (None, "cannot_tell"),
        (True, "cannot_tell"),
        (OSError("down"), "cannot_tell"),
    ],
)
def test_without_an_answer_the_run_is_held(rig, stop, says, reason):
    shop = Shop(says=says)
    run = interrupted(rig, shop, stop=stop)
    (held,) = run.held
    assert (run.status, held.reason, held.tool) == ("reconciling", reason, "charge")
    assert (held.arguments, [held.effect_key]) == ({"cents": 5}, shop.charges)


def test_an_exception_is_an_unknown_outcome_and_never_reaches_the_model(rig):
    run = rig.run(Shop(raises=[ConnectionError("reset")]).agent)
    assert run.status == "reconciling"
    assert "ConnectionError: reset" in run.held[0].message
    assert run.usage.requests == 1


def test_a_look_up_changes_no_status_and_writes_no_event_until_it_finds_something(rig):
    shop = Shop(says=None)
    run = interrupted(rig, shop)
    before = rig.types(run.id)
    for _ in range(6):
        assert rig.resume(shop.agent, run.id, after=400).status == "reconciling"
    assert (rig.types(run.id), shop.look_ups) == (before, 7)
    shop.says = Done("found")
    assert rig.resume(shop.agent, run.id, after=400).status == "completed"


def test_an_operator_gives_the_result_and_the_journal_says_who(rig):
    shop = Shop()
    run = interrupted(rig, shop)
    rig.client.resolve(run.id, run.held[0].id, "done", result="paid", key="k", by="ops", reason="r")
    assert rig.client.get(run.id).status == "queued"
    assert rig.resume(shop.agent, run.id).status == "completed"
    (resolved,) = rig.data(run.id, "run/resolved")
    assert (resolved.by, resolved.reason, only_result(rig, run).content) == ("ops", "r", "paid")
    assert len(shop.charges) == 1


def test_an_operators_not_done_is_refused_until_the_attempt_is_quiet(rig):
    shop = Shop()
    run = interrupted(rig, shop, when="before dispatch charge")
    (held,) = run.held
    with pytest.raises(Conflict, match=held.quiet_at.isoformat(timespec="seconds")[:16]) as refused:
        rig.client.resolve(run.id, held.id, "not_done", key="k")
    assert refused.value.code == "not_quiet_yet"
    rig.advance(QUIET)
    rig.client.resolve(run.id, held.id, "not_done", key="k")
    assert (rig.resume(shop.agent, run.id).status, len(shop.charges)) == ("completed", 1)


def test_a_decision_about_an_earlier_attempt_is_refused(rig):
    shop = Shop(raises=[OSError(), OSError()])
    run = rig.run(shop.agent)
    rig.advance(QUIET)
    rig.client.resolve(run.id, run.held[0].id, "not_done", key=key())
    assert rig.resume(shop.agent, run.id).held[0].id != run.held[0].id
    rig.advance(QUIET)
    with pytest.raises(Conflict, match="not held"):
        rig.client.resolve(run.id, run.held[0].id, "not_done", key=key())


def test_an_abandoned_call_is_refused_for_the_rest_of_the_run_however_it_is_spelled(rig):
    replies = [Call("charge", cents=5), Call("charge", cents="5"), Call("charge", cents=6), "ok"]
    shop = Shop(raises=[OSError()], replies=replies)
    run = rig.run(shop.agent)
    rig.client.resolve(run.id, run.held[0].id, "abandon", key="k")
    assert rig.resume(shop.agent, run.id).status == "completed"
    codes = [result.code for result in rig.data(run.id, "tool/result")]
    assert (codes, len(shop.charges)) == (["outcome_unknown", "repeats_abandoned_call", None], 2)


def test_hold_for_abandons_a_hold_by_itself(rig):
    shop = Shop(raises=[OSError()], hold_for=60)
    run = rig.run(shop.agent)
    assert rig.resume(shop.agent, run.id, after=30).status == "reconciling"
    assert rig.resume(shop.agent, run.id, after=31).status == "completed"
    assert only_result(rig, run).status == "abandoned"


def test_the_policy_is_the_one_that_the_call_was_admitted_under(rig):
    run_id = rig.crash(Shop("reconcile").agent, "after dispatch charge")
    redeployed = Shop("read_only")
    assert rig.resume(redeployed.agent, run_id, after=LEASE).status == "reconciling"
    assert redeployed.charges == []


@pytest.mark.parametrize(
    ("stop", "status", "requests"), [(False, "completed", 3), (True, "cancelled", 1)]
)
def test_a_lost_model_request_is_journalled_and_counted(rig, stop, status, requests):
    run = interrupted(rig, Shop(), stop=stop, when="after dispatch scripted")
    assert (run.status, run.usage.requests, run.usage.lost_requests) == (status, requests, 1)
    assert rig.types(run.id).count("model/lost") == 1


def test_a_model_with_effects_of_its_own_can_be_held(rig):
    shop = Shop(model_recovery="hold")
    run = interrupted(rig, shop, when="after dispatch scripted")
    assert (run.status, run.held[0].tool) == ("reconciling", None)
    rig.client.resolve(run.id, run.held[0].id, "done", result="It went through.", key="k")
    assert rig.resume(shop.agent, run.id).text == "It went through."


def test_a_tool_that_outlives_its_timeout_holds_the_run_and_its_late_result_frees_it(rig):
    release, calls = threading.Event(), []

    @tool(timeout=0.05)
    def slow() -> str:
        calls.append(1)
        release.wait()
        return "late"

    slow.reconciler(lambda: NotDone())
    agent = Agent("a", model=ScriptedModel([Call("slow"), "done"]), tools=[slow])
    node, run_id = rig.node(agent), rig.submit(agent)
    try:
        assert node.execute(run_id) == "reconciling"
        rig.advance(QUIET)
        assert node.execute(run_id) == "reconciling", "its thread is known to live"
    finally:
        release.set()
    until(lambda: not node.runtime.stragglers)
    assert node.execute(run_id) == "completed"
    assert (calls, rig.data(run_id, "tool/result")[0].content) == ([1], "late")
