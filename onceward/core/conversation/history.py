"""How much of a session the model is shown. The journal itself stays whole."""

from dataclasses import dataclass, field

from onceward.core.errors import ConfigurationError
from onceward.core.limits import KIB

BYTES_PER_TOKEN = 3
"""Lower than any common tokenizer's ratio for prose, so that the estimate errs towards fitting."""


@dataclass(frozen=True, slots=True, kw_only=True)
class History:
    """Show the newest whole turns within both bounds, so no call is parted from its result."""

    turns: int = 50
    tokens: int | None = None
    """An estimate. By default, half of the model's context window."""
    summary: bool = False
    """Have a model sum up the turns that leave the window, and show that in their place."""
    summary_model: str | None = None
    """The name of the model that does so, if not the agent's own."""

    def __post_init__(self) -> None:
        for name, value in (("turns", self.turns), ("tokens", self.tokens or 0)):
            if type(value) is not int or value < 0:
                raise ConfigurationError(
                    f"History.{name} must be a whole number, 0 or more, not {value!r}."
                )
        if not isinstance(self.summary, bool):
            raise ConfigurationError(f"History.summary is True or False, not {self.summary!r}.")
        if self.summary_model is not None and not (
            self.summary and self.summary_model and isinstance(self.summary_model, str)
        ):
            raise ConfigurationError(
                "History.summary_model takes a model's name, such as "
                "'anthropic:claude-haiku-4-5', and needs summary=True."
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class PastCall:
    """A tool call of a turn that is not shown whole. Its arguments and result are excerpts."""

    position: int
    tool: str
    status: str
    read_only: bool = False
    arguments: str | None = None
    result: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class SummaryPlace:
    position: int
    """Of the run whose journal holds the text."""
    before: int
    """It covers the turns before this position."""
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Window:
    """What the model is shown of earlier turns, which are named by position in their session.

    It is journalled when it changes, and later turns go on with it. So their requests begin
    alike, which a provider's cache needs, and any request can be rebuilt.
    """

    first: int = 0
    abridged: tuple[int, ...] = ()
    withheld: tuple[int, ...] = ()
    """Turns that may hold what the provider's filter refused."""
    files_from: int = 0
    """The files of turns before this one are left out, as the provider may have refused one."""
    calls: tuple[PastCall, ...] = ()
    """What the tools did in turns before `first`."""
    earlier_calls: dict[str, int] = field(default_factory=dict)
    """By tool, how many more calls there is no room to list."""
    summary: SummaryPlace | None = None
    oldest: int = 0
    """The session's oldest turn at the time. If that is gone, retention has been at work."""
    turns: int | None = None
    budget: int | None = None
    """The bounds under which `first` was chosen."""
    learned: dict[str, int] = field(default_factory=dict)
    """Context windows in tokens, as overflows have shown them, by the model's `cooldown_key`."""


def summary_bytes(window: Window) -> int:
    """How much of a summary is shown."""
    return min(max((window.budget or 0) // 5, KIB), 16 * KIB)
