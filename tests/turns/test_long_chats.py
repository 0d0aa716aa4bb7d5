"""The window's jumps, summaries, and what a chat costs."""

from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import pytest

from onceward import Agent, ConfigurationError, History
from onceward.core.conversation.inference import ModelBusy, ModelRefused
from onceward.core.engine import needs
from onceward.models.engine import runs
from onceward.models.tables.engine import RUNS
from onceward.service.cleanup.retention import Collector
from onceward.testing import Call
from tests.turns.chats import Chat, Session, failing, reply, run_family, sent
from tests.turns.parts import KIB, LEASE, Act, Recorded, agent_of, stored

SUMMARISED = History(turns=6, summary=True)
PRICED = {"input_tokens": 100, "output_tokens": 10, "cached_tokens": 80, "reasoning_tokens": 4}


def priced(*parts, cost="0.000123"):
    return reply(*parts, cost=cost and Decimal(cost), **PRICED)


def summaries(model):
    return [request for request in model.requests if request.step == 0]


@pytest.mark.parametrize("history", [History(turns=12), History(tokens=6000)], ids=repr)
def test_the_window_moves_in_jumps_and_stays_within_its_bounds(rig, history):
    model = Chat()
    for first in range(0, 36, 6):  # The next worker knows where the window stands.
        chat = Session(rig, model, history=history, tools=[Act().tool])
        chat.talk(
            *(f"{'say' if n % 4 else 'act'} {n} " + "x" * 600 for n in range(first, first + 6))
        )
    prompts = [list(request.messages) for request in model.requests]
    jumps = sum(later[: len(earlier)] != earlier for earlier, later in pairwise(prompts))
    shown = [sent(request).count("x" * 600) - 1 for request in model.requests]
    assert (1 <= jumps <= 5, max(shown) <= history.turns, min(shown[20:]) >= 6) == (True,) * 3
    assert max(len(sent(request)) for request in model.requests) < 6000 * 3


def test_one_agents_short_window_does_not_shorten_anothers(any_rig):
    chat = Session(any_rig, Chat())
    chat.talk("My name is Ada.")
    for _ in range(3):
        any_rig.run(Agent("b", model=Chat(), history=History(turns=1)), session="s")
    chat.talk("And my name?")
    assert "Ada" in chat.last


def test_wider_bounds_bring_earlier_turns_back(any_rig):
    Session(any_rig, Chat(), history=History(turns=1)).talk("My name is Ada.", *"abc")
    (chat := Session(any_rig, Chat())).talk("And my name?")
    assert "Ada" in chat.last


def test_a_summary_replaces_old_turns_and_is_admitted_counted_and_stored_once(rig):
    model = Chat(summary=priced("The user is ADA."))
    chat = Session(rig, model, history=SUMMARISED, tools=[Act().tool])
    run = chat.talk("My name is Ada.", "act 7", *"cdefgh")
    chat.talk("i", "j")
    (request,) = summaries(model)
    assert ("My name is Ada." in sent(request), request.tools) == (True, ())
    assert ("Ada" in chat.last, "The user is ADA." in chat.last) == (False, True)
    assert 'act({\\"n\\": 7}) done' in chat.last
    assert [it.effect for it in rig.data(run.id, "model/request")] == ["0", "1"]
    assert (run.usage.requests, run.usage.input_tokens, run.text) == (2, 100, "ok")
    assert stored(rig).count("The user is ADA.") == 1
    assert "ADA" not in repr(rig.client.transcript("s"))
    assert "".join(item.text for item in rig.client.stream(run.id)) == "ok"
    assert rig.backend.read(lambda tx: runs.find(tx, run.id)).config.needs == (needs.SUMMARY,)
    rig.client.erase_session("s")
    assert "ADA" not in stored(rig)


def test_each_summary_builds_on_the_last_and_effects_outlast_them_all(any_rig):
    model = Chat(summary=lambda _: f"Summary {len(summaries(model))}.")
    chat = Session(any_rig, model, history=SUMMARISED, tools=[Act().tool])
    chat.talk("act 7", *(f"<{n}>" for n in range(2, 15)))
    _, second, third = map(sent, summaries(model))
    assert ("Summary 1." in second, "<3>" in second, "<4>" in second) == (True, False, True)
    assert ("Summary 2." in third, "Summary 3." in chat.last) == (True, True)
    assert 'act({\\"n\\": 7}) done' in chat.last


