"""The commonest commits, each as one PostgreSQL statement.

A shortcut writes exactly what the general transaction would, or nothing. It then returns None,
and the caller takes the general way. It takes only the events, changes and columns that are listed
here, so whatever is added elsewhere goes the general way by itself.

Within one statement other rows are seen
as of its start, so every condition here is on a row that the statement itself locks or updates.
"""

import re
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC
from operator import attrgetter
from typing import Any

from pydantic_core import to_json

from onceward.core import codec
from onceward.core.api.commands import Command
from onceward.core.engine import events as ev
from onceward.core.engine.draft import Changes, Draft
from onceward.core.engine.priorities import RANKS
from onceward.core.engine.runs import RunRecord, RunSpec, session_id
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import Unavailable
from onceward.core.limits import KIB
from onceward.models.db.batching import Batcher
from onceward.models.db.database import Database
from onceward.models.db.tx import Outbox
from onceward.models.engine import commits, journal
from onceward.models.engine.runs import NewRun
from onceward.models.engine.sessions import REPUBLISH_SECONDS

ACCEPT = """
WITH command AS (
    INSERT INTO onceward_commands
        (id, digest, action, owner, key, session_id, run_id, receipt, created_at)
    VALUES (%(command)s, %(digest)s, %(action)s, %(owner)s, %(key)s, %(session_id)s, %(run_id)s,
            %(receipt)s, now())
    ON CONFLICT DO NOTHING
    RETURNING id
), session AS (
    INSERT INTO onceward_sessions AS s (id, owner, name, accepted, head)
    SELECT %(session_id)s, %(owner)s, %(session)s, 1, 1 FROM command
    ON CONFLICT (id) DO UPDATE SET accepted = s.accepted + 1
    RETURNING accepted AS position, accepted = head AS is_head, (accepted = 1)::int AS is_new
), run AS (
    INSERT INTO onceward_runs
        (id, owner, session, session_id, position, kind, agent, spec, status, parked, seq, wake_at,
         message_bytes, created_at, version, epoch, takeovers, requests, lost_requests, tool_calls,
         active_seconds, spilled_bytes, priority)
    SELECT %(run_id)s, %(owner)s, %(session)s, %(session_id)s, position, %(kind)s, %(agent)s,
           %(spec)s, 'queued', false, 1 + is_new,
           CASE WHEN is_head THEN now() + %(wake_in)s * interval '1 second' END,
           %(message_bytes)s, now(), 0, 0, 0, 0, 0, 0, 0, 0, %(priority)s
    FROM session
), journal AS (
    INSERT INTO onceward_events (run_id, seq, type, at, data)
    SELECT %(run_id)s, n + is_new, type, now(), data
    FROM session, (VALUES (0, 'session/created', %(created)s::text), (1, 'turn/start', %(start)s))
        AS event (n, type, data)
    WHERE n + is_new > 0
)
SELECT is_head FROM session
"""

