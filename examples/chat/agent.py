"""What the workers load. Set CHAT_MODEL, to anthropic:claude-sonnet-4-5 say, for a real model."""

import os

from onceward import Agent, Context, Fleet, tool
from onceward.testing import Call, ScriptedModel

POLICY = (
    "You can return anything within thirty days, as long as it is in one piece. Put it back in "
    "its box, stick on the label that came with it, and hand it in at any post office. We look "
    "it over on the day that it arrives, and the money is back with you within a week. If it "
    "came broken, there is no need to send it: ask me for a refund, and I will see to it now."
)


@tool(recovery="idempotent", approval=True)
def refund(ctx: Context, order: str, cents: int) -> str:
    """Pay an order's price back."""
    # A payment provider would take ctx.effect_key as its idempotency key.
    return f"Refunded {cents / 100:.2f} for order {order}, reference {ctx.effect_key[:8]}."


def first_reply(request):
    if "refund" in request.messages[-1].text.lower():
        return ["I can refund order 7, if you confirm.", Call(refund, order="7", cents=1999)]
    return POLICY


def after_the_call(request):
    result = request.messages[-1].parts[0]
    return "Very well, I have left the order as it is." if result.is_error else result.content


scripted = ScriptedModel(
    [first_reply, after_the_call], delay=float(os.environ.get("CHAT_WORD_SECONDS", "0.06"))
)
support = Agent(
    "support",
    model=os.environ.get("CHAT_MODEL") or scripted,
    instructions=f"You answer the customers of a shop. Order 7 cost 1999 cents. {POLICY}",
    tools=[refund],
)
fleet = Fleet([support])
