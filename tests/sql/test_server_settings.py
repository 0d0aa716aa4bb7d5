"""The main paths, on PostgreSQL servers whose valid settings are not the defaults."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from onceward.models.db.database import Database
from onceward.models.migrate import migrate
from onceward.models.reads import fleet_counts
from onceward.service.cleanup.retention import Collector
from onceward.workers.heartbeat import Heartbeat
from onceward.workers.sweeper import Sweeper
from tests.support.cluster import key
from tests.support.replication import query
from tests.support.rig import Rig
from tests.support.waiting import until
from tests.turns.parts import KIB, LEASE, Act, acting, results

TEXT = "Grüße \\n 'it\\'s' 100% 日本 \U0001f600\n"

UNUSUAL = {
    "default_transaction_isolation": "serializable",
    "TimeZone": "Pacific/Chatham",
    "DateStyle": "SQL, DMY",
    "IntervalStyle": "iso_8601",
    "client_encoding": "LATIN1",
    "standard_conforming_strings": "off",
    "backslash_quote": "off",
    "bytea_output": "escape",
    "extra_float_digits": "-3",
    "array_nulls": "off",
    "transform_null_equals": "on",
    "quote_all_identifiers": "on",
    "client_min_messages": "error",
    "plan_cache_mode": "force_generic_plan",
    "search_path": "Our Schema",
    "lock_timeout": "1ms",
    "statement_timeout": "5s",
}
ICU = "ENCODING 'UTF8' LOCALE_PROVIDER icu ICU_LOCALE 'sv-u-kn-ka-shifted'"


def create(postgres, options="", settings=None):
    name = f"db_{key()}"
    query(postgres.url, f"CREATE DATABASE {name} TEMPLATE template0 {options}")
    for setting, value in (settings or {}).items():
        query(postgres.url, f"ALTER DATABASE {name} SET {setting} = '{value}'")
    return postgres.database_url(name)


def as_plain_role(postgres, url, options=""):
    """It owns one schema, and may do nothing else."""
    role = f"role_{key()}"
    query(postgres.url, f"CREATE ROLE {role} LOGIN {options}")
    query(url, f"CREATE SCHEMA AUTHORIZATION {role}")
    return url.replace("postgres@", f"{role}@")


def exercise(url, redis_url):
    assert migrate(url)
    assert not migrate(url)
    blob = bytes(range(256)) * KIB
    with Rig(url, redis_url) as rig, ThreadPoolExecutor(8) as threads:
        client = rig.client
        run = rig.run(acting(Act(TEXT)), TEXT, session=TEXT.strip(), metadata={TEXT: 0.1 + 0.2})
        assert (run.status, run.session) == ("completed", TEXT.strip())
        assert (run.metadata, results(rig, run.id)[0].content) == ({TEXT: 0.1 + 0.2}, TEXT)
        assert abs(run.created_at - datetime.now(UTC)) < timedelta(minutes=5)
        assert list(client.stream(run.id, timeout=60))

        (spilled,) = results(rig, rig.run(acting(Act(blob))).id)
        assert client.read_artifact(spilled.artifact_id) == blob

        act = Act()
        agent = acting(act)
        node, held_id = rig.node(agent), rig.crash(agent, "after dispatch act")
        rig.advance(LEASE)
        Heartbeat(node.runtime, None).start()
        Sweeper(node.runtime, ["a"]).sweep()
        (held,) = rig.resume(agent, held_id).held
        assert rig.backend.read(fleet_counts.take).holds["a"].count == 1
        client.resolve(held_id, held.id, "done", result=TEXT, key=key())
        assert (rig.resume(agent, held_id).status, len(act.calls)) == ("completed", 1)

        queued = list(threads.map(lambda _: rig.submit("a", session="one"), range(16)))
        list(threads.map(rig.stop, queued))
        rig.do_chores(node)
        apart = [rig.submit("a") for _ in range(8)]
        assert set(threads.map(node.execute, apart)) == {"completed"}

        engine = sa.create_engine(
            rig.backend.database.url, poolclass=sa.NullPool, client_encoding="utf8"
        )
        with engine.begin() as own:
            joined = rig.submit("a", TEXT, session="own", transaction=own)
            replacing = rig.submit("a", session="own", if_busy="interrupt", transaction=own)
        assert [rig.resume(agent, it).status for it in (joined, replacing)] == [
            "cancelled",
            "completed",
        ]

        assert client.erase_session(TEXT.strip()).runs == 1
        rig.advance(100)
        assert Collector(rig.backend, timedelta(seconds=1)).collect().removed.runs == 28
        assert client.runs() == []


@pytest.mark.parametrize("pooled", [False, True])
def test_unusual_settings_and_collation_change_nothing(postgres, databases, redis_url, pooled):
    url = create(postgres, ICU, UNUSUAL)
    query(url, 'CREATE SCHEMA "Our Schema"')
    exercise(databases.pooler().url_of(url) if pooled else url, redis_url)
    assert query(url, "SELECT 1 FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_plain_role_in_a_sql_ascii_database_is_enough(postgres, redis_url):
    exercise(as_plain_role(postgres, create(postgres, "ENCODING 'SQL_ASCII'")), redis_url)


def test_a_narrow_encoding_is_warned_of_and_serves_the_text_that_it_can_hold(
    postgres, redis_url, caplog
):
    migrate(url := create(postgres, "ENCODING 'LATIN1'"))
    assert "encoding is LATIN1" in caplog.text
    with Rig(url, redis_url) as rig:
        assert rig.run(acting(Act("café")), "naïve").status == "completed"


def test_more_callers_than_the_server_allows_connections_take_turns(postgres):
    url = as_plain_role(postgres, create(postgres), "CONNECTION LIMIT 2")
    with closing(Database(url)) as database, ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: database.transact("", lambda _: time.sleep(0.02)), range(24)))


def test_connections_that_the_server_closes_when_idle_are_replaced_unnoticed(postgres, redis_url):
    migrate(url := create(postgres, settings={"idle_session_timeout": "500ms"}))
    open_to = "SELECT 1 FROM pg_stat_activity WHERE datname = %s"

    def idle_out(n=None):
        until(lambda: not query(postgres.url, open_to, sa.make_url(url).database))
        return "acted"

    with Rig(url, redis_url) as rig:
        rig.client.runs()
        idle_out()
        assert rig.run(acting(act := Act(idle_out))).status == "completed"
        assert len(act.calls) == 1
