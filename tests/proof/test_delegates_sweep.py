"""Every crash point of a parent and its child, and of a ticket."""

import pytest

from onceward import Agent
from onceward.core.tickets.commands import Create, Ready, Start
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import helper, lead_of
from tests.proof.sweep import sweep
from tests.tickets.desk import SUBMIT, WAIT, contract, respond, starting

pytestmark = pytest.mark.timeout(600)


@pytest.mark.first_on("sqlite")
def test_no_crash_makes_a_second_child_or_loses_its_answer(database_url):
    def scenario(harness):
        run = harness.run("lead", "go")
        (child,) = harness.client.delegates.list(run.id)
        assert (run.text, child.verdict.outcome) == ("the answer", "committed")

    report = sweep(lead_of(helper()), scenario, database_url)
    assert any("reply after commit built-in helper" in fault for fault in report.faults)


@pytest.mark.long
def test_a_stop_at_any_point_leaves_no_child_without_a_verdict(database_url):
    families = []

    def scenario(harness):
        run = harness.run("lead", "go")
        children = harness.client.delegates.list(run.id)
        # Kept for later: after a Stop, the sweep ignores what a scenario raises.
        families.append((run.status, tuple(it.verdict and it.verdict.outcome for it in children)))

    sweep(lead_of(helper()), scenario, database_url, stop=True)
    assert set(families) == {
        ("completed", ("committed",)),
        ("cancelled", ()),
        ("cancelled", ("cancelled",)),
        ("cancelled", ("committed",)),
    }


@pytest.mark.long
def test_no_crash_repeats_a_users_ticket_or_loses_its_submission(database_url):
    ask = Call("ask_question", question="Well?", plan={"steps": [{"title": "Edit"}]})
    coder = Agent("coder", model=ScriptedModel([[ask, SUBMIT]]))

    def scenario(harness):
        tickets = harness.client.tickets
        batch = [Create("w", contract()), Ready("w"), Start("w", agent="coder")]
        ticket_id = tickets.apply(batch, session="s", key="a").ids["w"]
        harness.settle()
        tickets.answer(ticket_id, tickets.get(ticket_id).question.id, "Yes.", key="b")
        harness.settle()
        tickets.accept(ticket_id, submission=tickets.get(ticket_id).submission.id, key="c")
        actions = " ".join(change.action for change in tickets.history(ticket_id))
        assert actions == "create ready start admit run ask answer submit end accept"
        assert len(harness.client.runs()) == 1

    report = sweep(coder, scenario, database_url)
    assert any("reply after commit admit assignment" in fault for fault in report.faults)


@pytest.mark.long
def test_no_crash_makes_a_supervisor_start_work_twice_or_miss_it(database_url):
    coder = Agent("coder", model=ScriptedModel([SUBMIT]))
    model = ScriptedModel([[starting(), WAIT], respond, "done"])

    def scenario(harness):
        assert harness.run("boss", "go", session="s").text == "done"
        assert [ticket.status for ticket in harness.client.tickets.list("s")] == ["accepted"]
        assert len(harness.client.runs()) == 2

    sweep(Agent("boss", model=model, supervises=[coder]), scenario, database_url)
