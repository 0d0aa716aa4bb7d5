import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from onceward.workers.servers import free_port
from tests.ops.apps import STEPS, new
from tests.ops.support import Samples, get, start_workers
from tests.support.cluster import Cluster, key
from tests.support.rig import Rig
from tests.support.waiting import until


def drain(worker):
    worker.send_signal(signal.SIGTERM)
    assert worker.wait(60) == 0


def pids(cluster, run_id):
    return [pid for _, pid in cluster.world.entries(run_id)]


def test_sigterm_lets_the_tool_finish_and_hands_the_run_to_another_worker(patient):
    ports = [free_port(), free_port()]
    workers = start_workers(patient, *(f"fleet --http-port {port}" for port in ports))
    run_id = patient.submit("slow")
    patient.world.wait_for(run_id)
    first = [worker.pid for worker in workers].index(pids(patient, run_id)[0])
    leaving, staying, port = workers[first], workers[1 - first], ports[first]

    leaving.send_signal(signal.SIGTERM)
    until(lambda: Samples.at(port)("worker_draining"))
    assert get(port, "/health")[0] == 200
    newcomers = [patient.run("quick").id for _ in range(4)]
    assert {pid for run in newcomers for pid in pids(patient, run)} == {staying.pid}
    patient.world.open(run_id)

    assert leaving.wait(60) == 0
    assert patient.ended(run_id).status == "completed"
    assert pids(patient, run_id) == [leaving.pid, staying.pid]
    assert not {"run/takeover", "effect/unknown"} & set(patient.types(run_id))


@pytest.mark.long
def test_a_rolling_restart_under_load_repeats_holds_and_fails_nothing(patient):
    workers = start_workers(patient, "fleet", "fleet")
    restarted, runs = threading.Event(), []

    def load():
        while not restarted.is_set():
            runs.append(patient.run("busy"))

    def executing(worker):
        return any(
            worker.pid in pids(patient, run.id)
            and patient.world.count(run.id) < STEPS - 1  # It has boundaries still to come.
            for run in patient.client.runs(status="running")
        )

    def drain_in_mid_run(worker):
        until(lambda: executing(worker))
        drain(worker)

    with ThreadPoolExecutor() as threads:
        loads = [threads.submit(load) for _ in range(4)]
        try:
            drain_in_mid_run(workers[0])
            start_workers(patient, "fleet")
            drain_in_mid_run(workers[1])
        finally:
            restarted.set()
    for done in loads:
        done.result()

    assert {run.status for run in runs} == {"completed"}
    for run in runs:
        assert [step for step, _ in patient.world.entries(run.id)] == list(range(STEPS))
        assert run.usage.requests == STEPS + 1
        assert not {"run/takeover", "run/held"} & set(patient.types(run.id))
    assert any(len(set(pids(patient, run.id))) > 1 for run in runs)


def test_a_worker_exits_after_its_drain_though_a_tool_never_returns(
    sqlite_url, redis_url, tmp_path
):
    with Cluster(sqlite_url, redis_url, tmp_path, lease=1) as cluster:
        [worker] = start_workers(cluster, "fleet")
        run = cluster.run("hanging")
        assert run.status == "reconciling"
        drain(worker)
        assert cluster.client.get(run.id).held[0].tool == "hang"


def test_old_code_leaves_a_run_that_needs_a_new_tool_and_the_run_shows_it(patient):
    with Rig(patient.database_url, patient.broker_url) as rig:
        run = rig.run(new.agents["support"])
    start_workers(patient, "old")
    patient.client.approve(run.id, run.waits[0].id, key=key())

    [wait] = until(lambda: patient.client.get(run.id).waits)
    assert wait.kind == "worker"
    assert "novel" in wait.data["reason"]
    assert patient.run("support").status == "completed"
    assert patient.world.count(run.id) == 0

    [upgraded] = start_workers(patient, "new")
    assert patient.ended(run.id).status == "completed"
    assert pids(patient, run.id) == [upgraded.pid]


def test_agents_go_to_the_workers_that_name_them(patient):
    slow, quick = start_workers(
        patient, "fleet --agent slow --concurrency 1", "fleet --agent quick --agent hanging"
    )
    blocked, behind, unserved = (patient.submit(agent) for agent in ("slow", "slow", "busy"))
    patient.world.wait_for(blocked)

    assert pids(patient, patient.run("quick").id) == [quick.pid]
    assert patient.client.get(behind).status == "queued"
    for run_id in (blocked, behind):
        patient.world.open(run_id)
        assert patient.ended(run_id).status == "completed"
        assert set(pids(patient, run_id)) == {slow.pid}
    [wait] = patient.client.get(unserved).waits
    assert "No worker serves the agent 'busy'" in wait.data["reason"]
