"""A planner and a builder in one session, with the books that show what the builder did."""

import pytest

from onceward import Agent, Context, Fleet, Grant, OncewardError, tool
from onceward.service.backend import Backend
from onceward.tasks.handlers import TaskHandlers
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key

GRANT = Grant(agent="builder", tools=["edit"])
PROPOSE = Call("propose_plan", title="Tidy up", steps=["Edit a", "Edit b"])
LEASE = 11

on_each_database = pytest.mark.parametrize("office", ["sqlite", "postgresql"], indirect=True)


def report(step, status="done", **rest):
    return Call("report_step", step=step, status=status, **rest)


BUILD = [Call("edit", path="a"), report(1), Call("edit", path="b"), report(2), "Built."]


def refusal(command, *arguments, **options):
    """The code of the error that the command raises."""
    with pytest.raises(OncewardError) as caught:
        command(*arguments, **options)
    return caught.value.code


class Office:
    def __init__(self, rig):
        self.rig, self.client, self.plans = rig, rig.client, rig.client.plans
        self.session = key()
        self.effects, self.contexts = [], []
        self.during_edit = lambda: None
        self._backends = []

        @tool
        def edit(ctx: Context, path: str) -> str:
            self.effects.append(f"edit {path}")
            self.contexts.append(ctx)
            self.during_edit()
            return "edited"

        @tool
        def deploy() -> str:
            self.effects.append("deploy")
            return "deployed"

        self.tools = [edit, deploy]

    def close(self):
        for backend in self._backends:
            backend.close()

    def node(self, replies=BUILD, *, planner=(PROPOSE,), **options):
        agents = [
            Agent("planner", model=ScriptedModel(planner), planning=True),
            Agent("builder", **{"model": ScriptedModel(replies), "tools": self.tools, **options}),
        ]
        return TaskHandlers(Fleet(agents), self.rig.backend, "node")

    def crash(self, run_id, point, replies=BUILD):
        """Lose the run's worker at this point, and let its lease expire."""
        self._backends.append(Backend(self.rig.settings))
        doomed = TaskHandlers(self.node(replies).runtime.fleet, self._backends[-1], "doomed")
        self.rig.crash_at(doomed, run_id, point)
        self.rig.advance(LEASE)

    def get(self, **options):
        return self.plans.get("planner", session=self.session, **options)

    def history(self, **options):
        return self.plans.history("planner", session=self.session, **options)

    def receipt(self, key):
        return self.plans.receipt("planner", session=self.session, key=key)

    def runs(self):
        return self.client.runs(session=self.session)[::-1]

    def ask(self, planner=(PROPOSE,), **options):
        run_id = self.rig.submit("planner", session=self.session, **options)
        self.node(planner=planner).execute(run_id)
        return run_id

    def proposed(self, **options):
        self.ask(**options)
        return self.get()

    def approve(self, plan, **options):
        options = {"revision": plan.revision, "key": key(), "grant": GRANT, **options}
        return self.plans.approve(plan.proposal.id, **options)

    def approved(self, **options):
        return self.approve(self.proposed(), **options)

    def build(self, replies=BUILD, **options):
        self.node(replies, **options).execute(self.get().execution.run_id)
        return self.get()

    def steer(self, action, **options):
        """Interrupt, cancel or resume the execution as it stands."""
        plan = self.get()
        grant = {"grant": GRANT} if action == "resume" else {}
        options = {"revision": plan.revision, "key": key(), **grant, **options}
        return getattr(self.plans, action)(plan.execution.id, **options)

    def results(self, run_id):
        return [(r.tool, r.code or r.status) for r in self.rig.data(run_id, "tool/result")]
