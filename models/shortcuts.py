"""The commonest commits, each as one PostgreSQL statement.

A shortcut writes exactly what the general transaction would, or nothing. It then returns None,
and the caller takes the general way, which finds out why. Within one statement other rows are seen
as of its start, so every condition here is on a row that the statement itself locks or updates.
"""

from datetime import UTC

from onceward.core import codec
from onceward.core import events as ev
from onceward.core.commands import Command
from onceward.core.draft import Draft
from onceward.core.runs import session_id
from onceward.core.wakeups import TurnWakeUp
from onceward.models import boundaries, journal
from onceward.models.database import Database
from onceward.models.runs import NewRun
from onceward.models.sessions import REPUBLISH_SECONDS
from onceward.models.tx import Outbox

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
         active_seconds, spilled_bytes)
    SELECT %(run_id)s, %(owner)s, %(session)s, %(session_id)s, position, %(kind)s, %(agent)s,
           %(spec)s, 'queued', false, 1 + is_new,
           CASE WHEN is_head THEN now() + %(wake_in)s * interval '1 second' END,
           %(message_bytes)s, now(), 0, 0, 0, 0, 0, 0, 0, 0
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

# JSON has no raw newline, so one string carries the events more cheaply than an array does.
_PROGRESS = """
    UPDATE onceward_runs SET
        version = version + 1, status = %(status)s, seq = %(seq)s, takeovers = %(takeovers)s,
        requests = %(requests)s, lost_requests = %(lost_requests)s, tool_calls = %(tool_calls)s,
        input_tokens = %(input_tokens)s, output_tokens = %(output_tokens)s,
        active_seconds = %(active_seconds)s, message_bytes = message_bytes + %(more_bytes)s,
        wake_at = NULL, {changes}
    WHERE id = %(run_id)s AND version = %(read_version)s {condition}
    RETURNING id, epoch, worker, lease_until
), journal AS (
    INSERT INTO onceward_events (run_id, seq, type, at, data)
    SELECT id, %(read_seq)s + n, type, now(), data
    FROM run, unnest(string_to_array(%(types)s, ' '), string_to_array(%(texts)s, E'\\n'))
        WITH ORDINALITY AS event (type, data, n)
"""

_ADMISSION = """
), admission AS (
    INSERT INTO onceward_admissions
        (run_id, effect, attempt, name, recovery, epoch, worker, dispatch_by, quiet_at)
    SELECT id, %(effect)s, %(attempt)s, %(name)s, %(recovery)s, epoch, worker,
           now() + %(dispatch_in)s * interval '1 second', now() + %(quiet_in)s * interval '1 second'
    FROM run
)
SELECT lease_until, now() FROM run
"""

_CLAIM = """
        epoch = %(epoch)s, claim = %(claim)s, worker = %(worker)s, parked = false, lacking = NULL,
        config = coalesce(config, %(new_config)s),
        lease_until = now() + %(lease_for)s * interval '1 second'"""

CLAIM_AND_ADMIT = "WITH run AS (" + _PROGRESS.format(changes=_CLAIM, condition="") + _ADMISSION
SETTLE_AND_ADMIT = (
    "WITH run AS (" + _PROGRESS.format(changes="lacking = NULL", condition="") + _ADMISSION
)
SETTLE_AND_END = f"""
WITH last AS (
    SELECT FROM onceward_sessions
    WHERE id = %(session_id)s AND head = %(position)s AND accepted = %(position)s
    FOR UPDATE
), run AS ({
    _PROGRESS.format(
        changes="lease_until = NULL, ended_at = now()", condition="AND EXISTS (SELECT FROM last)"
    )
}), idle AS (
    UPDATE onceward_sessions SET head = head + 1
    WHERE id = %(session_id)s AND EXISTS (SELECT FROM run)
)
SELECT lease_until, now() FROM run
"""

_NEED_OTHER_ROWS = (ev.WaitStart, ev.ModelTurnedAway, ev.RunHeld, ev.RunTakenOver)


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
        "wake_in": REPUBLISH_SECONDS,
        "message_bytes": entries.message_bytes,
        "created": entries.texts[0],
        "start": entries.texts[1],
    }
    row = database.commit_statement(command.action, ACCEPT, values)
    return Outbox([TurnWakeUp(new.id, new.agent)] if row[0] else []) if row else None


def write(database: Database, name: str, draft: Draft) -> Outbox | None:
    """Write a draft that admits one effect, or that ends the last run of its session."""
    run, changes = draft.run, draft.changes
    statement = _statement_for(draft)
    if statement is None:
        return None
    entries = journal.encode(changes.events)
    values = boundaries.run_values(draft, entries)
    values.update(read_seq=run.seq, types=" ".join(entries.types), texts="\n".join(entries.texts))
    if changes.admissions:
        values.update(vars(changes.admissions[0]))
    else:
        values.update(session_id=run.session_id, position=run.position)
    row = database.commit_statement(name, statement, values)
    if row is None:
        return None
    run.lease_until, run.now = row[0], row[1].astimezone(UTC)
    boundaries.mark_written(draft)
    rested = [run.id] if changes.release else []
    return Outbox(changed=[run.id], rested=rested, written=[(run, changes.events)])


def _statement_for(draft: Draft) -> str | None:
    changes = draft.changes
    if changes.artifacts or any(isinstance(data, _NEED_OTHER_ROWS) for data in changes.events):
        return None
    claiming = changes.lease_for is not None
    if len(changes.admissions) == 1 and not changes.release:
        return CLAIM_AND_ADMIT if claiming else None if changes.config else SETTLE_AND_ADMIT
    plain = not (claiming or changes.config or changes.admissions or draft.progress.has_waited)
    return SETTLE_AND_END if draft.progress.end and plain else None
