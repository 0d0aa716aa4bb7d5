import asyncio
import os
import threading
from contextlib import contextmanager

import pytest
import sqlalchemy as sa
import sqlmodel
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session, scoped_session, sessionmaker

from onceward import AsyncClient, Client, ConfigurationError, NotMigrated, SessionBusy
from onceward.service import caller_transactions
from onceward.service.backend import Backend
from tests.client.agents import PLAIN
from tests.support.cluster import key

ORDER = sa.text("INSERT INTO orders VALUES (1)")
KINDS = {
    "connection": lambda engine: engine.connect(),
    "session": Session,
    "sqlmodel": sqlmodel.Session,
    "scoped": lambda engine: scoped_session(sessionmaker(engine)),
}


@pytest.fixture
def engine(rig):
    engine = sa.create_engine(rig.backend.database.url)
    with engine.begin() as connection:
        connection.execute(sa.text("CREATE TABLE orders (id integer)"))
    yield engine
    engine.dispose()


@pytest.fixture
def published(rig, monkeypatch):
    """Gives the runs woken so far, each with whether it could be seen when it was woken."""
    woken, publish = [], Backend.publish

    def note(backend, outbox):
        visible = {run.id for run in rig.client.runs()} if outbox.wakeups else set()
        woken.extend((it.run_id, it.run_id in visible) for it in outbox.wakeups)
        publish(backend, outbox)

    def settled():
        caller_transactions._publishers(os.getpid()).shutdown()
        caller_transactions._publishers.cache_clear()
        return woken

    monkeypatch.setattr(Backend, "publish", note)
    return settled


@contextmanager
def opened(kind, engine):
    db = KINDS[kind](engine)
    try:
        yield db
    finally:
        db.close()


def orders(rig):
    return len(rig.rows(sa.text("SELECT id FROM orders")))


def test_a_turn_exists_and_is_published_only_once_the_caller_commits(rig, engine, published):
    expected = []
    for kind in KINDS:
        with opened(kind, engine) as db:
            db.execute(ORDER)
            rig.client.submit("plain", "never", key=kind, transaction=db)
            db.rollback()
            run_id = rig.client.submit("plain", "go", key=kind, transaction=db).run_id
            db.execute(ORDER)
            assert len(rig.client.runs()) == orders(rig) == len(expected)
            assert published() == expected
            db.commit()
        expected.append((run_id, True))
        assert published() == expected
    assert orders(rig) == rig.backend.broker.depth("plain") == len(KINDS)
    assert rig.resume(PLAIN, run_id).status == "completed"


def test_a_slow_commit_is_waited_for(rig, engine, published):
    sa.event.listen(engine, "commit", lambda _: threading.Event().wait(0.1))
    with engine.begin() as db:
        run_id = rig.submit(PLAIN, transaction=db)
    assert published() == [(run_id, True)]


@pytest.mark.parametrize("kind", ["connection", "session"])
def test_a_turn_in_a_savepoint_shares_its_fate(rig, engine, published, kind):
    with opened(kind, engine) as db:
        db.execute(ORDER)
        with db.begin_nested():
            kept = rig.submit(PLAIN, transaction=db)
        undone = db.begin_nested()
        rig.submit(PLAIN, transaction=db)
        undone.rollback()
        assert published() == []
        db.commit()
    assert published() == [(kept, True)]
    assert [run.id for run in rig.client.runs()] == [kept]


def test_a_commit_that_fails_publishes_nothing(rig, engine, published):
    def fail(_):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError), engine.begin() as db:
        rig.submit(PLAIN, transaction=db)
        sa.event.listen(db, "commit", fail)
    assert published() == []


def test_a_refusal_leaves_the_callers_transaction_usable(rig, engine):
    rig.submit(PLAIN, session="s")
    with Session(engine) as db, db.begin():
        db.execute(ORDER)
        with pytest.raises(SessionBusy):
            rig.client.submit("plain", "go", key="k", session="s", if_busy="reject", transaction=db)
        rig.client.submit("plain", "other", key="k", session="s", transaction=db)
    assert (orders(rig), len(rig.client.runs())) == (1, 2)


def test_the_async_client_joins_async_and_sync_transactions(
    rig, engine, published, database_url, redis_url
):
    url = engine.url if engine.name == "postgresql" else engine.url.set("sqlite+aiosqlite")
    client = AsyncClient("alice", database_url=database_url, broker_url=redis_url)

    async def submit(db):
        return (await client.submit("plain", "go", key=key(), transaction=db)).run_id

    async def main():
        kept, async_engine = [], create_async_engine(url)
        for opening in (AsyncSession(async_engine), async_engine.connect()):
            async with opening as db:
                await submit(db)
                await db.rollback()
                kept.append(await submit(db))
                await db.commit()
                with pytest.raises(ConfigurationError, match="with AsyncClient"):
                    rig.submit(PLAIN, transaction=db)
        with opened("scoped", engine) as db:
            kept.append(await submit(db))
            db.commit()
        await async_engine.dispose()
        assert sorted(published()) == sorted((run_id, True) for run_id in kept)
        assert {run.id for run in await client.runs()} == set(kept)
        await client.close()

    asyncio.run(main())


def test_a_transaction_on_another_database_is_told_from_a_missing_migration(sqlite_rig, tmp_path):
    url = f"sqlite:///{tmp_path / 'application.db'}"
    engine = sa.create_engine(url)
    with engine.connect() as db:
        db.exec_driver_sql("PRAGMA journal_mode=WAL")
    with engine.begin() as db, pytest.raises(ConfigurationError, match="another database"):
        sqlite_rig.submit(PLAIN, transaction=db)
    client = Client("alice", database_url=url, broker_url=sqlite_rig.settings.broker_url)
    with client, engine.begin() as db, pytest.raises(NotMigrated):
        client.submit("plain", "go", key="k", transaction=db)
    engine.dispose()


def test_a_connection_in_autocommit_mode_is_refused(rig, engine):
    with engine.connect() as db, pytest.raises(ConfigurationError, match="autocommit"):
        rig.submit(PLAIN, transaction=db.execution_options(isolation_level="AUTOCOMMIT"))


def test_an_application_that_sends_sqlites_begin_itself_can_be_joined(sqlite_rig):
    url = sqlite_rig.backend.database.url
    engine = sa.create_engine(url, connect_args={"isolation_level": None})
    sa.event.listen(engine, "begin", lambda db: db.exec_driver_sql("BEGIN"))
    with engine.connect() as db:
        run_id = sqlite_rig.submit(PLAIN, transaction=db)
        db.commit()
    engine.dispose()
    assert [run.id for run in sqlite_rig.client.runs()] == [run_id]
