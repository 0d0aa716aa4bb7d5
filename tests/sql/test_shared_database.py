"""An application that keeps its own tables, and its own Alembic, in Onceward's database."""

import re
import subprocess
import sys

import pytest

from onceward.models.db.urls import parse_url

pytestmark = pytest.mark.first_on("postgresql")

ENV = """
import sqlalchemy as sa
from alembic import context
from sqlmodel import Field, SQLModel

import onceward.models.schema  # As any use of the client does.
from onceward import alembic_include_name


class Order(SQLModel, table=True):
    id: int = Field(primary_key=True)


plain = sa.MetaData()
sa.Table("order", plain, sa.Column("id", sa.Integer, primary_key=True))

with sa.create_engine({url!r}).begin() as connection:
    connection.exec_driver_sql("CREATE TABLE retired (id integer)")
    context.configure(connection=connection, {options})
    context.run_migrations()
"""


def autogenerate(folder, url, options):
    """The operations of the upgrade that `alembic revision --autogenerate` writes."""
    url = parse_url(url).render_as_string(hide_password=False)
    (folder / "versions").mkdir()
    (folder / "alembic.ini").write_text("[alembic]\nscript_location = .\npath_separator = os\n")
    (folder / "script.py.mako").write_text(
        "revision = 'a'\ndown_revision = None\n'''${upgrades}'''"
    )
    (folder / "env.py").write_text(ENV.format(url=url, options=options))
    command = [sys.executable, "-m", "alembic", "revision", "--autogenerate"]
    subprocess.run(command, cwd=folder, check=True)
    (revision,) = (folder / "versions").glob("*.py")
    return set(re.findall(r"op\.(\w+)\((?:op\.f\()?'(\w+)'", revision.read_text()))


@pytest.mark.parametrize(
    "options",
    [
        "target_metadata=SQLModel.metadata",
        pytest.param("target_metadata=plain, include_schemas=True", marks=pytest.mark.long),
    ],
)
def test_autogenerate_with_the_filter_sees_only_the_applications_tables(
    tmp_path, database_url, options
):
    found = autogenerate(tmp_path, database_url, f"{options}, include_name=alembic_include_name")
    assert found == {("create_table", "order"), ("drop_table", "retired")}


@pytest.mark.long
def test_without_the_filter_it_would_drop_ours(tmp_path, sqlite_url):
    found = autogenerate(tmp_path, sqlite_url, "target_metadata=SQLModel.metadata")
    assert ("drop_table", "onceward_runs") in found
