"""The options of `@tool`, for a tool that belongs to another framework."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from onceward.core.definitions.bindings import Binding
from onceward.core.definitions.gates import Gate
from onceward.core.definitions.signatures import AnyArguments
from onceward.core.definitions.tools import Approval, Duration, Failures, Recovery, Tool
from onceward.core.errors import ConfigurationError

DEFAULT_SECONDS = 120.0


@dataclass(frozen=True, kw_only=True, eq=False)
class Policy:
    """What may be done when a call's outcome is unknown, and who must agree to the call."""

    recovery: Recovery = "reconcile"
    reconciler: Callable[..., Any] | None = None
    """It takes any of the tool's arguments, and a `Context` if it likes."""
    approval: Approval = False
    approval_expires: Duration | None = None
    timeout: Duration | None = None
    """By default the framework's own for this tool, or else 120 s."""
    fails_with: Failures = ()
    gates: Sequence[Gate] = ()
    _tools: dict[tuple[str, tuple[str, ...]], Tool[..., Any]] = field(
        default_factory=dict, init=False, repr=False
    )

    def _for(self, name: str, arguments: Collection[str]) -> Tool[..., Any]:
        """The policy as a tool with no body, which takes these. Raises `ConfigurationError`."""
        key = (name, tuple(arguments))
        if key not in self._tools:
            self._tools[key] = self._define(name, key[1])
        return self._tools[key]

    def _define(self, name: str, arguments: tuple[str, ...]) -> Tool[..., Any]:
        try:
            tool: Tool[..., Any] = Tool(
                Binding(dict, "sync", ()),
                AnyArguments(),
                name="policy",
                description="",
                recovery=self.recovery,
                # The framework may be the one to ask for approval.
                approval=self.approval or (self.approval_expires is not None and _never),
                approval_expires=self.approval_expires,
                timeout=DEFAULT_SECONDS if self.timeout is None else self.timeout,
                fails_with=self.fails_with,
                gates=self.gates,
                argument_names=arguments,
            )
            if self.reconciler is not None:
                tool.reconciler(self.reconciler)
        except ConfigurationError as error:
            problem = error.message.removeprefix("Tool 'policy': ")
            raise ConfigurationError(f"The policy of tool {name!r}: {problem}") from None
        return tool


def _never() -> bool:
    return False
