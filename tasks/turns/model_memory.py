"""What a process has found out about its models. Losing it costs a request or a statement."""

from dataclasses import dataclass, field
from time import monotonic
from weakref import WeakKeyDictionary

from onceward.service.past_turns import PastTurns
from onceward.tasks.engine.runtime import Runtime

_WINDOW_SECONDS = 3600
"""An account's limit is raised, and a server is restarted with another window."""


@dataclass(slots=True)
class ModelMemory:
    tool_sets: set[str] = field(default_factory=set)
    """The digests of those that are known to be stored."""
    past_turns: PastTurns = field(default_factory=PastTurns)
    _windows: dict[str, tuple[int, float]] = field(default_factory=dict)

    def learn_context_window(self, key: str, tokens: int) -> None:
        self._windows[key] = (tokens, monotonic() + _WINDOW_SECONDS)

    def context_window(self, key: str) -> int | None:
        tokens, until = self._windows.get(key, (None, 0))
        return tokens if monotonic() < until else None


_MEMORIES: WeakKeyDictionary[Runtime, ModelMemory] = WeakKeyDictionary()


def memory_of(runtime: Runtime) -> ModelMemory:
    return _MEMORIES.get(runtime) or _MEMORIES.setdefault(runtime, ModelMemory())
