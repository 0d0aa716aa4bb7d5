import runpy

from tests.support.cluster import ROOT


def test_the_example_publishes_only_once_that_is_granted(capsys):
    runpy.run_path(str(ROOT / "examples" / "plans.py"), run_name="__main__")
    before, after = capsys.readouterr().out.split("Resume it")
    assert (before.count("[edit"), before.count("[publish")) == (2, 0)
    assert (after.count("[edit"), after.count("[publish")) == (0, 1)
    assert "is interrupted" in before
    assert "is completed" in after
