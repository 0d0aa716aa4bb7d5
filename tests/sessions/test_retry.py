"""A retry goes on from where its run ended, and makes no recorded effect again."""

from datetime import UTC, datetime, timedelta

import pytest

from onceward import (
    Agent,
    Attachment,
    Conflict,
    IdempotencyConflict,
    InvalidCommand,
    Limits,
    NotDone,
    NotFound,
    SessionBusy,
)
from onceward.core.conversation.inference import ModelRefused
from onceward.core.engine.outcomes import Returned
from onceward.core.engine.results import encode_result
from onceward.service import decisions, retries
from onceward.service.cleanup.retention import Collector
from onceward.testing import Call
from onceward.testing.promises import broken_promises, read_records
from tests.support.cluster import key
from tests.turns.chats import failing, reply, sent
from tests.turns.parts import KIB, QUIET, Act, acting, agent_of, at, results

LONG_AGO = datetime(2020, 1, 1, tzinfo=UTC)


def refused_once(then="done"):
    return failing(ModelRefused("bad key"), then=then)


def retried(rig, agent, run_id, **options):
    run = rig.resume(agent, rig.client.retry(run_id, key=key(), **options).run_id)
    assert broken_promises(rig.backend.read(read_records)) == []
    return run


def stopped(rig, agent, run_id):
    rig.stop(run_id)
    rig.do_chores(rig.node(agent))
    assert rig.resume(agent, run_id).status == "cancelled"
    return run_id


def refusal(call, *arguments, **options):
    with pytest.raises(Conflict) as raised:
        call(*arguments, key=key(), **options)
    return raised.value.code


def test_a_retry_keeps_the_effect_and_the_turn_is_in_the_history_once(rig):
    act = Act()
    agent = agent_of(Call("act"), refused_once(), tools=[act.tool])
    failed = rig.run(agent, "refund", session="s", metadata={"tier": 1})
    run = retried(rig, agent, failed.id, by="ann")
    assert (run.text, run.session, run.metadata, act.calls) == ("done", "s", {"tier": 1}, [0])
    assert agent.model.requests[-1].messages == agent.model.requests[-2].messages
    assert (run.usage.requests, run.usage.tool_calls) == (1, 0)
    assert rig.client.get(failed.id).status == "failed"
    assert [(it.run_id, it.by) for it in rig.data(run.id, "run/retried")] == [(failed.id, "ann")]
    assert [(it.role, it.run_id) for it in rig.client.transcript("s")] == [
        (role, run.id) for role in ("user", "assistant", "tool", "assistant")
    ]
    rig.run(agent, "thanks", session="s")
    assert sent(agent.model.requests[-2]).count("refund") == 1


def test_a_retry_has_the_agents_configuration_of_now_and_pays_for_no_copied_reply(any_rig):
    act = Act()
    old = agent_of(Call("act"), "x", tools=[act.tool], usage=(7, 3), limits=Limits(steps=1))
    failed = any_rig.run(old)
    assert failed.error.code == "step_limit"
    mended = agent_of("-", "done", instructions="New.", usage=(1, 1), limits=Limits(steps=1))
    assert retried(any_rig, mended, failed.id).text == "done"
    assert mended.model.requests[0].instructions == "New."
    assert any_rig.client.usage().input_tokens == 8


def test_a_second_retry_is_a_conflict_and_the_same_key_gives_the_receipt(rig):
    failed = rig.run(agent_of(refused_once()))
    attempts = [rig.in_background(lambda n=n: rig.client.retry(failed.id, key=n)) for n in "abcd"]
    [won] = [it.result() for it in attempts if not it.exception()]
    assert [it.exception().code for it in attempts if it.exception()] == ["already_retried"] * 3
    assert rig.client.retry(failed.id, key=won.key) == won
    with pytest.raises(IdempotencyConflict):
        rig.client.retry(failed.id, key=won.key, reason="other")


def test_what_cannot_be_retried_is_refused_by_name(any_rig):
    rig, helper = any_rig, Agent("helper", model=agent_of(refused_once()).model)
    client, lead = rig.client, agent_of(Call("helper", task="x"), tools=[helper.as_delegate()])
    assert refusal(client.retry, rig.run(agent_of("hi")).id) == "not_retriable"
    parent = rig.run(lead)
    assert refusal(client.retry, parent.id) == "not_retriable"
    child = rig.resume(lead, parent.waits[0].data["child_id"])
    assert (child.status, refusal(client.retry, child.id)) == ("failed", "not_retriable")
    failed = rig.run(agent_of(refused_once()), session="s")
    with pytest.raises(NotFound):
        client.for_owner("bob").retry(failed.id, key="k")
    rig.submit("a", session="s")
    with pytest.raises(SessionBusy):
        client.retry(failed.id, key="k")


def test_a_call_that_a_stop_kept_back_is_made_after_its_approval_is_asked_again(any_rig):
    rig, act = any_rig, Act(approval=True)
    agent = acting(act)
    first = rig.run(agent)
    rig.client.approve(first.id, first.waits[0].id, key=key())
    run = retried(rig, agent, stopped(rig, agent, first.id))
    assert (run.status, act.calls) == ("waiting", [])
    rig.client.approve(run.id, run.waits[0].id, key=key())
    assert (rig.resume(agent, run.id).text, act.calls) == ("done", [0])


