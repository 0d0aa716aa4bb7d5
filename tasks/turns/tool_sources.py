"""An agent's tools from servers: waiting for their lists, and telling their names apart."""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from onceward.core.definitions.tools import Tool, ToolSource
from onceward.core.engine.results import describe_exception
from onceward.core.errors import ConfigurationError
from onceward.models.engine.commits import Stale
from onceward.tasks.engine.driver import Lacking
from onceward.tasks.engine.execution import Execution
from onceward.tasks.engine.runtime import log

_REMEDY = "Give a server a prefix=, or leave the tool out with only=."


class ServerTools:
    def __init__(self, execution: Execution, items: Iterable[object]) -> None:
        """Asks each server among an agent's `items`. Raises `Lacking` if one has no answer."""
        self._agent = execution.draft.run.agent
        self._listed = [(it, _ask(execution, it)) for it in items if isinstance(it, ToolSource)]

    def beside(self, own: Collection[str]) -> list[Tool[..., Any]]:
        """Those that leave the agent's `own` alone. Of two with one name, the first comes last."""
        for source, tools in self._listed:
            for name in (tool.name for tool in tools if tool.name in own):
                _warn_once(self._agent, name, source.label)
        return [it for _, tools in reversed(self._listed) for it in tools if it.name not in own]

    def check_names(self, own: Collection[str]) -> None:
        """A model that meant one server's `delete` must not be given another's."""
        sources: dict[str, ToolSource] = {}
        for source, tools in self._listed:
            for name in (tool.name for tool in tools if tool.name not in own):
                if (first := sources.setdefault(name, source)) is not source:
                    raise ConfigurationError(
                        f"Agent {self._agent!r}: {first.label} and {source.label} both have a "
                        f"tool named {name!r}. {_REMEDY}"
                    )


def _ask(execution: Execution, source: ToolSource) -> list[Tool[..., Any]]:
    def give_up() -> bool:
        execution.wait(0)  # It raises `Stale` once a Stop has been heard.
        return execution.runtime.draining.is_set()

    try:
        with execution.runtime.borrowed.listing(execution.draft.run.owner, source) as overdue:
            return list(source._tools_unless(lambda: give_up() or overdue()))
    except Stale:
        raise
    except Exception as error:
        raise Lacking(f"those of a server ({describe_exception(error)})") from None


@lru_cache(maxsize=1024)
def _warn_once(agent: str, name: str, server: str) -> None:
    message = "Agent %r has its own tool named %r, so that of %s is not offered. %s"
    log.warning(message, agent, name, server, _REMEDY)
