"""A call's arguments, as a person changed them when they approved it."""

from typing import Any

from onceward.core import quoting
from onceward.core.engine.events import ToolCalled, ToolEdited, WaitEnd
from onceward.core.engine.progress import Effect
from onceward.core.numbers import parse_exactly


def as_object(arguments: dict[str, Any] | str) -> dict[str, Any]:
    """Those of a call that its tool has accepted. Some providers give them as text."""
    parsed = parse_exactly(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
    return dict(parsed)


def edit_of(call: ToolCalled, approval: WaitEnd) -> ToolEdited:
    arguments = as_object(call.arguments) | approval.value
    return ToolEdited(call.effect, arguments, approval.by, approval.reason)


def notice_of(effect: Effect) -> str | None:
    """What the model is told with the result, which it would otherwise take for its own call's."""
    if effect.asked is None or effect.call is None:
        return None
    made = quoting.call(effect.call.tool, effect.call.arguments, None)
    why = f" Their reason: {effect.edit.reason}" if effect.edit and effect.edit.reason else ""
    return f"[A person changed the arguments, and approved this call instead: {made}.{why}]"
