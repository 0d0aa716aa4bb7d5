"""Commands that set things up or start servers."""

import typer

from onceward.cli.common import command, emit, settings

app = typer.Typer()


@command(app)
def migrate() -> None:
    """Create the tables, or bring them up to date."""
    from onceward.models.migrate import migrate

    changed = migrate(settings().database_url)
    emit({"changed": changed}, f"The database is {'now' if changed else 'already'} up to date.")
