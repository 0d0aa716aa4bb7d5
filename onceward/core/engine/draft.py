"""A run as one commit will leave it.

Decisions change a draft and nothing else. `models.engine.commits` then writes it, but only if
the run's version is still the one that was read. So a decision is never applied to a run that has
moved on: its maker reads again and decides again.
"""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.artifacts import StagedArtifact
from onceward.core.engine.gates import GateChanges
from onceward.core.engine.progress import Progress
from onceward.core.engine.runs import RunConfig, RunRecord, Status
from onceward.core.engine.waits import WaitFor, is_known

_RENEW_BELOW = 0.6
"""A heartbeat that is on time keeps three quarters of the lease in hand."""

_ENDINGS: dict[str, Status] = {
    "completed": "completed",
    "failed": "failed",
    "interrupted": "cancelled",
}


@dataclass(frozen=True)
class Admission:
    """Leave to start one attempt within `dispatch_in` seconds. It is over by `quiet_in`."""

    effect: str
    attempt: int
    name: str
    recovery: str
    dispatch_in: float
    quiet_in: float
    effect_key: str | None = None
    """A tool call's. Its job is completed by this."""


@dataclass(slots=True)
class Changes:
    events: list[ev.EventData] = field(default_factory=list)
    admissions: list[Admission] = field(default_factory=list)
    artifacts: list[StagedArtifact] = field(default_factory=list)
    gates: GateChanges | None = None
    config: RunConfig | None = None
    lease_for: float | None = None
    """Take the lease for this long."""
    renew_for: float | None = None
    release: bool = False
    wake_in: float | None = None
    """With `release`: when a worker should take the run again, if time alone decides."""


class Draft:
    def __init__(self, run: RunRecord, journal: Iterable[ev.Event]) -> None:
        self.progress = Progress()
        self.changes = Changes()
        self._unknown: list[str] = []
        self.catch_up(run, journal)

    def catch_up(self, run: RunRecord, journal: Iterable[ev.Event]) -> None:
        """Take the row as it is now, and the events that follow those already applied."""
        self.run = run
        for event in journal:
            if isinstance(event.data, dict):
                self._unknown.append(f"event {event.type}")
            elif isinstance(event.data, ev.WaitStart) and not is_known(event.data.kind):
                self._unknown.append(f"wait {event.data.kind}")
            # A reader makes what it can of a newer journal, whose events may name unknown effects.
            with suppress(KeyError) if self._unknown else nullcontext():
                self.progress.apply(event.data, event.at)

    @property
    def unmet_needs(self) -> list[str]:
        """What a newer version has put in the run. With any, this one must not change it."""
        frozen = self.run.config.needs if self.run.config else ()
        stated = (*self.run.spec.needs, *frozen, *self._unknown)
        return needs.unmet(stated) if stated else []

    @property
    def closing(self) -> bool:
        """Whether the run may admit nothing more."""
        return self.run.stopped or self.progress.failure is not None or self.progress.finished

    def add(self, *events: ev.EventData) -> None:
        for data in events:
            self.progress.apply(data, self.run.now)
            self.changes.events.append(data)

    @property
    def next_wait_id(self) -> str:
        """Named after the event that starts the wait, so no two waits of a run share an id."""
        return f"w{self.run.seq + len(self.changes.events) + 1}"

    def wait(self, effect_id: str, wait: WaitFor, schema: dict[str, Any] | None = None) -> None:
        """Pause the effect. When the wait ends, it has its `answer` and is started again."""
        terms = (wait.expires_in, wait.outlasts_stop, schema)
        self.add(ev.WaitStart(self.next_wait_id, wait.kind, effect_id, wait.data, *terms))

    @property
    def at_gates(self) -> GateChanges:
        self.changes.gates = self.changes.gates or GateChanges()
        return self.changes.gates

    def freeze(self, config: RunConfig) -> None:
        if stated := [need for need in self.run.spec.needs if need not in config.needs]:
            config = replace(config, needs=(*config.needs, *stated))
        self.run.config = self.changes.config = config

    def require(self, need: str) -> None:
        """From now on, only a worker that meets this need may execute the run."""
        config = self.run.config
        assert config is not None
        if need not in config.needs:
            self.freeze(replace(config, needs=(*config.needs, need)))

    def attach(self, artifact: StagedArtifact) -> None:
        self.run.spilled_bytes += artifact.receipt.size
        self.changes.artifacts.append(artifact)

    def claim(self, token: str, worker: str, lease_seconds: float) -> None:
        """Take the run under a new epoch. If its last worker never let go, that is a takeover."""
        run = self.run
        run.epoch, run.claim, run.worker = run.epoch + 1, token, worker
        self.changes.lease_for = lease_seconds
        if run.lease_until is not None:
            run.takeovers += 1
            self.add(ev.RunTakenOver(run.epoch, worker))
        for effect in list(self.progress.effects.values()):
            if effect.phase == "admitted":
                self.add(ev.EffectUnknown(effect.id, effect.attempt, "worker_lost"))

    def renew(self, lease_seconds: float) -> None:
        """For the claim's holder: have the next commit renew a lease that is running low.

        The heartbeat skips a locked row, so it can keep missing a run that commits all the time.
        Renewing at every commit would rewrite the index of leases each time.
        """
        until = self.run.lease_until
        if until and (until - self.run.now).total_seconds() < lease_seconds * _RENEW_BELOW:
            self.changes.renew_for = lease_seconds

    def release(self, status: Status, wake_in: float | None = None) -> None:
        self.run.status = status
        self.changes.release, self.changes.wake_in = True, wake_in

    def requeue(self) -> None:
        """Have a worker look at the run, after a change from outside. One that has it will see."""
        if self.run.lease_until is None:
            self.release("reconciling" if self.progress.is_held else "queued", wake_in=0)

    @property
    def status(self) -> Status:
        """The status that writing this draft gives the run."""
        if self.progress.end:
            return _ENDINGS[self.progress.end.outcome]
        executing = self.run.lease_until is not None or self.changes.lease_for is not None
        if self.changes.release or not executing:
            return self.run.status
        return "reconciling" if self.progress.is_held else "running"
