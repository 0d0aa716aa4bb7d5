import runpy

from tests.support.cluster import ROOT


def test_the_example_sends_each_invoice_once(capsys):
    runpy.run_path(str(ROOT / "examples" / "scripts.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.count("It failed with runtime_lost") == 1
    assert "Resuming is ambiguous: action 1" in printed
    assert printed.endswith("Invoiced: ann bob cem dia\n")
