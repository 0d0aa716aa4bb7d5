"""A parent and its children on one node, executed a run at a time."""

from concurrent.futures import Future
from dataclasses import replace

import sqlalchemy as sa

from onceward import Agent
from onceward.models.tables.engine import RUNS
from onceward.testing import Call, ScriptedModel


class Metered(ScriptedModel):
    """Reports usage, and keeps the requests that it was sent."""

    def __init__(self, replies, *, window=None, **options):
        super().__init__(replies, **options)
        self.context_window, self.requests = window, []

    def start(self, request, listener):
        self.requests.append(request)
        reply = super().start(request, listener).result()
        future = Future()
        future.set_result(replace(reply, input_tokens=10, output_tokens=3))
        return future


def echo(request):
    """A reply that repeats the latest tool results."""
    return "\n".join(part.content for part in request.messages[-1].parts)


def helper(replies=("the answer",), **options):
    return Agent("helper", model=ScriptedModel(replies), **options)


def lead_of(child, task="look it up", **terms):
    model = ScriptedModel([Call(child.name, task=task), echo])
    return Agent("lead", model=model, tools=[child.as_delegate(**terms)])


def settle(rig, node):
    """Do chores and execute runs until nothing more can happen."""
    state = sa.select(RUNS.c.id, RUNS.c.seq).where(RUNS.c.ended_at.is_(None)).order_by("created_at")
    before = None
    while (runs := rig.rows(state)) != before:
        before = runs
        rig.do_chores(node)
        for run_id, _ in runs:
            node.execute(run_id)


class Family:
    """The parent has launched its child, and waits."""

    def __init__(self, rig, lead, **options):
        self.rig, self.node = rig, rig.node(lead)
        self.parent_id = rig.submit(lead, **options)
        self.node.execute(self.parent_id)
        children = rig.client.delegates.list(self.parent_id)
        self.child_id = children[0].id if children else None

    def run_child(self):
        self.node.execute(self.child_id)
        return self

    def finish(self):
        settle(self.rig, self.node)
        return self

    @property
    def parent(self):
        return self.rig.client.get(self.parent_id)

    @property
    def child(self):
        return self.rig.client.delegates.get(self.child_id)

    @property
    def told(self):
        """The result that the parent's model was given."""
        return self.rig.data(self.parent_id, "tool/result")[-1]

    def result(self, **options):
        return self.rig.client.delegates.result(self.child_id, **options)


def alter(rig, column, run_id, old, new):
    """Change stored text behind Onceward's back."""
    table = column.table
    mine = table.c.get("run_id", table.c.get("id")) == run_id
    assert rig.rows(sa.select(column).where(mine, column.contains(old)))
    rig.write(table.update().where(mine).values({column.name: sa.func.replace(column, old, new)}))
