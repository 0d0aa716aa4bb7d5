"""An order from payment to follow-up, as one workflow that may take weeks.

    python examples/fulfilment.py

That plays two orders in one process, with time skipped, and a worker dies just after a charge.
On a real worker, which you may `kill -9` at any moment:

    onceward dev examples/fulfilment.py
    onceward workflows start fulfil '{"order": "7", "follow_up_after": 5}'
    onceward workflows send RUN shipped '{"parcel": "P-1"}'

It needs no API key. Files in $SHOP_FOLDER stand in for the payment and mail services.
"""

import os
import tempfile
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from onceward import Agent, Context, Done, Fleet, Flow, NotDone, tool, workflow
from onceward.testing import Call, Harness, ScriptedModel


def ledger() -> Path:
    folder = Path(os.environ.get("SHOP_FOLDER", ".onceward/shop"))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ledger").touch()
    return folder / "ledger"


def send(ctx: Context, line: str) -> str:
    with ledger().open("a") as file:
        file.write(f"{ctx.effect_key} {line}\n")
    time.sleep(0.3)  # It has happened, and the reply is still on its way.
    return line


@dataclass
class Quote:
    cents: int


def get_quote(order: str) -> Quote:
    return Quote(cents=1250 * len(order))


@tool(timeout=5)
def charge(ctx: Context, order: str, cents: int) -> str:
    return send(ctx, f"charged {cents} for order {order}")


@tool(timeout=5)
def refund(ctx: Context, order: str, cents: int) -> str:
    return send(ctx, f"refunded {cents} for order {order}")


@tool(timeout=5)
def email(ctx: Context, text: str) -> str:
    """Write to the customer."""
    return send(ctx, f"emailed {text!r}")


@charge.reconciler
@refund.reconciler
@email.reconciler
def find(ctx: Context) -> Done | NotDone:
    lines = dict(line.split(" ", 1) for line in ledger().read_text().splitlines())
    return Done(lines[ctx.effect_key]) if ctx.effect_key in lines else NotDone()


support = Agent(
    "support", model=ScriptedModel([Call(email, text="How was it?"), "Asked."]), tools=[email]
)


@workflow
async def fulfil(flow: Flow, order: str, follow_up_after: timedelta = timedelta(days=3)) -> str:
    quote = await flow.step(get_quote, order)
    await flow.call(charge, order=order, cents=quote.cents)
    shipped = await flow.event("shipped", timeout=timedelta(days=7))
    if shipped is None:
        await flow.call(refund, order=order, cents=quote.cents)
        return "never shipped, and refunded"
    await flow.sleep(follow_up_after)
    await flow.child(support, f"Ask how parcel {shipped['parcel']} arrived.")
    return "delivered"


fleet = Fleet([support], workflows=[fulfil])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Harness(fleet) as harness:
        os.environ["SHOP_FOLDER"], client = folder, harness.client
        harness.crash_at("after dispatch charge")
        seven, eight = (harness.run(fulfil, {"order": order}) for order in "78")
        client.workflows.send(seven.id, "shipped", {"parcel": "P-1"}, key="carrier-1")
        print(f"A worker died: {harness.crashed}")
        print(f"Order 7: {client.wait(seven.id).output}")
        print(f"Order 8: {client.wait(eight.id).output}")
        for line in ledger().read_text().splitlines():
            print(" ", line.split(" ", 1)[1])


if __name__ == "__main__":
    main()
