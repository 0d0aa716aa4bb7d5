"""An agent of another framework, as a fleet serves it."""

from collections.abc import Collection, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from onceward.core.adopted.hosts import Framework
from onceward.core.adopted.policies import Policy
from onceward.core.conversation.inference import (
    Listener,
    Model,
    ModelRefused,
    ModelReply,
    ModelRequest,
)
from onceward.core.definitions.agents import Agent, DelegateSpec
from onceward.core.definitions.gates import Gate
from onceward.core.engine import needs
from onceward.core.errors import ConfigurationError

PYDANTIC_AI, OPENAI_AGENTS, LANGCHAIN = map(
    needs.declare, ("pydantic-ai", "openai-agents", "langchain")
)
"""A run's results are in its framework's own form, so no other may go on with it."""


class FrameworksModel(Model):
    """Names the agent's model. Only the framework can ask it anything."""

    def __init__(self, framework: Framework) -> None:
        self.name, self.context_window = framework.model, framework.context_window

    def start(self, request: ModelRequest, listener: Listener) -> Future[ModelReply]:
        raise ModelRefused(f"{self.name} belongs to an adopted agent, and serves no other.")


@dataclass(frozen=True, eq=False, kw_only=True)
class AdoptedAgent(Agent):
    """`adopt` makes one. Its `tools` are those of Onceward's that it is given besides its own."""

    _framework: Framework = field(repr=False)
    _policies: Mapping[str, Policy] = field(repr=False)
    _deps: Any = field(repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        known = self._framework.tools
        if self.history.summary and not self.history.summary_model:
            raise self._invalid("give its History a summary_model, by name")
        for name, policy in self._policies.items():
            if not isinstance(policy, Policy):
                raise self._invalid(f"tools maps each name to a Policy, and {name!r} has none")
            if name in known:
                policy._for(name, known[name])
            else:
                Policy(gates=policy.gates)._for(name, ())
        if not self._framework.finds_tools:
            self._check_policies((), complete=True)

    def _check_tools(self) -> None:
        super()._check_tools()
        if taken := [name for name in self._tool_names if name in self._framework.tools]:
            raise self._invalid(f"two tools are named {taken[0]!r}. Rename one")
        self._framework.check_own_tools(self._tool_names)

    @property
    def _all_gates(self) -> list[Gate]:
        theirs = (gate for policy in self._policies.values() for gate in policy.gates)
        return [*super()._all_gates, *theirs]

    def as_delegate(self, **options: Any) -> DelegateSpec:
        if options.get("tools") is not None or options.get("inherit_model"):
            raise self._invalid(
                "its framework chooses its tools and its model, so a delegate of it takes neither "
                "tools= nor inherit_model="
            )
        return super().as_delegate(**options)

    def _check_policies(self, found: Collection[str], *, complete: bool) -> None:
        """A misspelt name would leave its tool without the approval that it was meant to have.

        Where more tools may yet appear, only a name that is close to another counts as misspelt.
        """
        names = {*self._framework.tools, *found}
        for name in self._policies.keys() - names:
            close = get_close_matches(str(name), names - self._policies.keys(), 1, 0.85)
            if close or complete:
                listed = ", ".join(sorted(names)) or "none"
                remedy = f"Did you mean {close[0]!r}?" if close else f"Its tools are: {listed}."
                raise ConfigurationError(
                    f"Agent {self.name!r} has a policy for {name!r}, but no such tool. {remedy}"
                )
