"""What a database library gives, as plain data. None of those libraries is imported."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

NOT_LOADED = "<not loaded>"

_QUERIES = {"django.QuerySet", "django.RawQuerySet", "django.Page", "sqlalchemy.Query"}
_WITHHELD = "password"


def load_rows(value: Any) -> Any:
    """A query as a list, and a row or a mapped object as a dict. Anything else as it is.

    It may ask the database, and raises what a query raises. Relations are not followed.
    """
    kind: Any = type(value)
    ancestry = _ancestry(kind)
    if ancestry & _QUERIES:
        return list(value)
    if "django.BaseManager" in ancestry:
        return list(value.all())
    if _is_cursor_of_a_write(value, ancestry):  # Asked for a row, it would raise.
        return []
    if "sqlite3.Row" in ancestry:
        return _named(value.keys(), value)
    if "sqlalchemy.Row" in ancestry:
        return _named(value._fields, value)
    if "sqlalchemy.RowMapping" in ancestry:
        return dict(value)
    if "django.Model" in ancestry:
        return _columns(value, (it.attname for it in value._meta.concrete_fields), {})
    if hasattr(kind, "_sa_class_manager") and hasattr(value, "_sa_instance_state"):
        return _mapped(value)
    return value


@lru_cache(maxsize=1024)
def _ancestry(kind: type) -> frozenset[str]:
    return frozenset(f"{str(it.__module__).partition('.')[0]}.{it.__name__}" for it in kind.__mro__)


def _is_cursor_of_a_write(value: Any, ancestry: frozenset[str]) -> bool:
    if "sqlalchemy.CursorResult" in ancestry:
        return not value.returns_rows
    is_cursor = hasattr(type(value), "fetchall") and hasattr(value, "description")
    # A named cursor of psycopg2's has no description until its first fetch.
    return is_cursor and value.description is None and not getattr(value, "name", None)


def _named(names: Iterable[str], values: Iterable[Any]) -> dict[str, Any]:
    """A join may give two columns one name, and neither is to be lost."""
    row: dict[str, Any] = {}
    for name, value in zip(names, values, strict=True):
        while name in row:
            name += "_"
        row[name] = value
    return row


def _mapped(value: Any) -> Any:
    state = value._sa_instance_state
    mapper, fields = state.mapper, getattr(type(value), "model_fields", None)
    names = [it.key for it in mapper.column_attrs if not it.deferred or it.key in state.dict]
    if fields is not None:  # SQLModel's own serializer leaves out what a commit has expired.
        if not state.expired_attributes:
            return value
        names = [name for name in names if name in fields and not fields[name].exclude]
    keys = (mapper.get_property_by_column(column).key for column in mapper.primary_key)
    return _columns(value, names, dict(zip(keys, state.identity or (), strict=False)))


def _columns(value: Any, names: Iterable[str], known: dict[str, Any]) -> dict[str, Any]:
    row = {}
    for name in names:
        if name != _WITHHELD:
            try:
                row[name] = getattr(value, name)
            except Exception:  # Its session has closed. What the tool did is done all the same.
                row[name] = known.get(name, NOT_LOADED)
    return row
