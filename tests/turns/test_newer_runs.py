"""A run in which a newer version has put something that this one does not know."""

import json

import pytest

from onceward import Conflict
from onceward.models.tables.engine import EVENTS, RUNS
from tests.support.cluster import key
from tests.turns.parts import QUIET, Act, acting


def append(rig, run_id, type, data):
    (run,) = rig.rows(RUNS.select())
    event = {"run_id": run_id, "seq": run.seq + 1, "type": type, "at": run.created_at}
    rig.write(EVENTS.insert().values(**event, data=json.dumps(data)))
    rig.write(RUNS.update().values(seq=run.seq + 1, version=run.version + 1))


def amend(rig, column, field, value):
    stored = json.loads(getattr(rig.rows(RUNS.select())[0], column))
    rig.write(RUNS.update().values({column: json.dumps(stored | {field: [*stored[field], value]})}))


NOVELTIES = {
    "event tool/undone": lambda rig, run_id: append(rig, run_id, "tool/undone", {"effect": "1.0"}),
    "wait webhook": lambda rig, run_id: append(
        rig, run_id, "wait/start", {"id": "w9", "kind": "webhook", "effect": "1.0"}
    ),
    "kind saga": lambda rig, _: rig.write(RUNS.update().values(kind="saga")),
    "locks": lambda rig, _: amend(rig, "config", "tools", "onceward:locks"),
    "priorities": lambda rig, _: amend(rig, "spec", "needs", "priorities"),
}


@pytest.mark.parametrize("novelty", NOVELTIES)
def test_it_is_left_as_it_is_by_turns_and_stops_and_says_why(rig, novelty):
    act = Act(approval=True)
    run = rig.run(agent := acting(act))
    rig.client.approve(run.id, run.waits[0].id, key=key())
    NOVELTIES[novelty](rig, run.id)
    node, journal = rig.node(agent), rig.types(run.id)
    assert (node.execute(run.id), act.calls) == ("left to other workers", [])
    (shown,) = rig.client.runs()[0].waits
    assert (shown.kind, f"needs a newer worker, which knows: {novelty}." in shown.summary) == (
        "worker",
        True,
    )
    rig.stop(run.id)
    assert rig.do_chores(node) == ["left to other workers"] == [node.execute(run.id)]
    assert rig.types(run.id) == [*journal, "run/stop-requested"]


def test_a_run_that_needs_more_from_the_start_is_never_begun(rig):
    act = Act()
    run_id = rig.submit(agent := acting(act))
    NOVELTIES["priorities"](rig, run_id)
    assert (rig.node(agent).execute(run_id), agent.model.requests) == ("left to other workers", [])


def test_its_hold_can_be_read_but_not_decided(sqlite_rig):
    rig, agent = sqlite_rig, acting(Act())
    run = rig.resume(agent, rig.crash(agent, "after dispatch act"), after=QUIET)
    append(rig, run.id, "effect/born", {"effect": "7.0"})
    append(rig, run.id, "effect/unknown", {"effect": "7.0", "attempt": 1, "cause": "timeout"})
    assert rig.client.get(run.id).held == run.held
    with pytest.raises(Conflict, match="Upgrade this process") as refused:
        rig.client.resolve(run.id, run.held[0].id, "done", key=key())
    assert refused.value.code == "newer_version_needed"
