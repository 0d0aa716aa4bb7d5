"""An agent of each framework, with a reconciled, an unreconciled and a gated tool."""

from onceward import Policy, adopt, current_context
from tests.adopted.scripted import MAKERS
from tests.chaos.outside import TOOL_SECONDS
from tests.chaos.tools import act, find

WEIGHT = 6

_POLICIES = {
    "email": Policy(timeout=TOOL_SECONDS, reconciler=find),
    "ship": Policy(timeout=TOOL_SECONDS),
    "wire": Policy(timeout=TOOL_SECONDS, reconciler=find, approval=True),
}


def _acting(name):
    def function() -> str:
        return act(current_context(), name)

    return function


_TOOLS = {name: _acting(name) for name in _POLICIES}
AGENTS = [
    adopt(make(name, _TOOLS, [["email", "ship"], ["wire"]]), tools=_POLICIES)
    for name, make in MAKERS.items()
]


def play(turn):
    agent, options = turn.chance.choice(AGENTS), {"key": turn.key, "metadata": {"turn": turn.key}}
    run = turn.finish(turn.client.submit(agent.name, "go", **options).run_id)
    assert (run.text, run.usage.tool_calls) == ("done", 3), run