# The planner takes any record set for 100 rows, and would then scan a table that is small now and
# keep that plan as it grows. The filter on `one` brings its estimate down to a row. Locked rows are
# skipped, so that no run waits for another's lock. JSON has no raw newline, so one string carries
# a run's events.
WRITE = """
WITH batch AS (
    SELECT * FROM json_to_recordset(%(batch)s) AS batch (
        one int, n int, run_id uuid, read_version int, status text, seq int, takeovers int,
        epoch int, claim text, worker text, lease_for float8, new_config text,
        requests int, lost_requests int, tool_calls int, input_tokens bigint, output_tokens bigint,
        cached_tokens bigint, reasoning_tokens bigint, cost_nanos bigint, usage_checksum bigint,
        active_seconds float8, more_bytes bigint, read_seq int, types text, texts text,
        effect text, attempt int, name text, recovery text, dispatch_in float8, quiet_in float8,
        effect_key uuid, ending bool, session_id uuid, position int
    ) WHERE one = 1
), free AS (
    SELECT * FROM batch
    WHERE CASE WHEN NOT ending OR EXISTS (
        SELECT FROM onceward_sessions s
        WHERE s.id = batch.session_id AND head = batch.position AND accepted = batch.position
        FOR UPDATE SKIP LOCKED
    ) THEN EXISTS (
        SELECT FROM onceward_runs r WHERE r.id = batch.run_id FOR NO KEY UPDATE SKIP LOCKED
    ) END
), run AS (
    UPDATE onceward_runs r SET
        version = r.version + 1, status = b.status, seq = b.seq, takeovers = b.takeovers,
        epoch = b.epoch, claim = b.claim, worker = b.worker,
        config = coalesce(b.new_config, r.config),
        requests = b.requests, lost_requests = b.lost_requests, tool_calls = b.tool_calls,
        input_tokens = b.input_tokens, output_tokens = b.output_tokens,
        cached_tokens = b.cached_tokens, reasoning_tokens = b.reasoning_tokens,
        cost_nanos = b.cost_nanos, usage_checksum = b.usage_checksum,
        active_seconds = b.active_seconds, message_bytes = r.message_bytes + b.more_bytes,
        lease_until = CASE WHEN NOT b.ending
            THEN coalesce(now() + b.lease_for * interval '1 second', r.lease_until) END,
        ended_at = CASE WHEN b.ending THEN now() END, wake_at = NULL, parked = false, lacking = NULL
    FROM free b
    WHERE r.id = b.run_id AND r.version = b.read_version
    RETURNING b.*, r.lease_until
), journal AS (
    INSERT INTO onceward_events (run_id, seq, type, at, data)
    SELECT run_id, read_seq + number, type, now(), data
    FROM run, unnest(string_to_array(types, ' '), string_to_array(texts, E'\\n'))
        WITH ORDINALITY AS event (type, data, number)
), admission AS (
    INSERT INTO onceward_admissions
        (run_id, effect, attempt, name, recovery, epoch, worker, dispatch_by, quiet_at, effect_key)
    SELECT run_id, effect, attempt, name, recovery, epoch, worker,
           now() + dispatch_in * interval '1 second', now() + quiet_in * interval '1 second',
           effect_key
    FROM run WHERE effect IS NOT NULL
), idle AS (
    UPDATE onceward_sessions s SET head = s.head + 1
    FROM run WHERE run.ending AND s.id = run.session_id
)
SELECT n, lease_until, now() FROM run
"""

READ_NEW = """
SELECT run.* FROM unnest(string_to_array(%(ids)s, ' ')::uuid[]) AS wanted, LATERAL (
    SELECT r.id::text, owner, session, session_id::text, position, kind, agent, parent_id::text,
           spec, version, seq, wake_at, spilled_bytes, now(),
           (SELECT data FROM onceward_events e WHERE e.run_id = r.id AND e.seq = r.seq
            AND type = 'turn/start')
    FROM onceward_runs r
    WHERE r.id = wanted AND epoch = 0 AND config IS NULL AND wake_at IS NOT NULL
        AND stop_requested_at IS NULL
    LIMIT 1
) AS run
"""

_EVENTS = frozenset(
    {
        ev.StepStart,
        ev.ModelRequested,
        ev.AssistantMessage,
        ev.UserMessage,
        ev.HistoryWindow,
        ev.ToolCalled,
        ev.ToolAdmitted,
        ev.ToolResulted,
        ev.ValueRecorded,
        ev.TurnEnd,
    }
)
_CHANGES = ("events", "admissions", "config", "lease_for", "renew_for", "release")
_other_changes = attrgetter(*(it.name for it in fields(Changes) if it.name not in _CHANGES))
_NONE = _other_changes(Changes())
_VALUES = {
    *re.findall(r"(\w+) \w+[,\n]", WRITE[WRITE.index("AS batch (") : WRITE.index(") WHERE")]),
    # These follow from the changes that are allowed: no takeover, pause or artifact is.
    *("taking", "releasing", "wake_in", "spilled_bytes"),
}
_LARGEST_WRITE = 256 * KIB


