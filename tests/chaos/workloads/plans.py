"""Plans: proposed, approved, now and then stopped, and resumed until they are complete."""

from contextlib import suppress

from onceward import Agent, Grant
from onceward.core.conversation.messages import ToolResult
from onceward.testing import Call, ScriptedModel
from tests.chaos.customers import Stopped
from tests.chaos.tools import email, refund

WEIGHT = 2

_TOOLS = [refund, email]
_GRANT = Grant(agent="plan-builder", tools=[each.name for each in _TOOLS])


def _made(messages):
    parts = (part for message in messages for part in message.parts)
    return [part.tool for part in parts if isinstance(part, ToolResult) and not part.is_error]


def _build(request):
    """Like a careful model, it makes no call that the history shows to have succeeded."""
    calls = []
    for number, each in enumerate(_TOOLS, 1):
        calls += [Call(each)] * (each.name not in _made(request.messages))
        calls.append(Call("report_step", step=number, status="done"))
    return calls


_PROPOSE = Call("propose_plan", title="Make amends", steps=["Refund", "Apologise"])
AGENTS = [
    Agent("plan-maker", model=ScriptedModel([_PROPOSE]), planning=True),
    Agent("plan-builder", model=ScriptedModel([_build, "All done."]), tools=_TOOLS),
]


def play(turn):
    client, session = turn.client, f"plan-{turn.number}"
    turn.finish(client.submit("plan-maker", "go", key=turn.key, session=session).run_id)
    plan = client.plans.get("plan-maker", session=session)
    assert plan.revision == 1, plan

    approval = {"revision": 1, "key": "approve", "grant": _GRANT}
    plan = client.plans.approve(plan.proposal.id, **approval)
    assert client.plans.approve(plan.proposal.id, **approval) == plan
    run_ids = []
    while True:
        run_ids.append(plan.run_id)
        with suppress(Stopped):
            assert turn.finish(plan.run_id).status == "completed"
        plan = client.plans.get("plan-maker", session=session)
        if plan.execution.status == "completed":
            break
        resumption = {"revision": plan.revision, "key": plan.run_id, "grant": _GRANT}
        plan = client.plans.resume(plan.execution.id, **resumption)

    assert len(client.runs(session=session)) == 1 + len(run_ids)
    events = [event for run_id in run_ids for event in client.events(run_id)]
    made = [e.data.tool for e in events if e.type == "tool/result" and e.data.status == "ok"]
    assert [made.count(each.name) for each in _TOOLS] == [1, 1], made
