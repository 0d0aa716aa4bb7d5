"""What both stores promise, and what is particular to S3."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from onceward.adapters.stores.s3 import S3Store
from onceward.adapters.stores.urls import open_store
from onceward.core.errors import (
    ArtifactReadFailed,
    ConfigurationError,
    InvalidCommand,
    Unavailable,
)
from onceward.workers.servers import LOOPBACK, free_port

MIB = 1024 * 1024


@pytest.fixture(params=["file", "s3"])
def store(request, tmp_path):
    if request.param == "file":
        return open_store((tmp_path / "new" / "artifacts").as_uri())
    return open_store(request.getfixturevalue("s3").create_bucket() + "/some/prefix")


def failing_after(mebibytes):
    yield from [bytes(MIB)] * mebibytes
    raise Unavailable("The database went away.")


def assert_outage(store):
    for call in (
        lambda: store.write("run", "a", [b"x"]),
        lambda: store.read("run", "a", 0, 1),
        lambda: store.delete_run("run"),
    ):
        with pytest.raises(Unavailable) as raised:
            call()
        assert raised.value.code == "store_unavailable"
        assert store.url in raised.value.message
    return raised.value.message


@pytest.mark.parametrize("size", [2 * MIB, 10 * MIB + 1])
def test_bytes_are_kept_whole_and_a_range_gives_exactly_its_own(store, size):
    data = random.Random(size).randbytes(size)
    store.write("run", "a", (data[at : at + 300_000] for at in range(0, size, 300_000)))
    for offset, length in [(0, size), (299_999, 2), (size - 1, 1)]:
        assert store.read("run", "a", offset, length) == data[offset : offset + length]


def test_a_range_that_cannot_be_given_exactly_is_refused(store):
    store.write("run", "a", [b"01234", b"", b"56789"])
    assert store.read("run", "a", 0, 10) == b"0123456789"
    past_the_end = [(0, 11), (10, 1), (99, 1), (0, 2**62), (2**80, 1)]
    for offset, length in [*past_the_end, (-1, 1), (0.5, 1), (0, 0), (0, -1), (0, 1.5), (0, None)]:
        with pytest.raises(ArtifactReadFailed):
            store.read("run", "a", offset, length)


@pytest.mark.parametrize("name", ["..", "../../other/spill/a", "/a", "", "a\0", "a\n", "a" * 300])
def test_a_name_that_leaves_the_runs_area_is_refused(store, name):
    store.write("other", "a", [b"secret"])
    for run_id, artifact in [("run", name), (name, "a")]:
        with pytest.raises(ArtifactReadFailed):
            store.read(run_id, artifact, 0, 1)
        with pytest.raises(InvalidCommand):
            store.write(run_id, artifact, [b"x"])
    with pytest.raises(InvalidCommand):
        store.delete_run(name)
    assert store.read("other", "a", 0, 6) == b"secret"


@pytest.mark.parametrize("mebibytes", [1, 10])
def test_a_write_whose_source_fails_changes_nothing_and_raises_that_failure(store, mebibytes):
    store.write("run", "a", [b"first"])
    with pytest.raises(Unavailable, match="The database went away") as raised:
        store.write("run", "a", failing_after(mebibytes))
    assert raised.value.code == "database_unavailable"
    assert store.read("run", "a", 0, 5) == b"first"


def test_workers_that_write_the_same_artifact_at_once_never_mix_their_bytes(store):
    def write(number):
        store.write("run", "3:0", [bytes([number]) * 10_000] * 10)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    assert len(set(store.read("run", "3:0", 0, 100_000))) == 1


def test_deleting_a_run_is_repeatable_and_spares_one_whose_id_starts_the_same(store):
    store.delete_run("run")
    for run_id, name in [("run", "a"), ("run", "b"), ("run-2", "a")]:
        store.write(run_id, name, [b"x"])
    store.delete_run("run")
    store.delete_run("run")
    for name in "ab":
        with pytest.raises(ArtifactReadFailed, match="has no artifact"):
            store.read("run", name, 0, 1)
    assert store.read("run-2", "a", 0, 1) == b"x"


def test_a_stores_own_url_opens_it_again_even_with_stray_spaces_and_slashes(store):
    store.write("run", "a", [b"x"])
    assert open_store(f" {store.url}/\n").read("run", "a", 0, 1) == b"x"


@pytest.mark.parametrize(
    "url",
    ["", "/tmp/a", "file://relative/a", "gs://b", "s3://", "s3://id:hunter2@b", "s3://b?k=hunter2"],
)
def test_a_wrong_url_is_refused_with_the_right_forms_and_is_not_echoed(url):
    with pytest.raises(ConfigurationError, match="s3://bucket/prefix") as raised:
        open_store(url)
    assert "hunter2" not in raised.value.message


def test_a_directory_that_cannot_be_used_is_an_outage(tmp_path):
    (tmp_path / "artifacts").touch()
    assert_outage(open_store((tmp_path / "artifacts").as_uri()))


def test_s3_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "boto3", None)
    with pytest.raises(ConfigurationError, match="extra 's3'"):
        open_store("s3://bucket")


def test_an_endpoint_with_no_scheme_is_refused(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"{LOOPBACK}:{s3.port}")
    with pytest.raises(ConfigurationError, match="AWS_ENDPOINT_URL"):
        open_store("s3://bucket")


def test_s3_holds_only_whole_artifacts_under_the_prefix(s3):
    store = open_store(s3.create_bucket("tidy") + "/prefix")
    store.write("run", "a", [b"x"])
    store.check()
    with pytest.raises(Unavailable):
        store.write("run", "b", failing_after(10))
    listing = s3.request("GET", "tidy")
    assert listing.count("<Key>") == 1
    assert "<Key>prefix/run/spill/a</Key>" in listing
    assert "<UploadId>" not in s3.request("GET", "tidy?uploads")


def test_a_missing_bucket_is_an_outage_and_not_a_lost_artifact(s3):
    assert "NoSuchBucket" in assert_outage(open_store("s3://absent"))


def test_an_s3_that_refuses_connections_is_an_outage(s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{LOOPBACK}:{free_port()}")
    assert_outage(open_store("s3://bucket"))


def test_a_frozen_s3_is_an_outage_that_ends_when_it_thaws(s3):
    store = open_store(s3.create_bucket("frozen"))
    store.write("kept", "a", [b"x"])
    s3.process.freeze()
    try:
        assert_outage(S3Store("frozen", "", timeout=timedelta(milliseconds=50)))
    finally:
        s3.process.thaw()
    assert store.read("kept", "a", 0, 1) == b"x"


def test_s3_works_after_a_fork_whether_or_not_the_parent_has_used_it(s3):
    source = f"""
import os, signal
from onceward.adapters.stores.urls import open_store
store = open_store({s3.create_bucket()!r})
for _ in range(2):
    if os.fork() == 0:
        signal.alarm(50)
        try:
            store.check()
            print("worked")
        except Exception as error:
            print(error)
        os._exit(0)
    os.wait()
    store.check()
"""
    output = subprocess.check_output([sys.executable, "-uc", source], text=True, timeout=110)
    assert output.splitlines() == ["worked", "worked"]
