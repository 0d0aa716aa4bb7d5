"""Every crash point of runs that wait at gates."""

from collections import Counter
from itertools import pairwise

import pytest

from onceward import Agent, Budget, Concurrency, Context, Done, NotDone, Rate, tool
from onceward.testing import Call, ScriptedModel
from tests.proof.sweep import sweep
from tests.tenants.parts import costing

pytestmark = pytest.mark.timeout(600)


@pytest.mark.parametrize("stop", [False, pytest.param(True, marks=pytest.mark.long)])
def test_no_crash_gets_a_call_past_a_gate_or_leaves_it_there(module_database_url, stop):
    books = Counter()

    @tool(gates=[Rate("mail", 1, per=600), Concurrency("erp", 1)])
    def mail(ctx: Context) -> None:
        books[ctx.effect_key] += 1

    @mail.reconciler
    def find(ctx: Context):
        return Done() if books[ctx.effect_key] else NotDone()

    def scenario(harness):
        run = harness.run("a", "go")
        events = harness.client.events(run.id)
        times = [it.at for it in events if it.type == "tool/admitted"]
        assert all((later - earlier).total_seconds() >= 600 for earlier, later in pairwise(times))
        assert sum(it.tokens for it in harness.client.tenants.spend()) == (
            run.usage.input_tokens or 0
        )
        assert run.ended and harness.client.tenants.queues() == []

    model = ScriptedModel([[Call(mail), Call(mail)], costing()])
    agent = Agent("a", model=model, tools=[mail], gates=[Budget("cap", usd=5, per="year")])
    report = sweep(agent, scenario, module_database_url, stop=stop)
    assert any("commit gate" in fault for fault in report.faults)
    assert set(books.values()) == {1}
