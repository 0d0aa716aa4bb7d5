"""A support agent that finds an order, refunds it once a person approves, and sends an email.

    onceward dev examples/shop.py

It needs no API key: a scripted stand-in plays the model. For a real one, set ANTHROPIC_API_KEY and
SHOP_MODEL=anthropic:claude-sonnet-4-6. Refunds and emails are files in SHOP_FOLDER.
"""

import os
import re
from pathlib import Path

from onceward import Agent, Context, Done, Fleet, NotDone, ToolError, tool
from onceward.testing import Call, ScriptedModel

FOLDER = Path(os.environ.get("SHOP_FOLDER") or ".onceward/shop")
ORDERS = {
    "7": {"item": "Teapot", "cents": 2400, "email": "customer-7@example.com"},
    "8": {"item": "Kettle", "cents": 5900, "email": "customer-8@example.com"},
}


@tool(recovery="read_only")  # Safe to run again.
def find_order(order: str) -> dict:
    """Look an order up by its number."""
    if order not in ORDERS:
        raise ToolError(f"There is no order {order}.")
    return ORDERS[order]


@tool(recovery="idempotent", approval=True)  # Sent again under the same key.
def refund(ctx: Context, order: str, cents: int) -> str:
    """Pay some or all of an order back."""
    if not 0 < cents <= find_order(order)["cents"]:
        raise ToolError(f"Order {order} cannot be refunded {cents} cents.")
    write(f"refund-{ctx.effect_key}", f"{cents} cents for order {order}\n")
    return f"Refunded {cents} cents."


@tool(timeout=30)  # Never blindly repeated: after a crash, its reconciler is asked.
def send_email(ctx: Context, to: str, body: str) -> str:
    """Send an email to a customer."""
    write(f"email-{ctx.effect_key}", f"To: {to}\n\n{body}\n")
    return "Sent."


@send_email.reconciler
def find_email(ctx: Context, to: str, body: str) -> Done | NotDone:
    return Done("Sent.") if (FOLDER / f"email-{ctx.effect_key}").exists() else NotDone()


def write(name: str, text: str) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_text(text, encoding="utf-8")


def stand_in(request):
    """What a model would say at each step of "Refund order 7"."""
    asked = next(message.text for message in reversed(request.messages) if message.role == "user")
    if not (number := re.search(r"\d+", asked)):
        return 'Which order? Try "Refund order 7".'
    order = number[0]
    if request.step == 1:
        return Call(find_order, order=order)
    if (result := request.messages[-1].parts[-1]).is_error:
        return f"I had to stop. {result.content}"
    return {
        2: Call(refund, order=order, cents=ORDERS[order]["cents"]),
        3: Call(send_email, to=ORDERS[order]["email"], body=f"Order {order} is refunded."),
        4: f"I refunded order {order} and emailed the customer.",
    }[request.step]


support = Agent(
    "support",
    model=os.environ.get("SHOP_MODEL") or ScriptedModel([stand_in] * 4),
    instructions="You work for a shop. Find the order, refund it, then email the customer.",
    tools=[find_order, refund, send_email],
)
fleet = Fleet([support])
