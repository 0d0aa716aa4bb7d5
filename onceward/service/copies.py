"""Copies of a run's artifacts. A retry or a fork must outlive the run that it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from onceward.core.api.commands import Command
from onceward.core.engine.artifacts import StagedArtifact
from onceward.core.engine.draft import Draft
from onceward.core.engine.events import Event
from onceward.core.engine.needs import explain
from onceward.core.engine.runs import RunRecord, derived_id
from onceward.core.errors import Conflict
from onceward.models.db.tx import Tx
from onceward.models.engine import artifacts as artifact_rows
from onceward.models.engine import commands, journal
from onceward.service import artifacts
from onceward.service.backend import Backend


@dataclass(slots=True)
class ArtifactCopies:
    by_run: dict[str, list[StagedArtifact]] = field(default_factory=dict)
    """By the id of the run that has the originals."""
    renamed: dict[str, str] = field(default_factory=dict)


def read_artifacts(
    backend: Backend, owner: str, run_ids: Iterable[str], namespace: str
) -> ArtifactCopies:
    """Called outside the command's transaction, since the bytes may be in a slow store."""
    copies = ArtifactCopies()
    for receipt in backend.read(lambda tx: artifact_rows.of_runs(tx, list(run_ids))):
        id = copies.renamed[receipt.id] = derived_id(namespace, f"copy:{receipt.id}")
        staged = StagedArtifact(replace(receipt, id=id), artifacts.read(backend, owner, receipt.id))
        copies.by_run.setdefault(receipt.run_id, []).append(staged)
    return copies


def is_recorded(backend: Backend, command: Command) -> bool:
    """If so, it gets its first receipt, whatever has become of what it copied."""
    return backend.read(lambda tx: commands.find(tx, command.id)) is not None


def whole_journal(tx: Tx, run: RunRecord) -> list[Event]:
    """Only a version that understands all of a journal can tell what to take from it."""
    events = journal.read(tx, run.id)
    if lacking := Draft(run, events).unmet_needs:
        message = f"{explain(run.agent, lacking)} Upgrade this process, and try again."
        raise Conflict(message, code="newer_version_needed")
    return events
