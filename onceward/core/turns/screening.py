"""A later turn sees a result as the agent's own hooks left it. They may have redacted it."""

from collections.abc import Sequence
from dataclasses import replace

from onceward.core.engine import events as ev

SCREENED = "screened"
"""In a result's `opaque`: no model may be shown it until the agent's hooks have seen it."""
_UNSEEN = "[The call was made. Its result is withheld: the turn ended before it was checked.]"


def screened(events: Sequence[ev.Event]) -> list[object]:
    shown = {it.data.effect: it.data for it in events if isinstance(it.data, ev.ToolShown)}
    return [
        _result(it.data, shown.get(it.data.effect))
        if isinstance(it.data, ev.ToolResulted)
        else it.data
        for it in events
    ]


def _result(result: ev.ToolResulted, shown: ev.ToolShown | None) -> ev.ToolResulted:
    if shown:
        return result if shown.content is None else replace(result, content=shown.content)
    return replace(result, content=_UNSEEN) if SCREENED in (result.opaque or ()) else result
