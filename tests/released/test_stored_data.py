"""What a released version stored opens whole, and its unfinished runs go on."""

import json
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256
from pathlib import Path

import psycopg
import pytest

from onceward.models.migrate import migrate
from tests.released import later_kinds, sample
from tests.support.rig import Rig

FORMATS = sorted(path.parent for path in Path(__file__).parent.glob("*/sqlite.sql"))


def kept_in(old, new):
    """`new`, less any fields that `old` did not have yet."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: kept_in(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [kept_in(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_there_is_a_sample_of_each_released_format():
    assert [folder.name for folder in FORMATS] == ["0001", "0009"]


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_database_opens_and_its_runs_go_on(
    folder, empty_database_url, redis_url, tmp_path
):
    dialect = empty_database_url.partition(":")[0]
    script = (folder / f"{dialect}.sql").read_text()
    if dialect == "sqlite":
        with closing(sqlite3.connect(empty_database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(script)
    else:
        with psycopg.connect(empty_database_url) as connection:
            connection.execute(script.encode())
    migrate(empty_database_url)
    store = shutil.copytree(folder / f"{dialect}-artifacts", tmp_path / "artifacts")
    stored = json.loads((folder / f"{dialect}.json").read_text())

    with Rig(empty_database_url, redis_url, store.as_uri()) as rig:
        client = rig.client
        seen = sample.read_everything(client, stored["ids"])
        assert kept_in(stored["seen"], seen) == stored["seen"]
        artifacts = [artifact for run in client.runs() for artifact in run.artifacts]
        assert len(artifacts) == 4
        for artifact in artifacts:
            assert sha256(client.read_artifact(artifact.id)).hexdigest() == artifact.sha256
        assert sample.submit_first(client).run_id in stored["seen"]["runs"]

        (waiting,), (held,) = client.runs(status="waiting"), client.runs(status="reconciling")
        client.approve(waiting.id, waiting.waits[0].id, key="approve")
        client.resolve(held.id, held.held[0].id, "done", key="resolve")
        sample.made.clear()
        sample.work(rig)
        assert {run.status for run in client.runs()} == {"completed", "cancelled"}
        assert sorted(sample.made) == ["pay", "pay", "refund"]
        if "later" in stored:
            check_later_kinds(rig, **stored["later"])


def check_later_kinds(rig, ids, seen):
    client = rig.client.for_owner(later_kinds.OWNER)
    assert kept_in(seen, later_kinds.read_everything(client)) == seen
    later_kinds.made.clear()
    later_kinds.finish(rig, client, ids)
    unfinished = {name for name, id in ids.items() if client.get(id).status != "completed"}
    assert unfinished == {"failed", "later"}
    assert client.get(ids["workflow"]).output == ["7", "paid", "by post", "by Bob"]
    assert sorted(later_kinds.made) == ["refund 450", "wire", "wire", "wire"]
