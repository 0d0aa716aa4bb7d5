"""A run whose tool keeps killing its worker, where that tool's outcome is unknown."""

from onceward.core.limits import GIVE_UP_AT_TAKEOVER
from onceward.models.tables.engine import RUNS
from tests.proof.shop import Shop, agent_calling

POINT = "before dispatch charge"
LEASE = 11
QUIET = 200


def test_waiting_for_an_attempt_to_go_quiet_is_no_progress(any_rig):
    rig, agent, isolated = any_rig, agent_calling(Shop().tool("reconciled")), []
    run_id = rig.crash(agent, POINT)
    assert rig.resume(agent, run_id, after=LEASE).held[0].reason == "too_early"
    rig.advance(QUIET)
    rig.crash_at(rig.node(agent), run_id, POINT)
    rig.advance(LEASE)
    node = rig.node(agent)
    node.runtime.isolate = lambda run_id, token: isolated.append(run_id)
    node.execute(run_id)
    assert isolated == [run_id]


def test_hold_for_also_ends_a_hold_for_a_lost_worker(any_rig):
    rig, agent = any_rig, agent_calling(Shop().tool("reconciled"), hold_for=60)
    run_id = rig.crash(agent, POINT)
    rig.write(RUNS.update().values(takeovers=GIVE_UP_AT_TAKEOVER - 1))
    assert rig.resume(agent, run_id, after=LEASE).held[0].reason == "worker_lost"
    run = rig.resume(agent, run_id, after=61)
    assert (run.status, run.error and run.error.code) == ("failed", "worker_lost")
    assert [result.status for result in rig.data(run_id, "tool/result")] == ["abandoned"]
