"""Filling every table, and looking through all of them."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
import sqlalchemy as sa

from onceward import (
    Agent,
    Attachment,
    Context,
    Contract,
    Create,
    Grant,
    OncewardError,
    Ready,
    Script,
    Start,
    tool,
)
from onceward.models.schema import metadata
from onceward.models.tables.engine import RUNS
from onceward.testing import Call, ScriptedModel
from tests.delegates.family import settle
from tests.support.cluster import key
from tests.turns.parts import Act

DAY = 86400
TALKER = Agent("talker", model=ScriptedModel(["Hello."]))


@tool(recovery="read_only")
def stumble(ctx: Context):
    """Its traceback is stored, and quotes the run's metadata."""
    raise ValueError(ctx.metadata)


def tables_with(rig, text):
    """The names of the tables in which any value holds this text."""
    return {
        name
        for name, table in metadata.tables.items()
        if any(text in str(value) for row in rig.rows(sa.select(table)) for value in row)
    }


def contents(rig):
    """The rows of each table that has any. Tool definitions are code, and outlast every owner."""
    rows = {name: set(rig.rows(sa.select(table))) for name, table in metadata.tables.items()}
    del rows["onceward_tool_sets"]
    return {name: found for name, found in rows.items() if found}


def run_ids(rig):
    return {run_id for (run_id,) in rig.rows(sa.select(RUNS.c.id))}


def files_with(store, text):
    return [it for it in store.rglob("*") if it.is_file() and text.encode() in it.read_bytes()]


def attached(text):
    return [Attachment(data=text.encode(), media_type="text/plain", name="note")]


def wire(action, owner, **fields):
    return {"schema_version": 1, "action": action, "owner": owner, "key": key(), **fields}


def import_turns(client, session, count):
    turn = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]
    client.import_messages(session, turn * count, key=key())


def repeat(request):
    return request.messages[-1].text or "Done."


def passing_to(name, child):
    model = ScriptedModel([lambda asked: Call(child.name, task=repeat(asked)), "Done."])
    return Agent(name, model=model, tools=[child.as_delegate()])


LEAF = Agent(
    "leaf",
    model=ScriptedModel([Call(stumble), lambda it: it.messages[0].text]),
    tools=lambda ctx: [stumble],
)
LEAD = passing_to("lead", passing_to("middle", LEAF))
CODER = Agent("coder", model=ScriptedModel([Call("submit_work", summary="Ok.", evidence=["Ok."])]))


def office(rig):
    return rig.node(TALKER, LEAD, CODER, script_tools=[Act().tool])


def start_ticket(client, session, text="Fix it."):
    batch = [Create("w", Contract(text, text)), Ready("w"), Start("w", agent="coder")]
    return client.tickets.apply(batch, session=session, key=key()).ids["w"]


def accept(client, ticket_id):
    client.tickets.accept(
        ticket_id, submission=client.tickets.get(ticket_id).submission.id, key=key()
    )


def propose(client, session, text="Do it."):
    return client.plans.propose("talker", text, [text], session=session, revision=0, key=key())


def fill_session(rig, node, client, session, marker):
    """Use every feature that lives in a session, and leave nothing open."""
    said = {"session": session, "metadata": {"note": marker}}
    client.submit("lead", marker, key=f"{marker}-1", **said)
    client.submit("talker", marker, key=f"{marker}-2", attachments=attached(marker), **said)
    overtaken = str(uuid4())
    node.record("stop", wire("stop", client.owner, run_id=overtaken, reason=marker, key=marker))
    turn = {"agent": "talker", "text": marker, "session": session}
    node.record("turn", wire("turn", client.owner, run_id=overtaken, **turn))
    for refused in ({"run_id": overtaken}, {"run_id": str(uuid4()), "if_busy": "reject"}):
        with pytest.raises(OncewardError):
            node.record("turn", wire("turn", client.owner, **turn, **refused, key=f"{marker}-3"))
    ticket_id, plan = start_ticket(client, session, marker), propose(client, session, marker)
    grant = Grant(agent="talker")
    client.plans.approve(plan.proposal.id, revision=plan.revision, key=key(), grant=grant)
    settle(rig, node)
    accept(client, ticket_id)
    plan = client.plans.get("talker", session=session)
    client.plans.cancel(plan.execution.id, revision=plan.revision, key=key())
    node.record("spill", wire("spill", client.owner, run_id=overtaken, text=marker))  # Unmoved.


def fill_owner(rig, node, client, marker):
    """A full session, and all that an owner can have outside one."""
    source = f"def main(ctx, inputs):\n    return {marker!r}\n"
    client.scripts.start(Script(source, target=marker, restart="checkpoint"), key=key())
    client.scripts.cancel_all(key=f"{marker}-all", target="none")
    plan = propose(client, f"{marker} plan alone", marker)
    client.plans.abandon(plan.proposal.id, revision=plan.revision, key=key())
    draft = Create("w", Contract(marker, marker))
    made = client.tickets.apply([draft], session=f"{marker} tickets alone", key=key())
    client.tickets.cancel(made.ids["w"], key=key())
    client.schedules.put(marker, "@yearly", agent="talker", text=marker, key=key())
    at = datetime.now(UTC) + timedelta(days=400)
    later = client.workflows.start("later", {"note": marker}, at=at, key=key()).run_id
    client.workflows.send(later, marker, marker, key=key())
    client.stop(later, key=key())
    node.record("stop", wire("stop", client.owner, run_id=str(uuid4()), reason=marker))
    fill_session(rig, node, client, f"{marker} chat", marker)
