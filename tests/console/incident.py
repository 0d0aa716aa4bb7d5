"""A fleet whose bank is down: every payment ends in a hold, until the bank is back."""

import time

from onceward import Agent, Context, Done, Fleet, tool
from onceward.testing import Call, ScriptedModel
from tests.support.world import World


@tool
def pay(ctx: Context, cents: int) -> str:
    World().record("pay", ctx.effect_key)
    raise ConnectionError("The bank hung up")


@pay.reconciler
def find(ctx: Context):
    if not World().count("bank is back"):
        return None
    time.sleep(World().entries("bank is back")[0])
    return Done("found")


@tool
def mail(to: str) -> str:
    raise ConnectionError("The mail server hung up")


shop = Agent("shop", model=ScriptedModel([Call(pay, cents=1999), "Paid."]), tools=[pay, mail])
post = Agent("post", model=ScriptedModel([Call(mail, to="a@example.com"), "Sent."]), tools=[mail])
fleet = Fleet([shop, post, Agent("open", model=ScriptedModel(["Hi."]), tools=lambda ctx: [])])
