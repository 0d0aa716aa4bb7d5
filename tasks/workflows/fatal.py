"""Results that end a workflow and those above it, and never reach their code.

Code that caught one would take a call that may have happened for a failed one, and make it again.
"""

from onceward.core.engine import events as ev
from onceward.core.errors import Failure
from onceward.core.workflows import values
from onceward.tasks.workflows import outputs

CHILD_CALL = "flow:child"
UNKNOWN = "outcome_unknown"
CODES = (UNKNOWN, "value_not_storable", "aggregate_tool_output_cap")


def fatal(result: ev.ToolResulted) -> Failure | None:
    if result.media_type == values.UNSTORABLE:
        error = outputs.unstorable(f"the result of {result.tool}, which did run", result.content)
        return Failure(error.code, error.message)
    if result.status == "abandoned":
        message = f"It is unknown whether {result.tool} took effect, and the call was abandoned."
        return Failure(UNKNOWN, message)
    if result.tool == CHILD_CALL and result.code in CODES:
        return Failure(result.code, result.content)
    if result.code == "aggregate_tool_output_cap":
        message = f"{result.tool} did run, but its result is past Limits(spilled_bytes=...)."
        return Failure(result.code, message)
    return None
