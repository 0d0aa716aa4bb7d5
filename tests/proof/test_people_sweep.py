"""Every crash point of a question, a changed approval and a job."""

from collections import Counter
from contextlib import suppress

import pytest

from onceward import Agent, Conflict, Context, NotDone, Pending, ask_user, tool
from onceward.testing import Call, ScriptedModel
from tests.proof.sweep import sweep

pytestmark = pytest.mark.timeout(600)


@pytest.mark.parametrize("stop", [False, pytest.param(True, marks=pytest.mark.long)])
def test_no_crash_repeats_a_job_or_undoes_a_change(module_database_url, stop):
    books = Counter()

    @tool(approval=True)
    def refund(ctx: Context, cents: int) -> Pending:
        books[ctx.effect_key, cents] += 1
        ctx.progress("Sent")
        return Pending()

    @refund.reconciler
    def find(ctx: Context, cents: int):
        return Pending() if (ctx.effect_key, cents) in books else NotDone()

    def scenario(harness):
        client, run = harness.client, harness.run("a", "go")
        while not run.ended:
            (wait,) = run.waits
            with suppress(Conflict):  # A Stop came first.
                if wait.kind == "question":
                    client.answer(run.id, wait.id, "7", key=wait.id)
                elif wait.kind == "approval":
                    client.approve(run.id, wait.id, arguments={"cents": 450}, key=wait.id)
                else:
                    client.complete(wait.data["effect_key"], "Paid.", key=wait.id)
            harness.settle()
            run = client.get(run.id)
        assert run.text == "done" or run.status == "cancelled"

    model = ScriptedModel([Call(ask_user, question="Which?"), Call(refund, cents=900), "done"])
    agent = Agent("a", model=model, tools=[ask_user, refund])
    report = sweep(agent, scenario, module_database_url, stop=stop)
    assert any("commit complete" in fault for fault in report.faults)
    assert {(cents, count) for (_, cents), count in books.items()} == {(450, 1)}
