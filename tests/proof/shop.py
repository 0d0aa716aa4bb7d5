"""Tools of every recovery policy, with books of their own."""

from collections import Counter

from onceward import Agent, Context, Done, NotDone, tool
from onceward.testing import Call, ScriptedModel

POLICIES = ("read_only", "idempotent", "reconciled", "unreconciled")


class Shop:
    def __init__(self):
        self.books = Counter()
        """Effects, by tool and effect key."""

    def tool(self, policy, name="charge", result="charged", **options):
        recovery = policy if policy in ("read_only", "idempotent") else "reconcile"

        @tool(recovery=recovery, name=name, **options)
        def act(ctx: Context) -> str:
            if policy == "idempotent":
                self.books[name, ctx.effect_key] = 1
            elif policy != "read_only":
                self.books[name, ctx.effect_key] += 1
            return result

        if policy == "reconciled":

            @act.reconciler
            def look_up(ctx: Context):
                return Done(result) if self.books[name, ctx.effect_key] else NotDone()

        return act

    def effects(self, *tools):
        def counter(name):
            return lambda: sum(n for (made_by, _), n in self.books.items() if made_by == name)

        return {each.name: counter(each.name) for each in tools}


def agent_calling(*tools, name="shop", **options):
    model = ScriptedModel([[Call(each) for each in tools], "done"] if tools else ["done"])
    return Agent(name, model=model, tools=tools, **options)
