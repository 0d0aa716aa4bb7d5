"""Creating the tables, upgrading them, and checking that they are current."""

from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from onceward.core.errors import ConfigurationError
from onceward.models.database import Database
from onceward.models.tx import Tx

if TYPE_CHECKING:
    from alembic.script import ScriptDirectory

VERSION_TABLE = "onceward_alembic_version"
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
        config = Config(attributes={"connection": tx.connection})
        config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
        command.upgrade(config, "heads")
        return True

    database = Database(url, stall_seconds=600)
    try:
        if database.path and not database.path.exists():
            database.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            database.path.touch(mode=0o600)
        return database.transact("migrate", upgrade)[0]
    except OSError as error:
        raise ConfigurationError(f"Cannot create {database.path}: {error.strerror}.") from None
    finally:
        database.close()


def check_migrated(database: Database) -> None:
    if database.read(_behind):
        raise database.not_migrated()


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
