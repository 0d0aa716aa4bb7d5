"""What the tests of workflows share."""

from onceward import Context, Done, NotDone, tool
from tests.support.cluster import key


class Books:
    """Effects, as the outside world has them."""

    def __init__(self):
        self.entries, self.keys = [], set()

    def tool(self, name="charge", *, reconciler=True, **options):
        @tool(name=name, **options)
        def act(ctx: Context, what: str = "") -> str:
            self.entries.append(f"{name} {what}".strip())
            self.keys.add(ctx.effect_key)
            return f"did {what}".strip()

        def find(ctx: Context, what: str = ""):
            return Done(f"did {what}".strip()) if ctx.effect_key in self.keys else NotDone()

        if reconciler:
            act.reconciler(find)
        return act


def start(rig, flow, arguments=None, **options):
    name = getattr(flow, "name", flow)
    return rig.client.workflows.start(name, arguments, key=key(), **options).run_id


def execute(rig, run_id, *flows, after=0, agents=()):
    """On a new worker, until the run ends or pauses."""
    if after:
        rig.advance(after)
    rig.node(*agents, workflows=flows).execute(run_id)
    return rig.client.get(run_id)


def crashed(rig, flow, point, arguments=None):
    run_id = start(rig, flow, arguments)
    rig.crash_at(rig.node(workflows=[flow]), run_id, point)
    return run_id


def send(client, run_id, name, value=None):
    return client.workflows.send(run_id, name, value, key=key())
