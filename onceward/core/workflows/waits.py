"""What a workflow waits for, besides approvals and children."""

from dataclasses import dataclass

from onceward.core import quoting
from onceward.core.engine.waits import WaitFor


@dataclass(frozen=True)
class Sleep(WaitFor):
    kind = "sleep"

    def describe(self) -> str:
        return "the end of a sleep"


@dataclass(frozen=True)
class EventWait(WaitFor):
    """`client.workflows.send` answers it."""

    kind = "event"

    name: str

    def describe(self) -> str:
        return f"the event {quoting.quote(self.name)}"