@pytest.mark.parametrize(
    "setback",
    [
        failing(ModelBusy("529")),
        failing(ModelBusy("502", may_have_run=True)),
        failing(ModelRefused("400")),
        failing(OSError()),
        reply(),
        reply("The user", finish="length"),
    ],
)
def test_a_summary_that_fails_leaves_a_plain_window_and_the_next_makes_up_for_it(any_rig, setback):
    model = Chat(summary=lambda request: setback(request) if len(summaries(model)) == 1 else "Sum.")
    options = {"history": SUMMARISED, "tools": [Act().tool], "model_recovery": "hold"}
    chat = Session(any_rig, model, **options)
    run = chat.talk("act 7 for Ada", *"bcdefgh")
    (failed,) = any_rig.data(run.id, "history/summary")
    assert (failed.text, bool(failed.problem), "act(" in chat.last) == (None, True, True)
    chat.talk(*"ijk")
    assert ("Ada" in sent(summaries(model)[1]), "Sum." in chat.last) == (True, True)


def test_a_summary_whose_worker_dies_is_not_asked_for_again(any_rig):
    chat = Session(any_rig, Chat(), history=SUMMARISED)
    chat.talk(*"abcdefg")
    run_id = any_rig.crash(chat.agent, "after dispatch", session="s")
    run = any_rig.resume(chat.agent, run_id, after=LEASE)
    assert (run.text, run.usage.lost_requests, len(summaries(chat.model))) == ("ok", 1, 1)


def test_a_summary_does_not_outlive_the_turns_that_retention_removes(any_rig):
    rig = any_rig
    chat = Session(
        rig, Chat(summary=lambda r: sent(r)[-900:]), history=SUMMARISED, tools=[Act().tool]
    )
    chat.talk("act 4711 for Ada")
    rig.advance(7200)
    chat.talk(*"bcdefgh")
    assert ("Ada" in chat.last, "4711" in chat.last) == (True, True)
    assert Collector(rig.backend, timedelta(hours=1)).collect().removed.runs == 1
    chat.talk("i")
    assert ("Ada" in chat.last, "4711" in chat.last, "A summary" in chat.last) == (
        False,
        False,
        True,
    )


def test_a_long_summary_cannot_take_the_window_over(any_rig):
    history = History(tokens=3000, summary=True)
    chat = Session(any_rig, Chat(summary="s" * 99 * KIB), history=history)
    chat.talk(*["x" * KIB] * 12)
    assert ("s" * KIB in chat.last, len(chat.last) < 3000 * 4) == (True, True)


@pytest.mark.parametrize("options", [{"summary": "yes"}, {"summary_model": "openai:gpt-4o"}])
def test_a_malformed_history_is_refused(options):
    with pytest.raises(ConfigurationError, match=r"History\.summary"):
        History(**options)


def details(usage):
    return usage.cached_tokens, usage.reasoning_tokens, usage.cost


def test_cost_is_summed_exactly_for_a_run_its_descendants_and_its_owner(rig):
    child = Agent("helper", model=Recorded([priced("42", cost="0.1")]))
    ask = priced(("helper", {"task": "Add up"}), cost="0.2")
    run = rig.client.get(
        run_family(rig, agent_of(ask, priced("done"), tools=[child.as_delegate()]))
    )
    rig.submit("a"), rig.run(agent_of(failing(ModelRefused("401"))))  # These used nothing.
    assert details(run.usage) == (160, 8, Decimal("0.200123"))
    assert details(run.usage.descendants) == (80, 4, Decimal("0.1"))
    assert details(rig.client.usage()) == (240, 12, Decimal("0.300123"))
    assert details(rig.client.for_owner("bob").usage()) == (None, None, None)


def test_one_reply_of_unknown_price_makes_the_cost_unknown_rather_than_too_low(rig):
    rig.run(agent_of(priced("hi")))
    run = rig.run(agent_of(priced(("act", {}), cost=None), priced("done"), tools=[Act().tool]))
    assert (details(run.usage), details(rig.client.usage())) == ((160, 8, None), (240, 12, None))


def test_cost_is_unknown_once_the_first_release_has_written_part_of_a_run(rig):
    run = rig.run(agent_of(priced(("act", {})), tools=[Act(approval=True).tool]))
    assert run.usage.cost == Decimal("0.000123")
    rig.write(RUNS.update().values(requests=2, input_tokens=250))  # All that it knows to write.
    assert details(rig.client.get(run.id).usage) == details(rig.client.usage()) == (None,) * 3


def test_a_model_that_reports_nothing_has_no_cost(any_rig):
    run = any_rig.run(agent_of(Call("act"), "done", tools=[Act().tool]))
    assert details(run.usage) == details(any_rig.client.usage()) == (None,) * 3
