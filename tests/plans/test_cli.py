"""`onceward plans`."""

import json

import pytest

from onceward import cli
from onceward.cli.common import ExitCode
from onceward.testing import Call
from tests.plans.office import Office, report


@pytest.fixture
def office(any_rig):
    return Office(any_rig)


@pytest.fixture
def plans(office, capsys):
    def plans(*arguments, exits=ExitCode.OK):
        settings = office.rig.settings
        urls = ["--database-url", settings.database_url, "--broker-url", settings.broker_url]
        code = cli.run(["plans", *map(str, arguments), *urls])
        out, err = capsys.readouterr()
        assert code == exits, err
        return err or (json.loads(out) if "--json" in arguments else out)

    return plans


def test_a_plan_is_taken_through_its_whole_life(office, plans):
    where = ["planner", "--session", office.session, "--owner", "alice"]
    first = office.proposed().proposal.id
    assert first in plans("pending")
    sent = plans("revise", first, "Again", "--revision", 1, "--json")
    office.node().execute(sent["run_id"])
    plans("abandon", office.get().proposal.id, "--revision", 3)
    assert "No proposal" in plans("pending")

    grant = ["--agent", "builder", "--tool", "edit, deploy", "--limits", '{"steps": 9}']
    plans("approve", office.proposed().proposal.id, "--revision", 5, "--key", "a", *grant)
    execution = plans("receipt", *where, "--key", "a", "--json")["execution"]
    assert execution["grant"]["tools"] == ["deploy", "edit"]
    assert execution["grant"]["limits"]["steps"] == 9
    assert "asked to interrupt" in plans("interrupt", execution["id"], "--revision", 6)
    plans("resume", execution["id"], "--revision", office.build().revision, *grant)
    plan = office.build([report(1, note="Easy"), "Enough."])
    assert "Easy" in plans("show", *where)
    assert "cancelled" in plans("cancel", execution["id"], "--revision", plan.revision)
    assert "sent_back" in plans("history", *where, "--after", 1, "--limit", 1)


def test_each_refusal_has_its_exit_code(office, plans):
    approve = ["approve", office.proposed().proposal.id, "--agent", "builder", "--revision"]
    assert "stale_revision" in plans(*approve, 2, exits=ExitCode.CONFLICT)
    plans(*approve, 1, "--owner", "bob", exits=ExitCode.NOT_FOUND)
    for limits in ("[]", "{", '{"stepz": 1}', '{"steps": -1}'):
        assert "imits" in plans(*approve, 1, "--limits", limits, exits=ExitCode.INVALID)
    plans("show", "planner", "--session", office.session, exits=ExitCode.NOT_FOUND)
    assert office.get().revision == 1


def test_a_models_text_cannot_drive_the_terminal_or_pass_for_another_line(office, plans):
    text = "\x1b[2Jx\nStatus approved"
    office.ask([Call("propose_plan", title=text, steps=[text])])
    where = ["planner", "--session", office.session, "--owner", "alice"]
    shown = plans("show", *where) + plans("pending")
    assert "\x1b" not in shown
    assert "\nStatus approved" not in shown