def given_up_and_stopped(rig):
    """A call was dispatched, its reconciler found no trace, and a Stop ended the run."""
    act = Act(ConnectionError())
    act.tool.reconciler(lambda: NotDone())
    agent = acting(act)
    run_id = rig.run(agent).id
    rig.stop(run_id)
    rig.advance(QUIET)
    assert rig.resume(agent, run_id).status == "cancelled"
    return run_id, act.contexts[0]


def test_a_call_that_is_made_again_keeps_its_key_through_retries_and_its_epoch_rises(any_rig):
    rig = any_rig
    run_id, before = given_up_and_stopped(rig)
    act = Act(ConnectionError())
    second = stopped(rig, acting(act), rig.client.retry(run_id, key=key()).run_id)
    third = retried(rig, acting(act), second)
    assert act.contexts[0].effect_key == before.effect_key == third.held[0].effect_key
    assert act.contexts[0].epoch > before.epoch


def test_a_call_whose_result_came_after_the_run_had_ended_is_not_made_again(any_rig):
    rig, act = any_rig, Act()
    run_id, before = given_up_and_stopped(rig)
    late = Returned(encode_result("paid"))
    decisions.record_late(rig.backend, run_id, "1.0", 1, before.epoch, late)
    run = retried(rig, acting(act), run_id)
    assert (act.calls, results(rig, run.id)[0].status) == ([], "abandoned")


def test_an_abandoned_call_stays_refused(any_rig):
    rig, act = any_rig, Act(ConnectionError())
    agent = agent_of(Call("act"), refused_once(Call("act")), "done", tools=[act.tool])
    held = rig.run(agent)
    rig.client.resolve(held.id, held.held[0].id, "abandon", key=key())
    run = retried(rig, agent, rig.resume(agent, held.id).id)
    assert (act.calls, results(rig, run.id)[-1].code) == ([0], "repeats_abandoned_call")


@pytest.mark.parametrize(
    "bad",
    [
        reply("no", finish="content_filter"),
        reply(("act", {}), finish="content_filter"),
        reply(finish="length"),
        reply(),
    ],
)
def test_the_reply_that_a_run_failed_on_is_asked_for_again(any_rig, bad):
    act = Act()
    failed = any_rig.run(agent_of(bad, tools=[act.tool]))
    run = retried(any_rig, acting(act), failed.id)
    assert (run.text, act.calls, len(any_rig.client.transcript(run.session))) == ("done", [0], 4)


def test_a_stop_between_two_calls_leaves_only_the_second_to_make(any_rig):
    rig, act = any_rig, Act()
    agent = agent_of([Call("act", n=1), Call("act", n=2)], "done", tools=[act.tool])
    node, run_id = rig.node(agent), rig.submit(agent)
    at(node, "after dispatch act", lambda: rig.stop(run_id))
    assert (node.execute(run_id), act.calls) == ("cancelled", [1])
    assert (retried(rig, agent, run_id).text, act.calls) == ("done", [1, 2])


def test_a_retry_keeps_its_files_when_retention_removes_the_run_before_it(any_rig):
    rig, act = any_rig, Act("x" * 100 * KIB)
    agent = agent_of(Call("act"), refused_once(), tools=[act.tool])
    failed = rig.run(agent, attachments=[Attachment(data=b"secret", media_type="text/plain")])
    rig.advance(7200)
    run = retried(rig, agent, failed.id)
    assert Collector(rig.backend, timedelta(hours=1)).collect().removed.runs == 1
    [result] = results(rig, run.id)
    assert result.artifact_id in result.content
    assert len(rig.client.read_artifact(result.artifact_id)) == 100 * KIB
    assert "secret" in sent(agent.model.requests[-1])


def test_all_that_failed_with_a_code_since_a_time_are_retried_once(rig):
    client, down = rig.client, agent_of(failing(*[ModelRefused("bad key")] * 99))
    too_old = rig.run(down)
    rig.advance(3600)
    superseded, last, alone = (rig.run(down, session=it).id for it in ("s", "s", "t"))
    other_code = rig.run(agent_of(reply()))
    bobs = client.for_owner("bob").submit("a", "go", key="k").run_id
    rig.node(down).execute(bobs)
    since = datetime.now(UTC) - timedelta(minutes=5)

    done = client.retry_failed("provider_refused", since=since, key="outage")
    assert done.retried.keys() == {last, alone}
    assert {id: why.code for id, why in done.skipped.items()} == {superseded: "session_moved_on"}
    assert rig.resume(agent_of("hi"), done.retried[last]).text == "hi"
    assert rig.resume(down, done.retried[alone]).status == "failed"
    assert client.retry_failed("provider_refused", since=since, key="outage") == done

    everyones = retries.retry_failed(rig.backend, None, "provider_refused", since, key="again")
    assert everyones.retried.keys() == {bobs, done.retried[alone]}
    assert everyones.skipped.keys().isdisjoint({too_old.id, other_code.id})
    with pytest.raises(InvalidCommand, match="since"):
        client.retry_failed("provider_refused", since=LONG_AGO.replace(tzinfo=None), key="k")