def accept(database: Database, command: Command, receipt: object, new: NewRun) -> Outbox | None:
    """Take an unused key and queue its run, which has no artifact and no parent."""
    entries = journal.encode([ev.SessionCreated(new.session), ev.TurnStart(new.agent, new.message)])
    values = {
        "command": command.id,
        "digest": command.digest,
        "action": command.action,
        "key": command.key,
        "receipt": codec.encode(receipt),
        "owner": new.owner,
        "session": new.session,
        "session_id": session_id(new.owner, new.session),
        "run_id": new.id,
        "kind": new.kind,
        "agent": new.agent,
        "spec": codec.encode(new.spec),
        "priority": RANKS[new.spec.priority],
        "wake_in": REPUBLISH_SECONDS,
        "message_bytes": entries.message_bytes,
        "created": entries.texts[0],
        "start": entries.texts[1],
    }
    database.probe(f"before commit {command.action}")
    for (is_head,) in database.run_statement(ACCEPT, values):
        database.probe(f"after commit {command.action}")
        return Outbox([TurnWakeUp(new.id, new.agent)] if is_head else [])
    return None


class Shortcuts:
    """A worker's shortcuts. What its runs ask for at the same time goes in one statement."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._write = Batcher(self._write_all)
        self._read = Batcher(self._read_all)

    def read_new(self, run_id: str) -> Draft | None:
        """The run, if it has never been claimed and can start now."""
        row = self._read(run_id) if self._database.postgresql else None
        return _new_draft(*row) if row else None

    def write(self, name: str, draft: Draft) -> Outbox | None:
        """Write a draft that admits at most one effect, or ends the last run of its session."""
        run, changes = draft.run, draft.changes
        if not (self._database.postgresql and _is_plain(draft)):
            return None
        entries = journal.encode(changes.events)
        if entries.message_bytes > _LARGEST_WRITE:
            return None
        values = commits.run_values(draft, entries)
        if not values.keys() <= _VALUES:
            return None
        values["read_seq"] = run.seq
        values["types"], values["texts"] = " ".join(entries.types), "\n".join(entries.texts)
        if changes.admissions:
            values.update(vars(changes.admissions[0]))
        else:
            values["session_id"], values["position"] = run.session_id, run.position
        self._database.probe(f"before commit {name}")
        row = self._write(values)
        if row is None:
            return None
        self._database.probe(f"after commit {name}")
        run.lease_until, run.now = row[1], row[2].astimezone(UTC)
        commits.mark_written(draft)
        rested = [run.id] if changes.release else []
        return Outbox(changed=[run.id], rested=rested, written=[(run, changes.events)])

    def _write_all(self, batch: Sequence[dict[str, Any]]) -> list[tuple[Any, ...] | None]:
        for n, values in enumerate(batch):
            values["one"], values["n"] = 1, n
        rows = self._database.run_statement(WRITE, {"batch": to_json(batch).decode()})
        written = {row[0]: row for row in rows}
        return [written.get(n) for n in range(len(batch))]

    def _read_all(self, run_ids: Sequence[str]) -> list[tuple[Any, ...] | None]:
        try:
            rows = self._database.run_statement(READ_NEW, {"ids": " ".join(run_ids)})
        except Unavailable:
            rows = []
        found = {row[0]: row for row in rows if row[-1]}
        return [found.get(run_id) for run_id in run_ids]


def _is_plain(draft: Draft) -> bool:
    changes = draft.changes
    if _other_changes(changes) != _NONE:
        return False
    if not _EVENTS.issuperset(map(type, changes.events)) or draft.unmet_needs:
        return False
    if draft.progress.end:
        return not (changes.admissions or draft.progress.open_waits or draft.progress.queued)
    return len(changes.admissions) <= 1 and not changes.release


def _new_draft(*row: Any) -> Draft:
    id, owner, session, session_id, position, kind, agent, parent_id = row[:8]
    spec, version, seq, wake_at, spilled_bytes, now, start = row[8:]
    run = RunRecord(
        id=id,
        owner=owner,
        session=session,
        session_id=session_id,
        position=position,
        kind=kind,
        agent=agent,
        parent_id=parent_id,
        spec=codec.decode(RunSpec, spec),
        version=version,
        seq=seq,
        wake_at=wake_at,
        spilled_bytes=spilled_bytes,
        now=now.astimezone(UTC),
    )
    draft = Draft(run, ())
    draft.progress.apply(codec.decode(ev.TurnStart, start), run.now)
    return draft
