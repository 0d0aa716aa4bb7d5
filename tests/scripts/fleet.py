"""What the worker processes of these tests load."""

from onceward import Context, Fleet, tool
from tests.support.world import World


@tool
def tap(ctx: Context, x: int, gate: str | None = None) -> None:
    World().record(ctx.metadata["target"], [ctx.metadata["script_id"], x])
    if gate:
        World().pass_gate(gate)


fleet = Fleet([], script_tools=[tap])
