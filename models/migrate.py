"""Creating the tables, upgrading them, and checking that they are current."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from onceward.core.errors import ConfigurationError
from onceward.core.settings import load_settings
from onceward.models.db import deadlines
from onceward.models.db.database import Database
from onceward.models.db.tx import Tx
from onceward.models.reads import fleet_counts

if TYPE_CHECKING:
    from alembic.script import ScriptDirectory

log = logging.getLogger("onceward.database")

VERSION_TABLE = "onceward_alembic_version"
_SLOWER_FACTOR = 360
"""Building an index on a large table takes far longer than any other statement."""
_SCRIPTS = Path(__file__).with_name("migrations")


def migrate(url: str) -> bool:
    """Bring the database up to date, and say whether that changed anything.

    It is one transaction, and any number of processes may try at once.
    """
    from alembic import command
    from alembic.config import Config

    def upgrade(tx: Tx) -> bool:
        tx.lock_name("migrate")
        if not _behind(tx):
            return False
        _warn_of_encoding(tx)
        config = Config(attributes={"connection": tx.connection})
        config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
        command.upgrade(config, "heads")
        return True

    seconds = load_settings().statement_seconds
    database = Database(url, stall_seconds=1200, statement_seconds=seconds)
    try:
        if database.path and not database.path.exists():
            database.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database.path.touch(mode=0o600)
        with deadlines.scaled(_SLOWER_FACTOR):
            return database.transact("migrate", upgrade)[0]
    except OSError as error:
        raise ConfigurationError(f"Cannot create {database.path}: {error.strerror}.") from None
    finally:
        database.close()


def check_migrated(database: Database) -> None:
    if database.read(_behind):
        raise database.not_migrated()


def _warn_of_encoding(tx: Tx) -> None:
    """Not refused, since it may be an application's own database, whose text all fits."""
    if encoding := fleet_counts.narrow_encoding(tx):
        log.warning(
            "The database's encoding is %s, which cannot hold all that a model or a tool may say. "
            "Prefer a database made with CREATE DATABASE ... ENCODING 'UTF8'.",
            encoding,
        )


def _behind(tx: Tx) -> bool:
    """A revision that this version does not know is a newer one, as during a rolling upgrade."""
    if not sa.inspect(tx.connection).has_table(VERSION_TABLE):
        return True
    applied = set(tx.execute(sa.text(f"SELECT version_num FROM {VERSION_TABLE}")).scalars())
    scripts = _scripts()
    known = {script.revision for script in scripts.walk_revisions()}
    return applied <= known and applied != set(scripts.get_heads())


def _scripts() -> "ScriptDirectory":
    from alembic.script import ScriptDirectory

    return ScriptDirectory(str(_SCRIPTS))
