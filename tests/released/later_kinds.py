"""The part of the sample that format 0001 did not have. It belongs to an owner of its own."""

from datetime import UTC, datetime

from pydantic_core import to_jsonable_python

from onceward import (
    Agent,
    Budget,
    Flow,
    Limits,
    Pending,
    Policy,
    Rate,
    adopt,
    ask_user,
    tool,
    workflow,
)
from onceward.testing import Call, ScriptedModel
from onceward.workers.gate_sweep import GateSweep
from tests.adopted.scripted import MAKERS
from tests.chat.replacing import replace_last

OWNER = "bob"
CENTURY = datetime(2126, 1, 1, tzinfo=UTC)
YEARS = 9 * 365 * 86400
made = []


@tool
def pay() -> str:
    made.append("pay")
    return "paid"


@tool(approval=True)
def refund(cents: int) -> str:
    made.append(f"refund {cents}")
    return "refunded"


@tool
def export() -> Pending:
    made.append("export")
    return Pending(timeout=YEARS)


def wire() -> str:
    made.append("wire")
    return "wired"


@workflow
async def fulfil(flow: Flow, order: str) -> list[str]:
    paid = await flow.call(pay)
    return [order, paid, await flow.event("shipped"), await flow.event("seen")]


def agent(name, *replies, **options):
    model = ScriptedModel([*replies, "done"])
    return Agent(name, model=model, tools=[pay, refund, export, ask_user], **options)


AGENTS = [
    agent("paying", Call(pay), gates=[Budget("monthly", tokens=10**6, per="month")]),
    agent("editing", Call(refund, cents=900)),
    agent("exporting", Call(export)),
    agent("asking", Call(ask_user, question="Which?", choices=["this", "that"])),
    agent("gated", gates=[Rate("slow", 1, per=86400)]),
    *(
        adopt(make(name, {"wire": wire}, [["wire"]]), tools={"wire": Policy(approval=True)})
        for name, make in MAKERS.items()
    ),
]


def work(rig, client):
    node = rig.node(*AGENTS, workflows=[fulfil])
    for _ in range(2):
        for run in reversed(client.runs()):
            node.execute(run.id)


def populate(rig):
    client = rig.client.for_owner(OWNER)

    def submit(name, session=None, **options):
        session = session or name
        return client.submit(name, "go", session=session, key=session, **options).run_id

    ids = {each.name: submit(each.name) for each in AGENTS}
    ids["at the gate"] = submit("gated", "second", priority="low")
    ids["failed"] = submit("paying", "failing", limits=Limits(steps=1))
    ids["later"] = submit("paying", "later", at=CENTURY)
    ids["workflow"] = client.workflows.start("fulfil", {"order": "7"}, key="flow").run_id
    client.schedules.put("leap", "0 8 29 2 *", agent="paying", text="go", key="schedule")
    client.schedules.pause("leap", key="pause")
    work(rig, client)
    client.fork("paying", session="forked", key="fork")
    ids["regenerated"] = replace_last(rig.backend, client.get(ids["paying"]))
    ids["retried"] = client.retry(ids["failed"], key="retry", limits=Limits(steps=5)).run_id
    edited = client.get(ids["editing"])
    client.approve(edited.id, edited.waits[0].id, arguments={"cents": 450}, key="edit")
    client.workflows.send(ids["workflow"], "seen", "by Bob", key="early")
    return ids


def read_everything(client):
    """Only what does not depend on the time at which it is read."""
    runs, schedule = client.runs(), client.schedules.get("leap")
    seen = {
        "runs": {run.id: [run.kind, run.status, run.priority, run.usage] for run in runs},
        "events": {run.id: client.events(run.id) for run in runs},
        "transcripts": {run.session: client.transcript(run.session) for run in runs},
        "sessions": {it.session: it.title for it in client.sessions()},
        "schedule": [schedule.cron, schedule.paused, schedule.agent, schedule.text],
        "spend": client.tenants.spend(since=datetime(2020, 1, 1, tzinfo=UTC)),
    }
    return to_jsonable_python(seen)


def finish(rig, client, ids):
    """Give each run what it waits for."""
    for name in MAKERS:
        client.approve(ids[name], client.get(ids[name]).waits[0].id, key=f"approve {name}")
    client.answer(ids["asking"], client.get(ids["asking"]).waits[0].id, "this", key="answer")
    job = next(it.data for it in client.events(ids["exporting"]) if it.type == "wait/start")
    client.complete(job.data["effect_key"], "exported", key="complete")
    client.workflows.send(ids["workflow"], "shipped", "by post", key="shipped")
    rig.advance(2 * 86400)
    GateSweep(rig.node().runtime).sweep()
    work(rig, client)
