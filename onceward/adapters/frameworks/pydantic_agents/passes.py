"""The pass of a turn that Pydantic AI's code is running in."""

from contextvars import ContextVar
from dataclasses import dataclass, field

from onceward.core.adopted.hosts import Host


@dataclass(slots=True)
class Pass:
    host: Host
    model: str
    falls_back: bool
    varies: bool
    """Whether its tools may differ from one run to the next."""
    has_asked: bool = False
    gated: set[str] = field(default_factory=set)
    """The ids of the latest reply's calls for which the framework wants approval."""


PASS: ContextVar[Pass | None] = ContextVar("onceward_pydantic_ai_pass", default=None)
"""None inside a tool, so that an agent which the tool runs is left alone."""
