"""Approving a call with changes."""

import re
from typing import Annotated

import pytest
from pydantic import AfterValidator, Field

from onceward import Conflict, Done, InvalidCommand, tool, workflow
from onceward.testing import Call, Harness
from tests.console.visiting import visit
from tests.support.cluster import key
from tests.turns.parts import LEASE, agent_of


def not_13(cents):
    if cents == 13:
        raise ValueError("unlucky")
    return cents


class Shop:
    def __init__(self, rig=None):
        self.rig, self.paid = rig, []

        @tool(approval=lambda cents: cents > 500)
        def refund(order: str, cents: Annotated[int, Field(gt=0), AfterValidator(not_13)]) -> str:
            self.paid.append((order, cents))
            return "Refunded."

        self.tool = refund
        self.agent = agent_of(Call(refund, order="7", cents=900), "done", tools=[refund])
        self.run = rig and rig.run(self.agent)

    def approve(self, **changes):
        (wait,) = self.rig.client.get(self.run.id).waits
        self.rig.client.approve(
            self.run.id, wait.id, arguments=changes, key=key(), by="sam", reason="Half."
        )

    def resume(self, **options):
        return self.rig.resume(self.agent, self.run.id, **options)


def test_the_changed_call_is_made_and_the_model_and_the_journal_say_so(any_rig):
    shop = Shop(any_rig)
    shop.approve(cents=450)
    assert (shop.resume().text, shop.paid) == ("done", [("7", 450)])
    told = shop.agent.model.requests[-1].messages[-1].parts[0].content
    assert all(it in told for it in ("changed", "450", "Half.", "Refunded."))
    (asked,), (edit,) = (any_rig.data(shop.run.id, it) for it in ("tool/call", "tool/edited"))
    assert (asked.arguments["cents"], edit.arguments["cents"], edit.by) == (900, 450, "sam")


@pytest.mark.parametrize("changes", [{"cents": -1}, {"cents": "half"}, {"cent": 450}])
def test_invalid_changes_are_named_and_leave_the_wait_open(sqlite_rig, changes):
    shop = Shop(sqlite_rig)
    with pytest.raises(InvalidCommand, match=rf"arguments\.{next(iter(changes))}: "):
        shop.approve(**changes)
    assert (shop.resume().waits, shop.paid) == (shop.run.waits, [])


def test_changes_that_only_the_tool_can_refuse_come_back_to_the_person(sqlite_rig):
    shop = Shop(sqlite_rig)
    shop.approve(cents=13)
    assert "unlucky" in shop.resume().waits[0].summary
    shop.approve(cents=12)
    assert (shop.resume().text, shop.paid) == ("done", [("7", 12)])
    with pytest.raises(Conflict):
        sqlite_rig.client.approve(shop.run.id, shop.run.waits[0].id, key=key())


def test_a_reconciler_is_asked_about_the_changed_call(sqlite_rig):
    shop = Shop(sqlite_rig)
    shop.tool.reconciler(lambda cents: Done(f"Found {cents}."))
    shop.approve(cents=450)
    sqlite_rig.crash_at(sqlite_rig.node(shop.agent), shop.run.id, "after dispatch refund")
    shop.resume(after=LEASE)
    assert sqlite_rig.data(shop.run.id, "tool/result")[0].content == "Found 450."


def test_a_retry_of_a_run_that_was_stopped_first_never_makes_the_unchanged_call(sqlite_rig):
    rig, shop = sqlite_rig, Shop(sqlite_rig)
    shop.approve(cents=450)
    rig.stop(shop.run.id)
    rig.do_chores(rig.node(shop.agent))
    again = rig.resume(shop.agent, rig.client.retry(shop.run.id, key=key()).run_id)
    assert (again.text, shop.paid) == ("done", [("7", 450)])


def test_a_workflows_call_is_changed_and_replays():
    shop = Shop()

    @workflow
    def flow_of(flow):
        flow.call(shop.tool, "7", 900)
        flow.sleep(3600)

    with Harness(flow_of) as harness:
        run = harness.run(flow_of)
        harness.client.approve(run.id, run.waits[0].id, arguments={"cents": 450}, key=key())
        assert (harness.client.wait(run.id).status, shop.paid) == ("completed", [("7", 450)])


def test_by_the_command_line(any_rig, cli):
    shop = Shop(any_rig)
    approve = ("approve", shop.run.id, shop.run.waits[0].id, "--arguments")
    assert "arguments.cents" in cli(*approve, '{"cents": 0}').err
    assert cli(*approve, '{"cents": 450}').status == 0
    assert (shop.resume().text, shop.paid) == ("done", [("7", 450)])


def test_in_the_console(sqlite_rig):
    shop, site = Shop(sqlite_rig), visit(sqlite_rig.backend)
    page = site.get("/").text
    form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
    assert 'name="argument.cents"' in page
    form |= {"choice": "edited", "argument.order": "8"}
    refused = site.post("/decide", data={**form, "argument.cents": "4,50"})
    assert (refused.status_code, "arguments.cents" in refused.text) == (422, True)
    site.post("/decide", data={**form, "argument.cents": " 450 "})
    assert (shop.resume().text, shop.paid) == ("done", [("8", 450)])
