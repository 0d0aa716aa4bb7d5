"""Gates and tools functions in plans, tickets and inner agents."""

import threading
import time

from pydantic import BaseModel

from onceward import Agent, Budget, Concurrency, Policy, adopt
from onceward.models.db import errors
from onceward.models.engine.gates import locked
from onceward.testing import ScriptedModel
from tests.adopted.scripted import MAKERS
from tests.plans.office import Office
from tests.tenants.parts import owner
from tests.tickets.desk import SUBMIT, starting, update


def test_a_plans_run_fails_when_its_tools_function_does(sqlite_rig):
    office = Office(sqlite_rig)
    run_id = office.approved().run_id
    office.build(tools=lambda ctx: ctx.metadata["tenant"])
    run = sqlite_rig.client.get(run_id)
    assert run.status == "failed", run.waits


def test_concurrency_on_an_agent_used_as_a_tool_is_refused(sqlite_rig):
    class Nothing(BaseModel):
        pass

    make = next(it for name, it in MAKERS.items() if "openai" in name)
    inner, outer = make("inner", {}, []), make("outer", {}, [["ask"]])
    outer.tools.append(inner.as_tool("ask", "Asks.", parameters=Nothing))
    run = sqlite_rig.run(adopt(outer, tools={"ask": Policy(gates=[Concurrency("research", 1)])}))
    assert "Concurrency cannot bound" in run.error.message


def test_cancelling_a_ticket_does_not_deadlock_on_a_shared_budget(rig, monkeypatch):
    """The supervisor locks the gate and then the assignee. That locks itself and then the gate."""
    asked, has_gate, child, retried, pending = *(threading.Event() for _ in range(2)), [], [], []
    worth_retrying, lock = errors.worth_retrying, locked.lock

    def noting(error):
        retried.append(type(getattr(error, "orig", error)).__name__)
        return worth_retrying(error)

    def slow_lock(tx, checks, known=()):
        found = lock(tx, checks, known)
        if pending and found and not has_gate.is_set():
            has_gate.set()
            time.sleep(0.3)
        return found

    def work(request):
        asked.set()
        has_gate.wait(10)
        return SUBMIT

    def cancel(request):
        (ticket,) = rig.client.tickets.list(session="s")
        child.append(rig.in_background(rig.node(boss, coder).execute, ticket.assignment.run_id))
        assert asked.wait(10)
        pending.append(1)
        return update({"op": "cancel", "ticket": ticket.id})

    monkeypatch.setattr(errors, "worth_retrying", noting)
    monkeypatch.setattr(locked, "lock", slow_lock)
    coder = Agent("coder", model=ScriptedModel([work]))
    boss = Agent(
        "boss",
        model=ScriptedModel([starting(), cancel, "done"]),
        supervises=[coder],
        gates=[Budget("cap", usd=5, key=owner)],
    )
    run_id = rig.submit(boss, session="s")
    outcome = rig.node(boss, coder).execute(run_id)
    assert child, rig.client.get(run_id)
    outcomes = (outcome, child[0].result(20), [it.requests for it in rig.client.tenants.spend()])
    assert retried == [], outcomes
