"""Artifacts from a tool's result to their removal, on a real S3 server."""

import random
from contextlib import contextmanager
from datetime import timedelta

import pytest

from onceward import Client, Unavailable
from onceward.adapters.stores.s3 import S3Store
from onceward.models.engine import store_folders
from onceward.models.tables.engine import CHUNKS
from onceward.service.cleanup.retention import Collector
from tests.data.parts import DAY, contents
from tests.support.rig import Rig
from tests.tickets.desk import refused
from tests.turns.parts import MIB, Act, acting, count

DATA = random.Random(7).randbytes(MIB + 7)


@pytest.fixture
def bucket(s3, monkeypatch):
    url = s3.create_bucket()
    monkeypatch.setenv("ONCEWARD_ARTIFACT_URL", f"{url}/app")
    return url.removeprefix("s3://")


@pytest.fixture
def rig(bucket, postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        yield rig


def spill(rig, data=DATA):
    run = rig.run(acting(Act(data)), session="s")
    return run.id, run.artifacts[0].id


@contextmanager
def outage(s3, bucket, backend):
    """The server stops answering, and this backend is quick to give up on it."""
    patient = backend.store
    backend.store = S3Store(bucket, "app", timeout=timedelta(milliseconds=50))
    s3.process.freeze()
    try:
        yield
    finally:
        s3.process.thaw()
        backend.store = patient


def test_a_spill_moves_to_s3_is_read_by_range_and_is_collected(s3, bucket, rig, monkeypatch):
    run_id, artifact_id = spill(rig, DATA * 9)
    assert (rig.do_chores(rig.node()), count(rig, CHUNKS)) == (["moved"], 0)
    assert f"<Key>app/{run_id}/spill/{artifact_id}</Key>" in s3.request("GET", bucket)
    monkeypatch.delenv("ONCEWARD_ARTIFACT_URL")
    urls = rig.settings.model_dump(include={"database_url", "broker_url"})
    with Client("alice", **urls) as client:
        assert client.read_artifact(artifact_id, 8 * MIB - 5, 10) == (DATA * 9)[8 * MIB - 5 :][:10]
    rig.advance(DAY)
    assert Collector(rig.backend, timedelta(hours=1)).collect().removed.artifacts == 1
    assert "<Key>" not in s3.request("GET", bucket)


def test_in_an_outage_bytes_are_read_from_sql_and_are_moved_later(s3, bucket, rig):
    node = rig.node()
    with outage(s3, bucket, node.runtime.backend):
        _, artifact_id = spill(rig)
        with pytest.raises(Unavailable):
            rig.do_chores(node)
        assert rig.client.read_artifact(artifact_id) == DATA
    assert (rig.do_chores(node), count(rig, CHUNKS)) == (["moved"], 0)
    assert rig.client.read_artifact(artifact_id) == DATA
    refused("spill_in_flight", rig.client.erase_owner)  # The write that timed out may yet land.
    rig.advance(store_folders.WRITE_SECONDS)
    rig.client.erase_owner()
    assert set(contents(rig)) == {"onceward_commands"}


def test_an_erasure_in_an_outage_fails_and_is_finished_by_repeating_it(s3, bucket, rig):
    spill(rig)
    rig.do_chores(rig.node())
    with outage(s3, bucket, rig.client._scope.backend):
        refused("store_unavailable", rig.client.erase_session, "s")
    assert set(contents(rig)) == {"onceward_commands", "onceward_areas"}
    rig.client.erase_session("s")
    assert "<Key>" not in s3.request("GET", bucket)
    assert set(contents(rig)) == {"onceward_commands"}
