"""Scripts on real worker processes and PostgreSQL."""

import json
import os
import signal
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path

import pytest
import sqlalchemy as sa

from onceward import Script, ScriptError
from onceward.models.tables.engine import RUNS
from tests.scripts.phone import body, is_running
from tests.support.cluster import Cluster, key
from tests.support.waiting import until

pytestmark = pytest.mark.first_on("postgresql")

APP = "tests.scripts.fleet:fleet"


@pytest.fixture(scope="module")
def running(module_database_url, module_redis_url, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    with Cluster(module_database_url, module_redis_url, folder, lease=3) as cluster:
        yield cluster


def with_workers(cluster, count):
    alive = sum(process.running for process in cluster.processes)
    for _ in range(count - alive):
        cluster.worker(APP, wait=False)
    workers = [process for process in cluster.processes if process.running]
    for worker in workers:
        worker.wait_until(lambda worker=worker: "is ready" in worker.output())
    return workers


def start(cluster, source, target, **options):
    script = Script(body(source), target=target, permissions=["tap"], **options)
    return cluster.client.scripts.start(script, key=key()).script_id


def taps(cluster, target):
    return [x for _, x in cluster.world.entries(target)]


def worker_of(cluster, script_id):
    run_id = cluster.client.scripts.status(script_id).run_id
    query = sa.select(RUNS.c.worker).where(RUNS.c.id == run_id)
    name = cluster.client._scope.backend.read(lambda tx: tx.execute(query).scalar_one())
    return next(it for it in cluster.processes if f"Worker {name} is ready" in it.output())


def test_scripts_that_race_for_a_target_never_interleave(running):
    with_workers(running, 2)
    source = 'for x in range(3): ctx.call("tap", x=x)'
    started = [start(running, source, "shared", restart="replay") for _ in range(8)]
    ends = {running.client.scripts.wait(it, timeout=100).status for it in started}
    turns = [name for name, _ in groupby(name for name, _ in running.world.entries("shared"))]
    assert (ends, sorted(turns)) == ({"completed"}, sorted(started))
    assert taps(running, "shared") == [0, 1, 2] * 8


def test_of_resumes_that_race_from_separate_processes_one_starts_a_run(running):
    with_workers(running, 1)
    scripts, forks = running.client.scripts, get_context("fork")
    source = """
        if not ctx.state:
            ctx.checkpoint("saved", 1)
            __import__("os")._exit(1)
        ctx.call("tap", x=1)
    """
    script_id = start(running, source, "raced", restart="checkpoint")
    assert scripts.wait(script_id, timeout=60).resumable
    barrier = forks.Barrier(4)

    def resume():
        barrier.wait(60)
        try:
            outcome = scripts.resume(script_id, key=key()).status
        except ScriptError as error:
            outcome = error.code
        running.world.record("resumes", outcome)

    racers = [forks.Process(target=resume) for _ in range(barrier.parties)]
    for step in ("start", "join"):
        for racer in racers:
            getattr(racer, step)()
    assert sorted(running.world.entries("resumes")) == ["accepted", *["not_resumable"] * 3]
    assert (len(scripts.wait(script_id, timeout=60).runs), taps(running, "raced")) == (2, [1])


def test_a_rolling_restart_fails_no_script(running):
    with_workers(running, 2)
    source = 'ctx.call("tap", x=1)\nctx.call("tap", x=2, gate="drained")\nctx.call("tap", x=3)'
    script_id = start(running, source, "rolled")
    running.world.wait_for("rolled", 2)
    worker = worker_of(running, script_id)
    os.kill(worker.pid, signal.SIGTERM)
    until(lambda: running.client.scripts.runtime().workers == 1)
    running.world.open("drained")
    status = running.client.scripts.wait(script_id, timeout=60)
    assert (status.status, taps(running, "rolled")) == ("completed", [1, 2, 3])
    assert [it.replaying for it in running.data(status.run_id, "script/entered")] == [0, 2]
    until(lambda: not worker.running)


def test_a_script_dies_with_its_killed_worker_and_is_replayed_by_another(running, tmp_path):
    with_workers(running, 2)
    source = """
        import json, os, re
        ctx.call("tap", x=1)
        if not os.path.exists(inputs):
            open(inputs, "w").write(json.dumps([os.getcwd(), os.getpid(), os.getppid()]))
            re.match("(a+)+b", "a" * 99)  # It never lets another thread of this process run.
        ctx.call("tap", x=2)
    """
    note = tmp_path / "note"
    script_id = start(running, source, "killed", restart="replay", inputs=str(note))
    folder, *pids = json.loads(until(lambda: note.exists() and note.read_text()))
    assert all(map(is_running, pids))
    os.kill(worker_of(running, script_id).pid, signal.SIGKILL)
    until(lambda: not any(map(is_running, pids)))
    status = running.client.scripts.wait(script_id, timeout=60)
    assert (status.status, len(status.runs), taps(running, "killed")) == ("completed", 2, [1, 2])
    assert not Path(folder).exists()
