"""What a run may need of a worker beyond its kind and its tools.

A worker that lacks one of a run's needs leaves the run to others. The first release knows nothing
of needs, but it does leave a run whose frozen tools it lacks. So needs are stored among those.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from onceward.core import codec
from onceward.core.engine.runs import RunConfig
from onceward.core.limits import Limits

_PREFIX = "onceward:"  # No tool's name has a colon.
_REASON = "because: "
_KNOWN: set[str] = set()


def declare(need: str) -> str:
    """Say that this version meets the need. A feature does so in a module of `core.kinds`."""
    _KNOWN.add(need)
    return need


LATE_APPROVAL = declare("late-approval")
"""A call waits for approval after its first admission."""

SUMMARY = declare("summary")
"""The run makes a model request whose reply is no part of the conversation."""

JOBS = declare("jobs")
"""A call's tool has returned, and its job goes on."""

EDITS = declare("edited-arguments")
"""A person changed a call's arguments as they approved it."""

REPLAY = declare("replay")
"""The run is the application's own code, which decides which of a reply's calls are made."""

GATES = declare("gates")
"""The run's agent or one of its tools has a gate, or it counts against an ancestor's budget."""

RETRY = declare("retry")
"""The run's journal begins as a copy, and its effects have the keys of an earlier run."""

_UNFROZEN = "unfrozen"


def encode_unfrozen(stated: Sequence[str]) -> str:
    """What stands for the configuration until the first claim, if a run has needs before it."""
    return encode_config(RunConfig(limits=Limits(), tools=(), needs=(*stated, _UNFROZEN)))


def encode_config(config: RunConfig) -> str:
    if config.needs:
        tools = (*config.tools, *map(as_tool, config.needs))
        config = replace(config, tools=tools, needs=())
    return codec.encode(config)


def decode_config(text: str) -> RunConfig | None:
    config = codec.decode(RunConfig, text)
    needs = tuple(name.removeprefix(_PREFIX) for name in config.tools if name.startswith(_PREFIX))
    if not needs:
        return config
    if _UNFROZEN in needs:
        return None
    tools = tuple(name for name in config.tools if not name.startswith(_PREFIX))
    return replace(config, tools=tools, needs=needs)


def unmet(needs: Iterable[str]) -> list[str]:
    return [as_tool(need) for need in dict.fromkeys(needs) if need not in _KNOWN]


def explain(agent: str, lacking: Sequence[str]) -> str:
    """What a run waits for, given the tools and needs that the last worker to see it lacked."""
    if len(lacking) == 1 and lacking[0].startswith(_REASON):
        return lacking[0].removeprefix(_REASON)
    if needs := [name.removeprefix(_PREFIX) for name in lacking if name.startswith(_PREFIX)]:
        return f"The run needs a newer worker, which knows: {', '.join(needs)}."
    return f"The run needs a worker whose agent {agent!r} has these tools: {', '.join(lacking)}."


def as_tool(need: str) -> str:
    return _PREFIX + need


def as_reason(sentence: str) -> str:
    """For what a worker lacks that is neither a tool nor a need."""
    return _REASON + sentence
