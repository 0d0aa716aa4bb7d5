"""Scripts as a client sees them."""

from dataclasses import dataclass
from typing import Any

from onceward.core.api.views import Held, Wait
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.runs import Status
from onceward.core.scripts.errors import Evidence, ScriptFailure, Timings
from onceward.core.scripts.programs import Restart


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkpoint:
    name: str
    state: Any
    action: int
    """The last action that it covers."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ScriptStatus:
    script_id: str
    name: str
    hash: str
    target: str | None
    restart: Restart
    status: Status
    run_id: str
    """The latest run. Approvals and holds are decided on it."""
    runs: list[str]
    revision: int
    """How many records the script has."""
    action: int
    """The number of the last action that it asked for."""
    checkpoint: Checkpoint | None
    error: ScriptFailure | None
    resumable: bool
    obstacle: ScriptFailure | None
    """What `resume` would raise, for a script that has failed or is held."""
    held: list[Held]
    waits: list[Wait]
    result: Artifact | None
    output: Artifact | None
    """What the script's last process printed."""
    evidence: Evidence | None
    timings: Timings


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenScript:
    script_id: str
    name: str
    status: Status
    target: str | None
    holds_target: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ScriptRuntime:
    available: bool
    """Whether a live worker takes scripts."""
    workers: int
    scripts: list[OpenScript]
    """This owner's scripts that have not ended, the oldest first."""
