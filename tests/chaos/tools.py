"""Tools that act on the outside world, one for each recovery policy. Any workload may use them."""

import os

from onceward import Context, Done, NotDone, tool
from tests.chaos.outside import TOOL_SECONDS, ask

REPORT = "0123456789" * 10_000


class OnPurpose(Exception):
    """The one error that a worker may log."""


def act(ctx, name, *, deduplicate=False):
    label = f"{ctx.metadata.get('turn', ctx.effect_key)} {name}"
    fate = ask("act", os.getpid(), ctx.effect_key, label, ctx.deadline.timestamp(), deduplicate)
    if fate != "answered":
        raise ConnectionError("The gateway timed out.")
    return "done"


def found(ctx, result="done"):
    return Done(result) if ask("has_landed", ctx.effect_key) else NotDone()


@tool(recovery="read_only", timeout=TOOL_SECONDS)
def look(ctx: Context) -> bool:
    return ask("has_landed", ctx.effect_key)


@tool(recovery="idempotent", timeout=TOOL_SECONDS)
def refund(ctx: Context) -> str:
    return act(ctx, "refund", deduplicate=True)


@tool(timeout=TOOL_SECONDS)
def email(ctx: Context) -> str:
    return act(ctx, "email")


@tool(timeout=TOOL_SECONDS)
def ship(ctx: Context) -> str:
    """It has no reconciler, so the operator settles it."""
    return act(ctx, "ship")


@tool(timeout=TOOL_SECONDS, approval=True)
def wire(ctx: Context) -> str:
    return act(ctx, "wire")


@tool(timeout=TOOL_SECONDS)
def export(ctx: Context) -> str:
    act(ctx, "export")
    return REPORT


@email.reconciler
@wire.reconciler
def find(ctx: Context):
    return found(ctx)


@export.reconciler
def find_export(ctx: Context):
    return found(ctx, REPORT)


ACTING = {each.name for each in (refund, email, ship, wire, export)}
GATED = {wire.name}
