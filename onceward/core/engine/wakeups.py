"""What a commit asks the broker to publish. A wake-up holds ids only, and may be lost."""

from dataclasses import dataclass
from typing import Literal

Chore = Literal["stop", "spill", "notify"]


@dataclass(frozen=True, slots=True)
class TurnWakeUp:
    """Execute this run. An urgent one resumes started work, and overtakes the backlog."""

    run_id: str
    agent: str
    urgent: bool = False


@dataclass(frozen=True, slots=True)
class ChoreWakeUp:
    """Do a short job for a run. `ref` names the artifact to spill or the event to deliver."""

    chore: Chore
    run_id: str
    ref: str = ""


WakeUp = TurnWakeUp | ChoreWakeUp
