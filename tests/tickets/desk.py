"""A user's tickets and one node that works on them."""

import json

import pytest

from onceward import Agent, OncewardError
from onceward.core.tickets.commands import Create, Ready, Start
from onceward.core.tickets.views import Contract
from onceward.testing import Call
from tests.delegates.family import Metered, settle
from tests.support.cluster import key

SUBMIT = Call("submit_work", summary="Fixed.", evidence=["The tests pass."])
ASK = Call("ask_question", question="Which branch?")
WAIT = Call("wait_for_tickets")
TERMS = {"title": "Fix it", "objective": "Make the tests pass."}


def update(*operations):
    return Call("update_tickets", operations=operations)


def starting(ref="w", terms=TERMS, **start):
    return update(
        {"op": "create", "ref": ref, "contract": terms},
        {"op": "ready", "ticket": ref},
        {"op": "start", "ticket": ref, "agent": "coder", **start},
    )


def respond(request):
    """Answer or accept whatever the first ticket listed has for its supervisor."""
    ticket = json.loads(request.messages[-1].parts[-1].content)[0]
    if question := ticket["question"]:
        decision = {"op": "answer", "question": question["id"], "text": "main"}
    else:
        decision = {"op": "accept", "submission": ticket["submission"]["id"]}
    return update({"ticket": ticket["id"], **decision})


def contract(title="Fix it", **terms):
    return Contract(title, "Make the tests pass.", **terms)


def coder(*replies, **options):
    return Agent("coder", model=Metered(replies or [SUBMIT]), **options)


def refused(code, act, *arguments, **options):
    __tracebackhide__ = True
    with pytest.raises(OncewardError) as caught:
        act(*arguments, **options)
    assert caught.value.code == code, caught.value
    return caught.value


class Desk:
    def __init__(self, rig, *agents):
        self.rig, self.tickets = rig, rig.client.tickets
        self.node = rig.node(*(agents or [coder()]))

    def apply(self, *operations, session="s", **options):
        return self.tickets.apply(operations, session=session, **{"key": key(), **options})

    def start(self, session="s", **terms):
        """A new ticket, started and not yet picked up."""
        batch = Create("w", contract(**terms)), Ready("w"), Start("w", agent="coder")
        return self.apply(*batch, session=session).tickets[0]

    def work(self, ticket):
        """The ticket, once nothing more can happen."""
        settle(self.rig, self.node)
        return self.get(ticket)

    def get(self, ticket):
        return self.tickets.get(getattr(ticket, "id", ticket))

    def accept(self, ticket):
        return self.tickets.accept(ticket.id, submission=ticket.submission, key=key())

    def results(self, ticket):
        return self.rig.data(ticket.assignment.run_id, "tool/result")
