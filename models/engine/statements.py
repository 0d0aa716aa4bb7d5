"""The PostgreSQL statements of the shortcuts."""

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
SELECT n, lease_until, now(), NULL, NULL FROM run
"""

# A run may also end with one queued behind it, or owe a notification of its end. Every part of a
# statement costs time even if it has no row, so this is a second one.
WRITE_MORE = (
    WRITE.replace("position int\n", "position int, notify text\n")
    .replace(
        "    ) THEN EXISTS (",
        """    ) OR CASE WHEN EXISTS (
        SELECT FROM onceward_sessions s
        WHERE s.id = batch.session_id AND head = batch.position FOR UPDATE SKIP LOCKED
    ) THEN EXISTS (
        SELECT FROM onceward_runs r
        WHERE r.session_id = batch.session_id AND r.position = batch.position + 1
            AND r.status = 'queued' AND r.stop_requested_at IS NULL
        FOR NO KEY UPDATE SKIP LOCKED
    ) END THEN EXISTS (""",
    )
    .replace(
        ")\nSELECT n, lease_until, now(), NULL, NULL FROM run",
        f"""), following AS (
    UPDATE onceward_runs r SET wake_at = now() + interval '{REPUBLISH_SECONDS} seconds'
    FROM run WHERE run.ending AND r.session_id = run.session_id AND r.position = run.position + 1
    RETURNING run.n, r.id::text, r.agent
), owed AS (
    INSERT INTO onceward_chores (run_id, chore, ref, created_at, wake_at)
    SELECT run_id, 'notify', notify, now(), now() + interval '{REPUBLISH_SECONDS} seconds'
    FROM run WHERE notify IS NOT NULL
    ON CONFLICT DO NOTHING
)
SELECT n, lease_until, now(), id, agent FROM run LEFT JOIN following USING (n)""",
    )
)

BEGIN_NOTIFYING = """
UPDATE onceward_chores c SET tries = 1, wake_at = now() + %(seconds)s * interval '1 second'
FROM onceward_runs r, onceward_events e
WHERE c.run_id = %(run_id)s AND c.chore = 'notify' AND c.ref = %(ref)s AND c.tries IS NULL
    AND r.id = %(run_id)s AND e.run_id = %(run_id)s AND e.seq = %(seq)s
RETURNING r.owner, r.session, r.spec, e.type, e.at, e.data
"""

FINISH_CHORE = """
DELETE FROM onceward_chores WHERE run_id = %(run_id)s AND chore = %(chore)s AND ref = %(ref)s
RETURNING 1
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
