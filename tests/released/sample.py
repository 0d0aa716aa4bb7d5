"""A small application, and a run of every kind in every state that can be stored.

`python -m tests.released.sample NAME` stores them in the folder NAME, for a new stored format.
A folder that has been released is never changed.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from pydantic_core import to_jsonable_python

from onceward import Agent, Attachment, Contract, Create, Grant, Ready, Script, Start, tool
from onceward.models.engine.notes import NOTES
from onceward.models.migrate import migrate
from onceward.testing import Call, ScriptedModel
from onceward.workers.servers import RedisServer
from tests.released import later_kinds
from tests.support.postgres import PostgresServer
from tests.support.rig import Rig

REPORT = "A line of the report, with NUL \0 and 😀.\n" * 1700
PICTURE = Attachment(data=b"\x89PNG", media_type="image/png", name="receipt.png")
SCRIPT = "def main(ctx, inputs):\n    ctx.call('pay')\n    ctx.checkpoint('paid', 1)\n    return 7"
made = []


@tool(recovery="read_only")
def report() -> str:
    return REPORT


@tool
def pay() -> str:
    made.append("pay")
    return "paid"


@tool(approval=True)
def refund() -> str:
    made.append("refund")
    return "refunded"


@tool
def email() -> str:
    made.append("email")
    raise ConnectionError


def agent(name, *replies, **options):
    options.setdefault("tools", [report, pay, refund, email])
    return Agent(name, model=ScriptedModel([*replies, "done"]), **options)


payer = agent("payer", Call(pay))
AGENTS = [
    payer,
    agent("reporter", Call(report)),
    agent("refunder", Call(refund)),
    agent("mailer", Call(email)),
    agent("lead", Call("payer", task="Pay."), tools=[payer.as_delegate()]),
    agent("planner", Call("propose_plan", title="Pay", steps=["Pay"]), planning=True),
    agent("worker", Call("submit_work", summary="Paid.", evidence=["A receipt."])),
]


def work(rig):
    """Execute whatever can be, until nothing can."""
    node = rig.node(*AGENTS, script_tools=[pay])
    while any(node.execute(run.id) in ("completed", "failed") for run in rig.client.runs()):
        pass
    return node


def submit_first(client):
    return client.submit(
        "reporter", "Report.", session="chat", key="first", attachments=[PICTURE], metadata={"n": 1}
    )


def populate(rig):
    client = rig.client
    submit_first(client)
    for name in ("refunder", "mailer", "lead", "planner"):
        client.submit(name, "Go.", session=name, key=name)
    operations = [
        Create("w", Contract("Pay", "It is paid.")),
        Ready("w"),
        Start("w", agent="worker"),
    ]
    ticket = client.tickets.apply(operations, session="board", key="ticket").ids["w"]
    script = client.scripts.start(
        Script(SCRIPT, target="till", permissions=["pay"], restart="checkpoint"), key="script"
    )
    node = work(rig)
    rig.stop(client.submit("payer", "Never mind.", session="chat", key="stopped").run_id)
    rig.do_chores(node)
    plan, grant = (
        client.plans.get("planner", session="planner"),
        Grant(agent="payer", tools=["pay"]),
    )
    client.plans.approve(plan.proposal.id, revision=plan.revision, key="plan", grant=grant)
    client.submit("payer", "Pay.", session="chat", key="queued", attachments=[PICTURE])
    return {"ticket": ticket, "script": script.script_id}


def read_everything(client, ids):
    runs = client.runs()
    seen = {
        "runs": {run.id: run for run in runs},
        "events": {run.id: client.events(run.id) for run in runs},
        "transcript": client.transcript("chat"),
        "delegates": [client.delegates.result(run.id) for run in runs if run.kind == "delegate"],
        "plan": client.plans.get("planner", session="planner"),
        "ticket": client.tickets.get(ids["ticket"]),
        "script": client.scripts.result(ids["script"]),
    }
    return to_jsonable_python(seen)


def store(folder, scratch, redis, dialect, url, dump):
    migrate(url)
    artifacts = scratch / f"{dialect}-artifacts"
    with Rig(url, redis.url, artifacts.as_uri()) as rig:
        ids = populate(rig)
        seen = {"ids": ids, "seen": read_everything(rig.client, ids)}
        ids = later_kinds.populate(rig)
        theirs = later_kinds.read_everything(rig.client.for_owner(later_kinds.OWNER))
        seen["later"] = {"ids": ids, "seen": theirs}
        rig.write(NOTES.update().values(text="Traceback: ConnectionError"))  # They name paths.
    (folder / f"{dialect}.json").write_text(json.dumps(seen) + "\n")
    (folder / f"{dialect}.sql").write_text(dump().replace(artifacts.as_uri(), "file:///artifacts"))
    shutil.copytree(artifacts, folder / artifacts.name)


def main(folder):
    folder.mkdir()
    scratch = Path(tempfile.mkdtemp())
    with RedisServer(scratch) as redis, PostgresServer() as postgres:

        def dump_sqlite():
            with closing(sqlite3.connect(scratch / "sample.db")) as connection:
                return "\n".join(connection.iterdump()) + "\n"

        def dump_postgresql():
            command = [postgres.programs / "pg_dump", "--inserts", "--no-owner", url]
            lines = subprocess.check_output(command, text=True).split("\n")
            return "".join(f"{line}\n" for line in lines if line and line[0] not in "-\\")

        url = postgres.create_database()
        store(folder, scratch, redis, "sqlite", f"sqlite:///{scratch}/sample.db", dump_sqlite)
        store(folder, scratch, redis, "postgresql", url, dump_postgresql)
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main(Path(__file__).with_name(sys.argv[1]))
