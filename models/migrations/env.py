"""Alembic's entry point. `models.migrate` supplies a connection that is in a transaction."""

from alembic import context

from onceward.models.migrate import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
