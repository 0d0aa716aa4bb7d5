"""`migrate`, on both databases."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from onceward import Client, NotMigrated
from onceward.models.db.urls import parse_url
from onceward.models.migrate import VERSION_TABLE, migrate
from onceward.models.schema import metadata
from tests.support.cluster import ROOT


@contextmanager
def connected(url):
    with sa.create_engine(parse_url(url), poolclass=sa.NullPool).begin() as connection:
        yield connection


def schema(connection):
    """Unlike Alembic's comparison, this sees checks, keys and the conditions of partial indexes."""
    inspector = sa.inspect(connection)

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        return str(value)

    return {
        (table, kind): sorted((plain(item) for item in read(table)), key=lambda it: it["name"])
        for table in inspector.get_table_names()
        if table != VERSION_TABLE
        for kind, read in {
            "columns": inspector.get_columns,
            "key": lambda table: [inspector.get_pk_constraint(table)],
            "indexes": inspector.get_indexes,
            "unique": inspector.get_unique_constraints,
            "checks": inspector.get_check_constraints,
        }.items()
    }


def test_the_migrated_schema_is_the_declared_one(database_url):
    with connected(database_url) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
        migrated = schema(connection)
        metadata.drop_all(connection)
        metadata.create_all(connection)
        assert migrated == schema(connection)


def test_migrate_is_repeatable_and_leaves_the_applications_tables_alone(
    empty_database_url, redis_url
):
    url, theirs = empty_database_url, ("alembic_version", "runs")
    with connected(url) as connection:
        for table in theirs:
            connection.exec_driver_sql(f"CREATE TABLE {table} AS SELECT 'theirs' AS version_num")
    with Client("alice", database_url=url, broker_url=redis_url) as client:
        with pytest.raises(NotMigrated, match="onceward migrate"):
            client.submit("a", "go", key="k")
        assert migrate(url)
        run_id = client.submit("a", "go", key="k").run_id
        assert not migrate(url)
        assert client.get(run_id).status == "queued"
    with connected(url) as connection:
        inspector = sa.inspect(connection)
        names = inspector.get_table_names()
        names += [index["name"] for table in names for index in inspector.get_indexes(table)]
        assert {name for name in names if not name.startswith("onceward")} == set(theirs)
        for table in theirs:
            assert connection.exec_driver_sql(f"SELECT * FROM {table}").all() == [("theirs",)]


AT_ONCE = """
import multiprocessing, sys
import alembic.command, psycopg, sqlalchemy.dialects.postgresql.psycopg
from onceward.models.migrate import migrate

forking = multiprocessing.get_context("fork")
barrier = forking.Barrier(4)

def one(url):
    barrier.wait()
    return migrate(url)

with forking.Pool(4) as pool:
    print(sum(pool.map(one, [sys.argv[1]] * 4, chunksize=1)))
"""


@pytest.mark.first_on("postgresql")
def test_of_processes_that_migrate_at_once_one_does_the_work_and_all_succeed(empty_database_url):
    command = [sys.executable, "-c", AT_ONCE, empty_database_url]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert (done.stdout, done.returncode) == ("1\n", 0), done.stderr


@pytest.mark.parametrize("scheme", ["postgres", "postgresql", " postgresql+psycopg2"])
def test_a_postgresql_url_works_as_hosts_hand_it_out(module_postgres_url, redis_url, scheme):
    url = f"{scheme}:{module_postgres_url.partition(':')[2]}?sslmode=prefer\n"
    assert not migrate(url)
    with Client("alice", database_url=url, broker_url=redis_url) as client:
        assert client.runs() == []
