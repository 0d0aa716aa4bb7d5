"""Through PgBouncer in transaction mode. `pytest --pgbouncer` sends any other test that way too."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from onceward.models.db.database import Database
from onceward.models.migrate import migrate
from tests.support.cluster import Cluster, key
from tests.support.pgbouncer import SERVER_CONNECTIONS
from tests.support.rig import Rig
from tests.tickets.desk import refused
from tests.turns.parts import LEASE, Act, acting


@pytest.fixture
def pooled_url(databases, postgres_url):
    return databases.pooler().url_of(postgres_url)


def prepared_after_repeats(url):
    database = Database(url)
    try:
        for number in range(10):
            database.read(lambda tx, n=number: tx.execute(sa.select(sa.literal(n))).one())
        query = sa.text("SELECT count(*) FROM pg_prepared_statements")
        return database.read(lambda tx: tx.execute(query).scalar())
    finally:
        database.close()


def test_statements_are_prepared_on_a_direct_connection_and_never_through_a_pooler(
    postgres, databases
):
    assert prepared_after_repeats(postgres.url) > 0
    assert prepared_after_repeats(databases.pooler().url_of(postgres.url)) == 0


def test_migrating_keys_takeovers_holds_and_erasure_work_through_it(databases, redis_url):
    with databases.borrow("postgresql", migrated=False) as url:
        url, act = databases.pooler().url_of(url), Act()
        assert migrate(url)
        with Rig(url, redis_url) as rig, ThreadPoolExecutor(8) as pool:
            agent = acting(act)
            receipts = set(pool.map(lambda _: rig.client.submit("a", "go", key="k"), range(16)))
            assert len(receipts) == 1
            run_id = receipts.pop().run_id
            rig.crash_at(rig.node(agent), run_id, "after dispatch act")
            held = rig.resume(agent, run_id, after=LEASE).held[0]
            rig.client.resolve(run_id, held.id, "done", result="sent", key=key())
            list(pool.map(lambda node: node.execute(run_id), [rig.node(agent) for _ in range(4)]))
            assert (rig.client.get(run_id).status, len(act.calls)) == ("completed", 1)
            assert rig.client.erase_owner().runs == 1
            refused("erased", rig.client.submit, "a", "go", key="k")


def test_a_worker_with_more_slots_than_server_connections_does_each_effect_once(
    pooled_url, redis_url, tmp_path
):
    slots = SERVER_CONNECTIONS * 4
    with Cluster(pooled_url, redis_url, tmp_path) as cluster:
        client, world = cluster.client, cluster.world
        cluster.worker("tests.fleet.app:fleet", "--concurrency", slots)
        gated = [cluster.submit("twice", "gated", metadata={"gated": True}) for _ in range(slots)]
        world.wait_for("gated", slots)
        client.stop(gated[0], key=key())
        ordered = [cluster.submit("once", "ordered", session="s") for _ in range(5)]
        world.open("gated")
        world.open("gated again")
        asking = cluster.run("asks", "approved")
        client.approve(asking.id, asking.waits[0].id, key=key())
        statuses = [cluster.ended(run_id).status for run_id in [*gated, *ordered, asking.id]]
        assert statuses == ["cancelled"] + ["completed"] * (len(statuses) - 1)
        assert sorted(world.entries("gated")) == sorted(gated)
        assert sorted(world.entries("gated again")) == sorted(gated[1:])
        assert (world.entries("ordered"), world.count("approved")) == (ordered, 1)
