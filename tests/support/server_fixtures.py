"""Real servers as fixtures. Each pytest process starts one Redis and one PostgreSQL, on first use.

A `module_` fixture is the same as its namesake, but lasts for a whole test file.
"""

import contextlib
import functools
import os
from collections import deque

import pytest
import redis

from onceward.workers.servers import RedisServer
from tests.support.databases import DIALECTS, SQLITE_FIRST, Databases
from tests.support.pgbouncer import PgBouncer
from tests.support.postgres import PostgresServer
from tests.support.s3 import S3Server

# A developer's own settings must not lead a test to a real database, bucket or provider.
SCRUBBED_PREFIXES = (
    *("ONCEWARD_", "CELERY_", "FLOWER_", "PG", "AWS_", "OTEL_", "LOGFIRE_"),
    *("OPENAI_", "ANTHROPIC_", "AZURE_OPENAI_", "PYDANTIC_AI_", "LANGCHAIN_", "LANGSMITH_"),
)


def pytest_addoption(parser):
    parser.addoption(
        "--pgbouncer",
        action="store_true",
        help="reach the shared PostgreSQL through PgBouncer in transaction mode",
    )


def pytest_configure():
    for name in list(os.environ):
        if name.startswith(SCRUBBED_PREFIXES) or name.endswith("_API_KEY"):
            del os.environ[name]
    # Without these, boto3 would read ~/.aws, and ask a cloud's metadata service for credentials.
    os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    # Without this, the OpenAI Agents SDK would send a trace of every run to OpenAI.
    os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"


@pytest.hookimpl(tryfirst=True)  # Before `-m` chooses.
def pytest_collection_modifyitems(items):
    for item in items:
        if marker := item.get_closest_marker("first_on"):
            given = item.callspec.params.values() if hasattr(item, "callspec") else ()
            if any(it in DIALECTS and it not in marker.args for it in given if isinstance(it, str)):
                item.add_marker(pytest.mark.long)


class RedisDatabases:
    """Lends the numbered databases of one server, each to one borrower at a time.

    Pub/sub channels are not divided by database, so all borrowers share them.
    """

    def __init__(self, server):
        self.server = server
        # Oldest first, so a straggler from one test does not write into the next one's database.
        self._free = deque(range(1, server.databases))

    @contextlib.contextmanager
    def borrow(self):
        number = self._free.popleft()
        url = self.server.database_url(number)
        try:
            with redis.Redis.from_url(url) as client:
                client.flushdb()
            yield url
        finally:
            self._free.append(number)


@pytest.fixture(scope="session")
def redis_databases(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), databases=256) as server:
        yield RedisDatabases(server)


@pytest.fixture
def redis_url(redis_databases):
    """An empty Redis database, never number 0."""
    with redis_databases.borrow() as url:
        yield url


@pytest.fixture(scope="module")
def module_redis_url(redis_databases):
    with redis_databases.borrow() as url:
        yield url


@pytest.fixture
def own_redis(tmp_path_factory):
    """A running `RedisServer` that the test may kill."""
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres(databases):
    """The shared `PostgresServer`. Do not stop it."""
    return databases.postgres()


@pytest.fixture
def own_postgres():
    """A running `PostgresServer` that the test may stop."""
    with PostgresServer() as server:
        yield server


@pytest.fixture(scope="session")
def databases(tmp_path_factory, pytestconfig):
    with contextlib.ExitStack() as stack:
        # Started on first use, so tests of SQLite alone do not pay for it.
        postgres = functools.cache(lambda: stack.enter_context(PostgresServer()))
        pooler = functools.cache(lambda: stack.enter_context(PgBouncer(postgres())))
        pooled = pytestconfig.getoption("--pgbouncer")
        yield Databases(tmp_path_factory, postgres, pooler, pooled=pooled)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture
def s3(s3_server, monkeypatch):
    """The shared `S3Server`, with its settings in the environment."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return s3_server


@pytest.fixture(params=DIALECTS)
def empty_database_url(request, databases):
    """A database with no tables, once for each dialect."""
    with databases.borrow(request.param, migrated=False) as url:
        yield url


@pytest.fixture(params=DIALECTS)
def database_url(request, databases):
    """A migrated database, once for each dialect."""
    with databases.borrow(request.param) as url:
        yield url


@pytest.fixture(params=SQLITE_FIRST)
def any_database_url(request, databases):
    """For what should not depend on the database: SQLite, and PostgreSQL in the long suite."""
    with databases.borrow(request.param) as url:
        yield url


@pytest.fixture(scope="module", params=DIALECTS)
def module_database_url(request, databases):
    with databases.borrow(request.param) as url:
        yield url


@pytest.fixture
def postgres_url(databases):
    with databases.borrow("postgresql") as url:
        yield url


@pytest.fixture(scope="module")
def module_postgres_url(databases):
    with databases.borrow("postgresql") as url:
        yield url


@pytest.fixture
def sqlite_url(databases):
    with databases.borrow("sqlite") as url:
        yield url
