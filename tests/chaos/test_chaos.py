import pytest

from tests.chaos.managed_stage import ManagedStage
from tests.chaos.run import Chaos, schedule
from tests.chaos.stage import Stage
from tests.chaos.verdict import REPEATS

pytestmark = pytest.mark.timeout(600)


def test_a_seed_fixes_the_schedule():
    assert schedule(1, 100, 3) == schedule(1, 100, 3) != schedule(2, 100, 3)


@pytest.mark.parametrize("stage", [Stage, ManagedStage])
@pytest.mark.long
def test_a_short_run_with_every_kind_of_fault_repeats_and_loses_nothing(tmp_path, stage):
    chaos = Chaos(turns=150, faults=len(stage.FAULTS), seed=1, workers=2, stage=stage, released=0.5)
    verdict = chaos.run(tmp_path)
    assert verdict.passed, str(verdict)
    assert all(verdict.facts["Faults"][name] for name in stage.FAULTS)
    assert verdict.facts["Runs"]["completed"] >= 120
    assert verdict.facts["Outside world"]["requests: landed late"]
    assert verdict.facts["Recovery"]["admissions by the released worker"]
    assert verdict.facts["Recovery"]["found done by the reconciler"]


@pytest.mark.long
def test_with_a_blind_retry_the_checker_reports_repeats(tmp_path):
    app = "tests.chaos.blind_fleet"
    verdict = Chaos(turns=60, faults=0, seed=1, workers=1, app=app, only=["turns"]).run(tmp_path)
    assert verdict.problems[REPEATS]
    assert not verdict.passed
