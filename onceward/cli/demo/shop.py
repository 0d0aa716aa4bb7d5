"""The demo's application. Its records are plain files, which know nothing of Onceward.

Nothing here drops a duplicate: a tool that ran twice would leave two lines.
"""

import json
import os
import time
from pathlib import Path
from typing import Any

from onceward.core.definitions.agents import Agent, Fleet
from onceward.core.definitions.context import Context
from onceward.core.definitions.tools import Done, NotDone, tool
from onceward.testing.scripted import Call, ScriptedModel

CUSTOMERS = ("ada@example.com", "bob@example.com", "cy@example.com")


def records(folder: Path, book: str) -> list[dict[str, Any]]:
    path = folder / f"{book}.jsonl"
    # What follows the last newline is a line still being written.
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def _record(book: str, **entry: object) -> None:
    with Path(f"{book}.jsonl").open("a") as file:
        file.write(json.dumps(entry) + "\n")


@tool
def refund(ctx: Context, order: int, cents: int) -> str:
    """Pay an order back."""
    _record("refunds", order=order, cents=cents, reference=ctx.effect_key, pid=os.getpid())
    time.sleep(10)  # The money has moved, and the bank is slow to say so.
    return "refunded"


@refund.reconciler
def find_refund(ctx: Context, order: int, cents: int) -> Done | NotDone:
    found = any(entry["reference"] == ctx.effect_key for entry in records(Path(), "refunds"))
    return Done("refunded") if found else NotDone()


@tool
def send_email(ctx: Context, to: str) -> str:
    """Send the newsletter to one customer."""
    _record("emails", to=to)
    slow_until = time.monotonic() + 10
    while time.monotonic() < slow_until and not ctx.stopping:
        time.sleep(0.02)
    return "sent"


@tool(recovery="read_only")
def export_orders() -> str:
    """Every order, as CSV."""
    return "".join(f"{order},{order * 37 % 9000},shipped\n" for order in range(1, 110_001))


fleet = Fleet(
    [
        Agent(
            "support",
            model=ScriptedModel([Call(refund, order=7, cents=4200), "Your $42 is on its way."]),
            tools=[refund],
        ),
        Agent(
            "mailer",
            model=ScriptedModel([[Call(send_email, to=to) for to in CUSTOMERS], "All sent."]),
            tools=[send_email],
        ),
        Agent(
            "analyst",
            model=ScriptedModel([Call(export_orders), "Here is the export."]),
            tools=[export_orders],
        ),
    ]
)
