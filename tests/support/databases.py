"""Lending SQL databases to tests."""

import contextlib
import sqlite3
from uuid import uuid4

import psycopg
import pytest
from psycopg import sql

DIALECTS = ("sqlite", "postgresql")
SQLITE_FIRST = ("sqlite", pytest.param("postgresql", marks=pytest.mark.long))

# Any change to a definition or a setting writes a new version of one of these rows, and ANALYZE
# changes `reltuples`. Objects below 16384 are PostgreSQL's own.
_DEFINITIONS = """
    SELECT oid, xmin::text || reltuples FROM pg_class WHERE oid >= 16384
    UNION ALL SELECT attrelid, xmin::text FROM pg_attribute WHERE attrelid >= 16384
    UNION ALL SELECT oid, xmin::text FROM pg_constraint WHERE oid >= 16384
    UNION ALL SELECT oid, xmin::text FROM pg_namespace WHERE nspname !~ '^pg_'
    UNION ALL SELECT oid, xmin::text FROM pg_proc WHERE oid >= 16384
    UNION ALL SELECT oid, xmin::text FROM pg_trigger WHERE oid >= 16384
    UNION ALL SELECT setrole, xmin::text FROM pg_db_role_setting
        WHERE setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
    ORDER BY 1, 2
"""
_TABLES = "pg_class WHERE oid >= 16384 AND relkind = 'r'"
_MOST_PAGES = 200
"""A database that has held many rows gets other query plans than a new one."""


class Databases:
    """A migrated database is as good as a copy of a template that is migrated once."""

    def __init__(self, folders, start_postgres, start_pooler, *, pooled):
        self._folders, self._pooled = folders, pooled
        self.pooler = start_pooler
        self.postgres = start_postgres
        self._sqlite_template = self._recycler = None

    @contextlib.contextmanager
    def borrow(self, dialect, *, migrated=True):
        if dialect == "sqlite":
            yield self._migrated_sqlite() if migrated else f"sqlite:///{self._new_path()}"
            return
        server = self.postgres()
        if migrated:
            recycler = self._recycler = self._recycler or Recycler(server)
            url, give_back = recycler.take(), recycler.give_back
        else:
            url, give_back = server.create_database(), server.drop_database
        try:
            yield self.pooler().url_of(url) if self._pooled else url
        finally:
            give_back(url)

    def _new_path(self):
        return self._folders.mktemp(f"sqlite-{uuid4().hex[:12]}", numbered=False) / "onceward.db"

    def _migrated_sqlite(self):
        if self._sqlite_template is None:
            _migrate(f"sqlite:///{(template := self._new_path())}")
            self._sqlite_template = template
        # Copying the file would miss whatever is still in the write-ahead log.
        with (
            contextlib.closing(sqlite3.connect(self._sqlite_template)) as source,
            contextlib.closing(sqlite3.connect(path := self._new_path())) as copy,
        ):
            source.backup(copy)
        return f"sqlite:///{path}"


class Recycler:
    """Wipes a PostgreSQL database for the next test, at a fraction of the cost of making one.

    It gets a new name, so nothing that an earlier test left running can reach it. One in which
    more than rows has changed is dropped.
    """

    def __init__(self, server):
        self._server, self._free = server, []
        self._template = server.create_database()
        _migrate(self._template)
        with psycopg.connect(self._template, autocommit=True) as connection:
            names = connection.execute(f"SELECT relname FROM {_TABLES}")
            tables = [sql.Identifier(name) for (name,) in names]
            self._seeded = [it for it in tables if _rows(connection, it)]
            self._as_new = self._describe(connection)
        empty = [sql.SQL("DELETE FROM {}").format(it) for it in tables if it not in self._seeded]
        # As a replica, it checks no foreign keys, and so the order does not matter.
        self._wipe = sql.SQL("; ").join([sql.SQL("SET session_replication_role = replica"), *empty])
        # A database cannot be copied while anything is connected to it.
        server.disconnect(self._template)

    def take(self):
        return self._free.pop() if self._free else self._server.create_database(self._template)

    def give_back(self, url):
        try:
            url = self._server.rename_database(url)
            with psycopg.connect(url, autocommit=True) as connection:
                if self._describe(connection) == self._as_new and _pages(connection) < _MOST_PAGES:
                    connection.execute(self._wipe)
                    self._free.append(url)
                    return
        except psycopg.Error:
            pass  # The test dropped it, or one of its tables.
        self._server.drop_database(url)

    def _describe(self, connection):
        definitions = connection.execute(_DEFINITIONS).fetchall()
        return definitions, [_rows(connection, table) for table in self._seeded]


def _rows(connection, table):
    return connection.execute(sql.SQL("SELECT * FROM {}").format(table)).fetchall()


def _pages(connection):
    query = f"SELECT sum(pg_relation_size(oid)) / 8192 FROM {_TABLES}"
    return connection.execute(query).fetchone()[0]


def _migrate(url):
    from onceward.models.migrate import migrate

    migrate(url)
