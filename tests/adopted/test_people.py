"""Jobs, changed approvals, questions, progress, retries and forks, in each framework."""

import pytest

from onceward import Done, InvalidCommand, Pending, Policy, ask_user, current_context
from tests.adopted.steps import calling, sent
from tests.chat.replacing import replace_last
from tests.support.cluster import key
from tests.support.provider import Refusal, Reply


def test_a_job_and_its_progress(kit, provider, serve):
    def export() -> Pending:
        current_context().progress("Queued")
        return Pending()

    harness = serve(kit.agent(export))
    provider.script(calling("export"), "Done.")
    run = harness.run("support", "go")
    harness.client.complete(run.waits[0].data["effect_key"], "5 rows", key=key())
    assert (harness.client.wait(run.id).text, "5 rows" in sent(provider)) == ("Done.", True)
    events = harness.client.events(run.id)
    assert [it.data.text for it in events if it.type == "tool/progress"] == ["Queued"]


@pytest.mark.parametrize("crashes", [False, True])
@pytest.mark.parametrize("asker", ["policy", "framework"])
def test_a_changed_call_is_made_and_told_in_this_turn_and_the_next(
    kit, provider, serve, asker, crashes
):
    paid = []

    def refund(order: str, cents: int) -> dict:
        paid.append(cents)
        return {"ok": True}

    policy = Policy(approval=asker == "policy", reconciler=lambda cents: Done(cents in paid))
    agent = kit.agent(refund, gated=[refund] * (asker == "framework"))
    harness = serve(agent, tools={"refund": policy})
    provider.script(calling("refund", order="7", cents=900), "Done.", "Yes.")
    run, client = harness.run("support", "go", session="s"), harness.client
    with pytest.raises(InvalidCommand, match=r"arguments\.cents"):
        client.approve(run.id, run.waits[0].id, arguments={"cents": "half"}, key=key())
    client.approve(run.id, run.waits[0].id, arguments={"cents": 450}, key=key())
    if crashes:
        harness.crash_at("after dispatch refund")
    assert (client.wait(run.id).text, paid, harness.crashed) == ("Done.", [450], crashes)
    assert harness.run("support", "Sure?", session="s").text == "Yes."
    for number in (-2, -1):
        assert sent(provider, number).count("A person changed") == 1
        assert "true" in sent(provider, number).partition("A person changed")[2][:200].lower()


def test_it_asks_the_user(kit, provider, serve):
    def look() -> str:
        return "ok"

    harness = serve(kit.agent(look), extra_tools=[ask_user])
    provider.script(calling("ask_user", question="Which?"), "Done.")
    run = harness.run("support", "go")
    harness.client.answer(run.id, run.waits[0].id, "The red one", key=key())
    assert (harness.client.wait(run.id).text, "The red one" in sent(provider)) == ("Done.", True)


def test_a_retry_makes_no_call_again_and_a_fork_has_the_history(kit, provider, serve):
    paid = []

    def pay() -> str:
        paid.append(1)
        return "Paid."

    harness = serve(kit.agent(pay))
    provider.script(Reply(calls=[("pay", {}), ("absent", {})]), Refusal(401), "Done.", "Yes.")
    failed, client = harness.run("support", "go", session="s"), harness.client
    assert failed.error.code == "provider_refused"
    run = client.wait(client.retry(failed.id, key=key()).run_id)
    assert (run.text, paid, run.usage.requests) == ("Done.", [1], 1)
    assert sum(it.type == "tool/result" for it in client.events(run.id)) == 2
    client.fork("s", session="t", key=key())
    assert harness.run("support", "Sure?", session="t").text == "Yes."
    assert sent(provider).count("Paid.") == 1


def test_a_regenerated_turn_keeps_its_call_and_an_edited_one_tells_of_it(kit, provider, serve):
    paid = []

    def refund() -> str:
        paid.append(1)
        return "receipt 77"

    harness = serve(kit.agent(refund))
    provider.script(calling("refund"), "Done.", "Done, I say.", "It was paid.")
    run, client = harness.run("support", "go", session="s"), harness.client
    run = client.wait(replace_last(client._scope.backend, run))
    assert (run.text, "Done." in sent(provider)) == ("Done, I say.", False)
    run = client.wait(replace_last(client._scope.backend, run, "Is it paid?"))
    assert (run.text, paid, sent(provider).count("receipt 77")) == ("It was paid.", [1], 1)
