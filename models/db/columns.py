"""Column types and expressions that mean the same on PostgreSQL and SQLite."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import registry
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlmodel import Field, SQLModel

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        "ck": "%(table_name)s_%(constraint_name)s_ck",
        "fk": "%(table_name)s_%(column_0_N_name)s_fk",
    }
)


class Table(SQLModel, registry=registry(metadata=metadata)):
    """The base of every table. Its metadata is ours alone, so an application's stays untouched."""


def table_of(row: type[Table]) -> sa.Table:
    return metadata.tables[str(row.__tablename__)]


class _UnixTime(sa.TypeDecorator[datetime]):
    impl = sa.Float
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


class _UtcTime(sa.TypeDecorator[datetime]):
    """In a local zone, the gap between two times across a clock change is an hour out."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else value.astimezone(UTC)


INSTANT = _UtcTime().with_variant(_UnixTime(), "sqlite")
ID = sa.String(36).with_variant(postgresql.UUID(as_uuid=False), "postgresql")


def column(
    kind: Any = sa.Text,
    *,
    primary_key: bool = False,
    null: bool = False,
    default: str | None = None,
) -> Any:
    return Field(
        sa_column=sa.Column(
            kind,
            primary_key=primary_key,
            nullable=null,
            autoincrement=False,
            server_default=default,
        )
    )


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> sa.Index:
    condition = sa.text(where)
    return sa.Index(
        name, *columns, unique=unique, postgresql_where=condition, sqlite_where=condition
    )


class _Now(FunctionElement[datetime]):
    type = INSTANT
    inherit_cache = True


class shifted(FunctionElement[datetime]):
    """`shifted(instant, seconds)`. It is NULL if either is."""

    type = INSTANT
    inherit_cache = True


def now(plus: float | sa.ColumnElement[Any] | None = None) -> sa.ColumnElement[datetime]:
    """The database's clock, the only one that decides anything, plus some seconds."""
    return _Now() if plus is None else shifted(_Now(), plus)


@compiles(_Now, "postgresql")
def _now_on_postgresql(element: _Now, compiler: SQLCompiler, **kw: Any) -> str:
    # now() would be the start of the transaction, which may be the caller's and long past.
    return "statement_timestamp()"


@compiles(_Now)
def _now_on_sqlite(element: _Now, compiler: SQLCompiler, **kw: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(shifted, "postgresql")
def _shifted_on_postgresql(element: shifted, compiler: SQLCompiler, **kw: Any) -> str:
    instant, seconds = (compiler.process(clause, **kw) for clause in element.clauses)
    return f"({instant} + CAST({seconds} AS float8) * interval '1 second')"


@compiles(shifted)
def _shifted_on_sqlite(element: shifted, compiler: SQLCompiler, **kw: Any) -> str:
    instant, seconds = (compiler.process(clause, **kw) for clause in element.clauses)
    return f"({instant} + {seconds})"
