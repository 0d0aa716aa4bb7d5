"""Every crash point of a turn of each framework."""

from collections import Counter

import pytest

from onceward import Context, Done, NotDone, Policy, adopt, current_context
from tests.adopted.scripted import MAKERS
from tests.proof.sweep import sweep

pytestmark = pytest.mark.timeout(600)


@pytest.mark.parametrize("stop", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize("framework", MAKERS)
def test_no_crash_repeats_an_adopted_agents_call(sqlite_url, framework, stop):
    books = Counter()

    def act() -> str:
        books[current_context().effect_key] += 1
        return "made"

    def find(ctx: Context):
        return Done("made") if books[ctx.effect_key] else NotDone()

    steps = [["charge", "mail"], ["charge"]] if stop else [["charge"]]
    agent = MAKERS[framework]("shop", {"charge": act, "mail": act}, steps)
    adopted = adopt(agent, tools={"charge": Policy(reconciler=find)})
    report = sweep(adopted, "go", sqlite_url, holds=stop, stop=stop)
    assert any("dispatch charge" in fault for fault in report.faults)
    assert set(books.values()) == {1}
