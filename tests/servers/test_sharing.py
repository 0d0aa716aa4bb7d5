"""What tests share to save time must not carry anything from one test to the next."""

import json
import os
import signal

import psycopg
import pytest

from tests.support.databases import Recycler
from tests.support.forking import PythonProcess
from tests.support.rig import Rig
from tests.support.waiting import until

IDENTITY = "SELECT oid FROM pg_database WHERE datname = current_database()"


def query(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.description and cursor.fetchall()


@pytest.fixture(scope="module")
def recycler(postgres):
    return Recycler(postgres)


def test_a_wiped_database_is_empty_and_closed_to_its_last_borrower(recycler, redis_url):
    url = recycler.take()
    identity = query(url, IDENTITY)
    with Rig(url, redis_url) as rig:
        rig.submit("agent")
    with psycopg.connect(url, autocommit=True) as straggler:
        recycler.give_back(url)
        with pytest.raises(psycopg.OperationalError):
            straggler.execute("SELECT 1")
    with pytest.raises(psycopg.OperationalError, match="does not exist"):
        psycopg.connect(url)
    url = recycler.take()
    assert query(url, IDENTITY) == identity
    assert query(url, "SELECT * FROM onceward_runs") == []


@pytest.mark.parametrize(
    "change",
    [
        "CREATE TABLE orders ()",
        "ALTER TABLE onceward_runs ALTER agent DROP NOT NULL",
        "ALTER DATABASE {name} SET work_mem = '1MB'",
        "ANALYZE",
        "DELETE FROM onceward_alembic_version",
        "DROP TABLE onceward_alembic_version",
    ],
)
def test_a_database_in_which_more_than_rows_has_changed_is_not_lent_again(recycler, change):
    url = recycler.take()
    identity = query(url, IDENTITY)
    query(url, change.format(name=url.rpartition("/")[2]))
    recycler.give_back(url)
    assert query(recycler.take(), IDENTITY) != identity


def start(log, *arguments, **env):
    process = PythonProcess("tests.servers.program", arguments, log, env=os.environ | env)
    until(lambda: "\n" in process.output())
    return process, json.loads(process.output().splitlines()[0])


def test_a_forked_program_has_its_own_environment_and_ends_as_any_other(tmp_path):
    first, seen = start(tmp_path / "first", "exit", GIVEN="1")
    assert seen == {"group": first.pid, "given": "1", "arguments": ["exit"]}
    assert first.wait(60) == 3
    assert first.output().endswith("at exit\n")
    second, seen = start(tmp_path / "second")
    assert seen == {"group": second.pid, "given": None, "arguments": []}
    assert second.running
    second.kill()
    assert second.wait() == -signal.SIGKILL


def test_a_program_with_another_python_path_gets_an_interpreter_of_its_own(tmp_path):
    (tmp_path / "elsewhere.py").write_text("import sys; print('onceward' in sys.modules)")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    with PythonProcess("elsewhere", [], tmp_path / "log", env=env) as process:
        assert (process.wait(60), process.output()) == (0, "False\n")
