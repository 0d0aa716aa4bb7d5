"""A fleet that only this version can load, with the agents of one that both can."""

from onceward import Fleet, workflow
from tests.released import app


@workflow
def asking(flow):
    reply = flow.child("once", "child")
    flow.event("go")
    return reply


fleet = Fleet(app.fleet.agents.values(), workflows=[asking])
