"""A script's program, its runs and their journals."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import ValidationError

from onceward.core import codec
from onceward.core.engine.runs import RunRecord, RunSpec, Status, session_id
from onceward.core.scripts.ledger import Ledger
from onceward.core.scripts.programs import KIND, Header, Program, session_of
from onceward.core.scripts.records import EffectKeys, ScriptKeyKept
from onceward.models.db.tx import Tx
from onceward.models.engine import journal, runs
from onceward.models.tables.engine import EVENTS, RUNS
from onceward.models.tables.scripts import PROGRAMS


@dataclass(frozen=True, slots=True)
class OpenRun:
    id: str
    status: Status
    header: Header


def header_of(run: RunRecord) -> Header:
    return Header.model_validate(run.spec.details)


def runs_of(tx: Tx, owner: str, script_id: str) -> list[RunRecord]:
    """In order. A run's end and its successor commit together, and are seen together."""
    session = session_id(owner, session_of(script_id))
    query = sa.select(RUNS.c.id).where(RUNS.c.session_id == session, RUNS.c.kind == KIND)
    found: list[RunRecord] = []
    while True:
        ids = list(tx.execute(query.order_by(RUNS.c.position)).scalars())
        if ids == [run.id for run in found]:
            return found
        found = [run for run_id in ids if (run := runs.find(tx, run_id))]


def open_runs(tx: Tx, owner: str) -> list[OpenRun]:
    query = sa.select(RUNS.c.id, RUNS.c.status, RUNS.c.spec).where(
        RUNS.c.owner == owner, RUNS.c.kind == KIND, RUNS.c.ended_at.is_(None)
    )
    return [
        OpenRun(run_id, status, Header.model_validate(codec.decode(RunSpec, spec).details))
        for run_id, status, spec in tx.execute(query.order_by(RUNS.c.created_at, RUNS.c.id))
    ]


def read_ledger(tx: Tx, script_runs: Sequence[RunRecord]) -> Ledger:
    ledger = Ledger(header_of(script_runs[0]).script_id)
    for run in script_runs:
        catch_up(tx, ledger, run)
    return ledger


def read_ledger_through(tx: Tx, run: RunRecord) -> Ledger:
    """Up to this reading of the run, whatever has been written since."""
    found = runs_of(tx, run.owner, header_of(run).script_id)
    return read_ledger(tx, [*(other for other in found if other.position < run.position), run])


def catch_up(tx: Tx, ledger: Ledger, run: RunRecord) -> None:
    """Fold in what the ledger has not seen of this run's journal."""
    after = ledger.seq if ledger.run_id == run.id else 0
    try:
        events = journal.read(tx, run.id, after, run.seq)
    except ValidationError:
        raise ledger.damaged(f"an event of run {run.id} cannot be read") from None
    for event in events:
        ledger.apply(run.id, event.seq, event.at, event.data)
    if (ledger.run_id, ledger.seq) != (run.id, run.seq):
        raise ledger.damaged(f"the last events of run {run.id} are missing")


def effect_keys(tx: Tx, run: RunRecord) -> EffectKeys:
    if run.kind != KIND or not (run.config and run.config.needs):
        return EffectKeys(run.origin)
    query = sa.select(EVENTS).where(EVENTS.c.run_id == run.id, EVENTS.c.type == ScriptKeyKept.type)
    return EffectKeys(run.id, map(journal.to_event, tx.execute(query)))


def keep_program(tx: Tx, script_id: str, run_id: str, program: Program) -> None:
    row = {"run_id": run_id, "program": program.model_dump_json()}
    insert = tx.insert(PROGRAMS).values(script_id=script_id, **row)
    tx.execute(insert.on_conflict_do_update(index_elements=["script_id"], set_=row))


def read_program(tx: Tx, ledger: Ledger, header: Header) -> Program | None:
    query = sa.select(PROGRAMS.c.program).where(PROGRAMS.c.script_id == header.script_id)
    if (text := tx.execute(query).scalar()) is None:
        return None
    try:
        program = Program.model_validate_json(text)
    except ValidationError:
        raise ledger.damaged("its program cannot be read") from None
    if program.hash != header.hash:
        raise ledger.damaged("its program does not match its hash")
    return program


def drop_program(tx: Tx, script_id: str) -> None:
    tx.execute(PROGRAMS.delete().where(PROGRAMS.c.script_id == script_id))
