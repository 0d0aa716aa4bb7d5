"""For an application that keeps its own tables in Onceward's database, and uses Alembic."""

_PREFIX = "onceward_"


def alembic_include_name(name: str | None, type_: str, parent_names: object = None) -> bool:
    """Give this to `context.configure(include_name=...)`, so that autogenerate ignores our tables.

    It goes by their prefix, so it also covers those that a newer version has added.
    """
    return not (type_ == "table" and name is not None and name.startswith(_PREFIX))
