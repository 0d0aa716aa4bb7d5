"""What must hold from the provider's bytes to the tool and the run, through the real SDKs."""

from decimal import Decimal

import pytest
from pydantic import BaseModel

from onceward import Agent, tool
from onceward.testing import Call
from tests.support.provider import ALL_MODELS, MODELS, Refusal, Reply
from tests.support.waiting import until
from tests.turns.parts import LEASE, Act, agent_of, finish, results

DIGITS = "12345678901234567.89"
BACKGROUND = {"openai_background": True}


class Payment(BaseModel):
    amount: Decimal
    rate: float = 0.0


@pytest.mark.parametrize("protocol", ALL_MODELS)
def test_an_amount_reaches_the_tool_exactly_or_not_at_all(sqlite_rig, provider, protocol):
    paid = []

    @tool
    def pay(payment: Payment):
        paid.append(payment.amount)

    as_number, as_text = (
        Reply(calls=[("pay", f'{{"payment": {{"amount": {it}, "rate": 0.30000000000000004}}}}')])
        for it in (DIGITS, f'"{DIGITS}"')
    )
    provider.script(as_number, as_text, "Paid.")
    run = sqlite_rig.run(Agent("a", model=ALL_MODELS[protocol], tools=[pay]))
    if protocol == "google":  # Its API has made a double of the number.
        assert "as a string" in results(sqlite_rig, run.id)[0].content
    assert paid == [Decimal(DIGITS)] * (1 if protocol == "google" else 2)


@pytest.mark.parametrize("kind", [Decimal, int])
def test_a_float_that_has_lost_digits_is_refused_where_they_count(sqlite_rig, kind):
    paid = []

    @tool
    def pay(amount: kind):
        paid.append(amount)

    sqlite_rig.run(agent_of([Call(pay, amount=it) for it in (float(DIGITS), 7.0)], "", tools=[pay]))
    assert paid == [7]


def test_an_amount_in_a_typed_answer_is_exact(sqlite_rig, provider):
    provider.script(f'{{"amount": {DIGITS}, "rate": {DIGITS}}}')
    run = sqlite_rig.run(Agent("a", model=MODELS["chat"], output_type=Payment))
    assert run.output == {"amount": DIGITS, "rate": float(DIGITS)}


@pytest.mark.parametrize(
    ("output", "reasoning", "calls"), [(400, 0, [1]), (400, 350, []), (50, 20, [])]
)
def test_a_call_is_taken_for_cut_off_only_if_the_reply_ended_at_the_cap(
    sqlite_rig, provider, output, reasoning, calls
):
    """Some servers ignore the cap, and some do not count thinking against it."""
    act = Act()
    provider.script(Reply(calls=[("act", {"n": 1})], usage=(9, output), reasoning=reasoning), "Ok.")
    agent = Agent("a", model=MODELS["chat"], tools=[act.tool], model_settings={"max_tokens": 50})
    assert (sqlite_rig.run(agent).status, act.calls) == ("completed", calls)


def test_a_call_that_was_cut_off_in_a_retrieved_reply_never_runs(sqlite_rig, provider):
    act = Act()
    provider.script(Reply(calls=[("act", "")], finish="length", cut="reset"), "Done.")
    run = sqlite_rig.run(Agent("a", model=MODELS["responses"], tools=[act.tool]))
    assert (run.text, run.usage.lost_requests, act.calls) == ("Done.", 0, [])


@pytest.mark.parametrize(
    ("settings", "text"), [(BACKGROUND, "Paid for once."), ({}, "Asked again.")]
)
def test_only_a_background_reply_is_waited_for_while_the_provider_is_down(
    sqlite_rig, provider, settings, text
):
    agent = Agent("a", model=MODELS["responses"], model_settings=settings)
    provider.script(reply := Reply("Paid for once.", cut="reset"), "Asked again.")
    provider.retrieval_error = Refusal(503)
    run = sqlite_rig.run(agent)
    provider.retrieval_error = None
    reply.release()
    assert finish(sqlite_rig, agent, run.id).text == text


def test_a_retrieved_typed_answer_is_told_apart_from_the_words_around_it(sqlite_rig, provider):
    provider.script(Reply('Here it is:\n{"amount": "7"}', cut="reset"))
    run = sqlite_rig.run(Agent("a", model=MODELS["responses"], output_type=Payment))
    assert (run.output, len(provider.requests)) == ({"amount": "7", "rate": 0.0}, 1)


def test_a_dead_workers_background_reply_is_waited_for_even_under_hold(sqlite_rig, provider):
    rig, model = sqlite_rig, MODELS["responses"]
    agent = Agent("a", model=model, model_settings=BACKGROUND, model_recovery="hold")
    provider.script(reply := Reply("Paid for once.", hang=True))
    node, run_id = rig.node(agent), rig.submit(agent)
    silent = rig.in_background(node.execute, run_id)  # It never renews its lease.
    until(lambda: "model/accepted" in rig.types(run_id))
    assert rig.resume(agent, run_id, after=LEASE).status == "waiting"
    reply.release()
    silent.result(60)
    until(lambda: not node.runtime.stragglers)
    assert (finish(rig, agent, run_id).text, len(provider.requests)) == ("Paid for once.", 1)
