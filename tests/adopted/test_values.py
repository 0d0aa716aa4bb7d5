"""Arguments as a policy sees them, and what tools assign to dependencies."""

from dataclasses import dataclass
from decimal import Decimal

import pytest
from pydantic import BaseModel

from onceward import Policy, ToolError
from tests.adopted.steps import approved, calling


def test_a_predicate_sees_the_arguments_as_the_tool_will(kit, provider, serve):
    paid = []

    def pay(dry_run: bool) -> str:
        paid.append(dry_run)
        return "paid"

    harness = serve(kit.agent(pay), tools={"pay": Policy(approval=lambda dry_run: not dry_run)})
    provider.script(calling("pay", dry_run="false"), "Done.")
    run = harness.run("support", "go")
    assert (len(run.waits), paid) == (1, [])


class Order(BaseModel):
    cents: int


def test_a_reconciler_is_given_the_tools_own_types(kit, provider, serve):
    from onceward import Done

    seen = []

    def pay(order: Order) -> str:
        return "paid"

    def find(order: Order):
        seen.append(type(order))
        return Done("found")

    harness = serve(kit.agent(pay), tools={"pay": Policy(reconciler=find)})
    provider.script(calling("pay", order={"cents": 5}), "Done.")
    harness.crash_at("after dispatch pay")
    harness.run("support", "go")
    assert seen == [Order]


class Plain:
    def __init__(self):
        self.order = None


@pytest.mark.parametrize("value", [Order(cents=5), Decimal("1.5")], ids=["model", "decimal"])
def test_a_carried_assignment_keeps_its_type(provider, serve, value):
    from tests.adopted.kits import KITS

    seen = []

    def load(deps) -> str:
        deps.order = value
        return "ok"

    def pay(deps) -> str:
        seen.append(deps.order)
        return "paid"

    harness = serve(KITS["pydantic-ai"].agent(load, pay, gated=[pay]), deps=lambda ctx: Plain())
    provider.script(calling("load"), calling("pay"), "Done.")
    approved(harness, harness.run("support", "go"))
    assert seen == [value]


@dataclass
class Tries:
    failed: int = 0


def test_an_assignment_before_a_known_failure_is_carried(kit, provider, serve):
    seen = []

    def pin(deps) -> str:
        deps.failed += 1
        raise ToolError("Wrong PIN.")

    def pay(deps) -> str:
        seen.append(deps.failed)
        return "paid"

    harness = serve(kit.agent(pin, pay, gated=[pay]), deps=lambda ctx: Tries())
    provider.script(calling("pin"), calling("pay"), "Done.")
    approved(harness, harness.run("support", "go"))
    assert seen == [1]
