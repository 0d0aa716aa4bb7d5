"""The heartbeat skips a locked row, so a run that commits all the time renews its own lease."""

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Admission
from onceward.models.engine import commits, runs
from tests.turns.parts import Act, acting


def test_a_commit_renews_a_lease_that_is_running_low_and_no_other(rig):
    agent = acting(Act())
    run_id, shortcuts = rig.crash(agent, "after dispatch"), rig.node(agent).runtime.shortcuts
    renewed = []
    for attempt, seconds in enumerate((0, 5), 2):
        rig.advance(seconds)
        draft = rig.backend.read(lambda tx: runs.load(tx, run_id))
        before = draft.run.lease_until
        draft.add(ev.ModelRequested("1", attempt, 1, "m"))
        draft.changes.admissions.append(Admission("1", attempt, "m", "retry", 1, 1))
        draft.renew(10)
        if shortcuts.write("boundary", draft) is None:
            assert not rig.backend.database.postgresql
            rig.backend.commit("boundary", lambda tx, draft=draft: commits.write(tx, draft))
        renewed.append(draft.run.lease_until > before)
    assert (renewed, draft.run.takeovers) == ([False, True], 0)
