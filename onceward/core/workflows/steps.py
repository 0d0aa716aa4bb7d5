"""A workflow's journal as a list of its steps, calls, waits and children."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from onceward.core import quoting
from onceward.core.engine import events as ev

SHOWN = (ev.ToolCalled, ev.ToolAdmitted, ev.WaitStart, ev.EffectUnknown, ev.ToolResulted)


@dataclass(slots=True)
class StepView:
    effect: str
    what: str
    began_at: datetime
    state: str = "next"
    ended_at: datetime | None = None


def steps_of(events: Iterable[ev.Event]) -> list[StepView]:
    steps: dict[str, StepView] = {}
    for event in events:
        data = event.data
        if isinstance(data, ev.ToolCalled):
            what = quoting.call(data.tool, data.arguments)
            steps[data.effect] = StepView(data.effect, what, event.at)
        elif (step := steps.get(getattr(data, "effect", None) or "")) and not step.ended_at:
            step.state = _state(data) or step.state
            step.ended_at = event.at if isinstance(data, ev.ToolResulted) else None
    return list(steps.values())


def _state(data: object) -> str | None:
    match data:
        case ev.ToolAdmitted():
            return "running"
        case ev.WaitStart():
            return f"waiting: {data.kind}"
        case ev.EffectUnknown():
            return "outcome unknown"
        case ev.ToolResulted():
            return "done" if data.status == "ok" else f"{data.status}: {data.code}"
    return None
