import pytest

from onceward import NotDone
from tests.support.rig import Rig
from tests.turns.parts import Act, acting


@pytest.mark.parametrize(("setting", "grace"), [("", 10), ("1000", 1000), ("1", 1)])
def test_not_done_counts_only_after_the_grace(sqlite_url, redis_url, monkeypatch, setting, grace):
    monkeypatch.setenv("ONCEWARD_GRACE_SECONDS", setting)
    act = Act(timeout=100)
    act.tool.reconciler(lambda: NotDone())
    with Rig(sqlite_url, redis_url) as rig:
        run_id = rig.crash(acting(act), "before dispatch act")
        run = rig.resume(acting(act), run_id, after=5 + 100 + grace - 5)
        assert ([it.reason for it in run.held], act.calls) == (["too_early"], [])
        assert (rig.resume(acting(act), run_id, after=5.1).status, act.calls) == ("completed", [0])
