"""What the workers run. An owner is a tenant's customer, named as in "acme:ann"."""

from datetime import timedelta
from functools import cache
from typing import Annotated

import outside
from pydantic import Field

from onceward import (
    Agent,
    Budget,
    Client,
    Context,
    Done,
    Fleet,
    Flow,
    NotDone,
    Pending,
    Rate,
    ask_user,
    tool,
    workflow,
)

MODEL = "anthropic:claude-sonnet-4-6"
DOLLARS_A_MONTH = {"acme": 50, "globex": 5}
MAY_REFUND = {"acme"}


def tenant(ctx: Context) -> str:
    return ctx.owner.partition(":")[0]


budget = Budget("monthly", usd=lambda ctx: DOLLARS_A_MONTH[tenant(ctx)], key=tenant)


@tool(approval=True, timeout=10)
def refund(ctx: Context, order: str, cents: Annotated[int, Field(gt=0)]) -> Pending:
    """Pay back some or all of an order."""
    outside.send("payouts", ctx.effect_key, owner=ctx.owner, order=order, cents=cents)
    ctx.progress("The bank has the refund.")
    return Pending(timeout=timedelta(days=5))


@refund.reconciler
def find_refund(ctx: Context) -> Pending | NotDone:
    return Pending(timedelta(days=5)) if outside.has("payouts", ctx.effect_key) else NotDone()


@tool(timeout=10, gates=[Rate("mail", 5, per=1)])
def send_email(ctx: Context, text: str) -> None:
    outside.send("emails", ctx.effect_key, to=ctx.owner, text=text)


@send_email.reconciler
def find_email(ctx: Context) -> Done | NotDone:
    return Done() if outside.has("emails", ctx.effect_key) else NotDone()


def tools_of(ctx: Context) -> list:
    asking = ask_user.within(timedelta(days=1))
    return [asking, refund] if tenant(ctx) in MAY_REFUND else [asking]


support = Agent(
    "support", model=MODEL, instructions="Help with orders.", tools=tools_of, gates=[budget]
)
writer = Agent("writer", model=MODEL, instructions="Write a short, kind email.", gates=[budget])


@workflow
def follow_up(flow: Flow, order: str) -> None:
    flow.sleep(timedelta(days=3))
    flow.call(send_email, flow.child(writer, f"Ask whether the refund of order {order} arrived."))


@cache
def client() -> Client:
    return Client("desk")


def spent_by(name: str) -> str:
    return f"${sum(it.usd for it in client().tenants.spend('monthly', name)):.2f}"


@workflow
def digest(flow: Flow, name: str) -> None:
    flow.call(send_email, f"Spent this month: {flow.step(spent_by, name)}")


fleet = Fleet([support, writer], workflows=[follow_up, digest])
