"""Tickets: a supervisor starts work, answers its question, and accepts what it submits."""

from onceward import Agent
from onceward.testing import Call, ScriptedModel
from tests.chaos.tools import email, refund
from tests.tickets.desk import SUBMIT, TERMS, WAIT, respond, starting

WEIGHT = 2

_ASK = Call("ask_question", question="Now?", plan={"steps": [{"title": "Make amends"}]})
_worker = Agent(
    "ticket-worker",
    model=ScriptedModel([[Call(refund), _ASK], [Call(email), SUBMIT]]),
    tools=[refund, email],
)
_START = starting(terms=TERMS | {"tools": ["refund", "email"]}, agent=_worker.name)
AGENTS = [
    Agent(
        "supervisor",
        model=ScriptedModel([[_START, WAIT], respond, WAIT, respond, "done"]),
        supervises=[_worker],
    )
]


def play(turn):
    client, session = turn.client, f"tickets-{turn.number}"
    options = {"key": turn.key, "session": session, "metadata": {"turn": turn.key}}
    run = turn.finish(client.submit("supervisor", "go", **options).run_id)
    (ticket,) = client.tickets.list(session)
    actions = " ".join(change.action for change in client.tickets.history(ticket.id))
    assert actions == "create ready start admit run ask answer submit end accept", actions
    assert len(client.delegates.list(run.id)) == 1
