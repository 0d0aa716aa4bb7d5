import itertools
import os
import signal
import stat
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from onceward.adapters.stores.urls import open_store
from onceward.core.errors import ArtifactReadFailed, Conflict

# Repeats one call in a fresh root, killed before its first file operation, then its second, and so
# on until it survives. Forking keeps that cheap, and is safe in a process with no threads.
CRASH_EVERYWHERE = """
import itertools, os, pathlib, signal, sys
from onceward.adapters.stores.urls import open_store

def chunks():
    yield b"new" * 10_000
    sys.audit("open")
    yield b"end"

for point in itertools.count():
    store = open_store(pathlib.Path(sys.argv[1], str(point)).as_uri())
    if sys.argv[2] != "create":
        store.write("run", "a", [b"old"])
    if os.fork() == 0:
        seen = itertools.count()
        def crash(event, _):
            if event.startswith(("open", "os.", "fcntl.")) and next(seen) == point:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(crash)
        store.delete_run("run") if sys.argv[2] == "delete" else store.write("run", "a", chunks())
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.wait()[1])
    print(status, flush=True)
    if status != -signal.SIGKILL:
        break
"""
NEW = b"new" * 10_000 + b"end"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "my artifacts"


@pytest.fixture
def store(root):
    return open_store(root.as_uri())


def files(root):
    """Every file that holds any bytes."""
    found = (path for path in root.rglob("*") if path.is_file() and path.stat().st_size)
    return {str(path.relative_to(root)) for path in found}


def crashed_roots(folder, call):
    command = [sys.executable, "-c", CRASH_EVERYWHERE, folder, call]
    *crashes, last = map(int, subprocess.check_output(command).split())
    assert last == 0
    assert crashes.count(-signal.SIGKILL) > 5
    return [folder / str(point) for point in range(len(crashes))]


def test_a_runs_directory_is_private_and_has_a_spill_area(store, root):
    before = os.umask(0)
    try:
        store.write("run", "a", [b"x"])
    finally:
        os.umask(before)
    modes = [stat.S_IMODE((root / p).stat().st_mode) for p in ("run", "run/spill", "run/spill/a")]
    assert modes == [0o700, 0o700, 0o600]


@pytest.mark.parametrize("kind", ["empty", "unmarked", "another run's", "link", "file"])
def test_what_already_has_a_runs_name_is_never_taken_over_read_or_deleted(store, root, kind):
    store.write("other", "a", [b"theirs"])
    taken = root / "run"
    match kind:
        case "empty":
            taken.mkdir()
        case "unmarked":
            (taken / "spill").mkdir(parents=True)
            (taken / "spill/a").write_bytes(b"theirs")
        case "another run's":
            (root / "other").rename(taken)
        case "link":
            taken.symlink_to(root / "other")
        case "file":
            taken.write_bytes(b"theirs")
    before = files(root)
    with pytest.raises(Conflict, match="does not belong to run run"):
        store.write("run", "b", [b"mine"])
    with pytest.raises(ArtifactReadFailed):
        store.read("run", "a", 0, 1)
    store.delete_run("run")
    assert taken.exists()
    assert files(root) == before


@pytest.mark.parametrize("link", ["spill", "spill/a"])
def test_a_link_out_of_the_runs_area_is_not_followed(store, root, tmp_path, link):
    store.write("run", "a", [b"x"])
    (root / "run" / link).rename(tmp_path / "outside")
    (root / "run" / link).symlink_to(tmp_path / "outside")
    with pytest.raises(ArtifactReadFailed, match="link"):
        store.read("run", "a", 0, 1)


def test_the_root_itself_may_be_a_link(store, root, tmp_path):
    (tmp_path / "volume").mkdir()
    root.symlink_to(tmp_path / "volume")
    store.check()
    assert files(tmp_path / "volume") == set()


def test_concurrent_runs_never_collide(store):
    pairs = list(itertools.product(map(str, range(6)), "abc"))
    with ThreadPoolExecutor(9) as pool:
        list(pool.map(lambda pair: store.write(*pair, ["".join(pair).encode()]), pairs))
    assert [tuple(store.read(*pair, 0, 2).decode()) for pair in pairs] == pairs


def test_clearing_leftovers_spares_a_write_that_is_under_way(store):
    def slow():
        yield b"sl"
        store.write("run", "quick", [b"x"])
        yield b"ow"

    store.write("run", "slow", slow())
    assert store.read("run", "slow", 0, 4) == b"slow"


def test_a_file_is_synced_before_it_gets_its_name_and_its_directory_after(store, root, monkeypatch):
    final, synced, fsync = root / "run/spill/a", [], os.fsync

    def watch(descriptor):
        synced.append((os.fstat(descriptor).st_ino, final.exists()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watch)
    store.write("run", "a", [b"x"])
    assert synced[-2:] == [(final.stat().st_ino, False), (final.parent.stat().st_ino, True)]


@pytest.mark.parametrize(("call", "earlier"), [("create", None), ("replace", b"old")])
def test_a_crash_anywhere_in_a_write_leaves_whole_bytes_and_the_next_clears_up(
    tmp_path, call, earlier
):
    for root in crashed_roots(tmp_path, call):
        path = Path(root, "run/spill/a")
        assert (path.read_bytes() if path.exists() else None) in (earlier, NEW)
        store = open_store(root.as_uri())
        store.write("run", "a", [NEW])
        assert store.read("run", "a", 0, len(NEW)) == NEW
        assert files(root) == {"run/onceward-run", "run/spill/a"}


def test_a_deletion_that_crashed_anywhere_is_finished_by_the_next(tmp_path):
    for root in crashed_roots(tmp_path, "delete"):
        open_store(root.as_uri()).delete_run("run")
        assert files(root) == set()


def test_a_write_holds_one_chunk_at_a_time(store):
    tracemalloc.start()
    try:
        store.write("run", "a", (bytes(65_536) for _ in range(128)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * 1024 * 1024
