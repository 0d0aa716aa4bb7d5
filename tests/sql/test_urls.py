"""Database URLs, as people write them."""

from contextlib import closing

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from onceward import ConfigurationError
from onceward.models.db.database import Database
from onceward.models.db.urls import parse_url
from tests.support.replication import query


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "/shop",
        "db",
        "db:6432/shop?sslmode=require&options=-c%20search_path%3Dapp",
        "me@db/shop",
        "me:@db/shop",
        "me:p%40ss@db/sh%20op",
        "me:a/b?c#d:e@db/shop",
        "me@server:pw@db/shop?application_name=a@b",
        "me:pw@[::1]:5432/shop",
        "me:pw@/shop?host=/run/postgresql",
        "me:pw@/shop?host=a:1&host=b:2",
    ],
)
def test_a_url_with_one_host_means_what_it_does_to_sqlalchemy(rest):
    assert parse_url(f"postgres://{rest}") == sa.make_url(f"postgresql+psycopg://{rest}")


def test_a_url_may_list_several_hosts():
    database = Database("postgresql://me:pw@a:5433,b,[::1]:5434/shop?sslmode=require")
    _, options = sa.create_engine(database.url).dialect.create_connect_args(database.url)
    assert (options["host"], options["port"]) == ("a,b,::1", "5433,,5434")
    assert (options["password"], options["sslmode"]) == ("pw", "require")
    assert str(database) == "postgresql://me:***@a:5433,b,[::1]:5434/shop"


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(["secret", *"@@/?:#&=,[1"]), min_size=1, max_size=7).map("".join))
def test_a_raw_password_is_read_whole_or_refused_and_never_shown(password):
    try:
        database = Database(f"postgresql://me:{password}@db:5432/shop")
    except ConfigurationError as error:
        shown = error.message
        assert "Percent-encode" in shown
    else:
        shown = str(database)
        assert (database.url.password, shown) == (password, "postgresql://me:***@db:5432/shop")
    assert "secret" not in shown


def test_a_password_with_a_raw_at_sign_signs_in(own_postgres):
    query(own_postgres.url, "CREATE ROLE me LOGIN PASSWORD 'sword@fish'")
    own_postgres.stop()
    (own_postgres.data / "pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
    own_postgres.start()
    with closing(Database(own_postgres.url.replace("postgres@", "me:sword@fish@"))) as database:
        assert database.read(lambda tx: tx.execute(sa.text("SELECT user")).scalar()) == "me"
