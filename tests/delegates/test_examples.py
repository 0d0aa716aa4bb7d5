import runpy

from tests.support.cluster import ROOT


def play(name, capsys):
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    return capsys.readouterr().out


def test_the_delegates_example_gets_both_answers_through_a_crash(capsys):
    out = play("delegates.py", capsys)
    assert "A worker died: True. The lead is completed: Oslo: snow, Lisbon: sun" in out
    assert out.count("(committed)") == 2


def test_the_tickets_example_edits_once_and_is_accepted(capsys):
    out = play("tickets.py", capsys)
    assert (out.count("[edit site/prices.md: 12 euros]"), out.count("[publish]")) == (1, 0)
    assert out.endswith("The ticket is accepted.\n")
