"""A fleet that only this version can load, with the agents of one that both can."""

from dataclasses import replace

from onceward import Fleet, Rate, workflow
from tests.released import app


@workflow
def asking(flow):
    reply = flow.child("once", "child")
    flow.event("go")
    return reply


fleet = Fleet(app.fleet.agents.values(), workflows=[asking])
gated = Fleet([replace(app.fleet.agents["once"], gates=[Rate("model", 1, per=4)])])
