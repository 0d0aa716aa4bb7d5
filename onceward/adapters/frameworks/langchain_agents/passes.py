"""The pass of a turn that LangChain's code is running in."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from onceward.core.adopted.hosts import Host


@dataclass(slots=True)
class Pass:
    host: Host
    falls_back: bool
    has_asked: bool = False
    gated: list[tuple[str, Any]] = field(default_factory=list)
    """The names and arguments of the latest reply's calls for which the agent wants approval."""


PASS: ContextVar[Pass] = ContextVar("onceward_langchain_pass")
