"""A shop with one of everything that can need a person, and the books of what its tools did."""

from onceward import Agent, Context, tool
from onceward.core.tickets.commands import Create, Ready, Start
from onceward.core.tickets.views import Contract
from onceward.models.engine import workers
from onceward.testing import Call, ScriptedModel
from tests.support.cluster import key

LEASE = 11
QUIET = 200
STEPS = [
    "List the 214 orders that were charged twice on 3 March.",
    "Refund the second charge of each.",
    "Email each customer an apology with the refund's reference.",
]


class Shop:
    def __init__(self, rig):
        self.rig, self.books = rig, []

        @tool
        def refund(ctx: Context, order: str, cents: int, currency: str) -> str:
            self.books.append(("refund", ctx.effect_key))
            return "refunded"

        @tool(approval=True)
        def send_email(to: str, subject: str, body: str) -> str:
            self.books.append(("email", to))
            return "sent"

        self.tools = [refund, send_email]

    def agent(self, name, *replies, **options):
        return Agent(name, model=ScriptedModel(replies), **options)

    def hold(self, text="The lamp in order A-1042 arrived broken. Please refund it."):
        call = Call("refund", order="A-1042", cents=12900, currency="EUR")
        self.support = self.agent("support", call, "Refunded.", tools=self.tools)
        run_id = self.rig.crash(
            self.support,
            "after dispatch refund",
            text=text,
            session=f"chat-{7310 + len(self.books)}",
        )
        return self.rig.resume(self.support, run_id, after=LEASE)

    def approval(self, text="Tell the customer that order A-1038 is late.", **arguments):
        email = {
            "to": "customer@example.com",
            "subject": "Your order A-1038 is delayed",
            "body": "The carrier now expects to deliver on Friday. We are sorry for the wait.",
        }
        call = Call("send_email", **email | arguments)
        self.mailer = self.agent("mailer", call, "Sent.", tools=self.tools)
        return self.rig.run(self.mailer, text, session=f"chat-{key()[-4:]}")

    def plan(self, title="Repay the double charges", steps=STEPS):
        call = Call("propose_plan", title=title, steps=steps)
        planner = self.agent("planner", call, planning=True)
        run = self.rig.run(planner, "Some orders were charged twice.", session=f"ops-{key()[-4:]}")
        return self.rig.client.plans.get("planner", session=run.session)

    def question(self, text="Should the export include cancelled orders?"):
        submit = Call("submit_work", summary="Exported.", evidence=["It opens."])
        self.clerk = self.agent("clerk", Call("ask_question", question=text), submit)
        contract = Contract("Export March", "Export the orders of March.")
        batch = [Create("w", contract), Ready("w"), Start("w", agent="clerk")]
        ticket = self.rig.client.tickets.apply(batch, session="accounts", key=key()).tickets[0]
        self.rig.resume(self.clerk, ticket.assignment.run_id)
        return self.rig.client.tickets.get(ticket.id)

    def announce(self, name="worker-1", seconds=3600):
        agents = ["clerk", "mailer", "planner", "support"]
        presence = workers.Presence(name=name, agents=agents, slots=32, busy=5, state="serving")
        self.rig.backend.commit("test", lambda tx: workers.announce(tx, presence, seconds))
