import sys
from datetime import timedelta

import pytest

from onceward import InvalidCommand
from onceward.core.api.removal import parse_age
from tests.data.parts import DAY, TALKER, attached, run_ids
from tests.support.waiting import until


@pytest.mark.parametrize(
    "typed", ["14d", " 14 Days\n", "2w", "2\xa0weeks", "1w, 7d", "13d24h", "13.5d 720min"]
)
def test_an_age_is_read_as_people_type_it(typed):
    assert parse_age(typed) == timedelta(days=14)


@pytest.mark.parametrize(
    "typed",
    ["", "30", "6m", "1 month", "-3d", "1,5d", "1,000d", "d", "3d ago", "101y", "9" * 10**6],
    ids=lambda typed: typed[:10],
)
def test_an_age_that_could_be_misread_is_refused(typed):
    with pytest.raises(InvalidCommand, match="age"):
        parse_age(typed)


def test_gc_reports_in_words_or_json_and_draws_its_bar_on_a_terminal(cli, any_rig, monkeypatch):
    rig = any_rig
    rig.run(TALKER, attachments=attached("12345"))
    live = rig.submit(TALKER)
    rig.advance(31 * DAY)
    assert cli("gc", "--older-than", "30").status == 2
    dry = cli("gc", "--older-than", "30d", "--dry-run")
    assert "Would remove 1 run, 1 artifact (5 bytes)" in dry.out
    assert ("Kept 1 run" in dry.out, dry.err) == (True, "")
    assert cli("gc", "--older-than", "30d", "--dry-run", "--json").json["removed"]["runs"] == 1
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert "Removing" in cli("gc", "--older-than", "30d").err
    assert run_ids(rig) == {live}


def test_erase_takes_a_whole_owner_only_when_told_to(cli, any_rig):
    rig = any_rig
    rig.run(TALKER, session="s")
    rig.run(TALKER)
    for arguments in ([], ["--session", ""], ["--session", "s", "--all"]):
        assert cli("erase", "--owner", "alice", *arguments).status == 2
    assert "Nothing is stored" in cli("erase", "--owner", "alcie", "--all").out
    assert cli("erase", "--owner", "alice", "--session", "s").out == "Erased 1 run.\n"
    assert cli("erase", "--owner", "alice", "--all", "--json").json["runs"] == 1


def test_erase_with_stop_waits_for_the_runs_to_end(cli, any_rig):
    rig, erase = any_rig, ("erase", "--owner", "alice", "--all")
    run_id, node = rig.submit(TALKER), rig.node(TALKER)
    refusal = cli(*erase)
    assert (refusal.status, run_id in refusal.err) == (4, True)
    assert cli(*erase, "--stop", "--timeout", "0").status == 4
    rig.in_background(until, lambda: rig.do_chores(node))
    assert (cli(*erase, "--stop").status, run_ids(rig)) == (0, set())
