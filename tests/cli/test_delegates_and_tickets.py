import json

from tests.delegates.family import Family, helper, lead_of
from tests.delegates.test_stopping import charging
from tests.tickets.desk import ASK, SUBMIT, TERMS, Desk, coder

BATCH = [{"op": "create", "ref": "w", "contract": TERMS}, {"op": "ready", "ticket": "w"}]
WHERE = ("--session", "s", "--owner", "alice")


def test_a_childs_result_is_printed_once_it_is_committed(cli, any_rig):
    family = Family(any_rig, lead_of(helper(["all \x1b[31mgood"])))
    early = cli("delegates", "result", family.child_id)
    assert (early.status, "[result_unavailable]" in early.err) == (4, True)
    family.finish()
    assert cli("delegates", "result", family.child_id).out == "all \\x1b[31mgood\n"
    assert "Artifact" in cli("delegates", "result", family.child_id, "--delivery", "artifact").out
    listed = cli("delegates", "list", family.parent_id).out.split()
    assert listed[-4:] == [family.child_id, "helper", "completed", "committed"]
    assert "route     scripted:scripted" in cli("delegates", "show", family.child_id).out
    assert family.child_id in cli("show", family.parent_id).out
    assert cli("delegates", "show", family.child_id, "--owner", "bob").status == 3


def test_show_and_wait_name_the_child_that_needs_a_person(cli, any_rig):
    family = Family(any_rig, lead_of(charging([], approval=True))).finish()
    remedy = f"onceward show {family.child_id}"
    assert remedy in cli("show", family.parent_id).out
    assert remedy in cli("wait", family.parent_id).err


def test_a_ticket_goes_from_a_file_to_its_acceptance(cli, any_rig, tmp_path):
    desk, file = Desk(any_rig, coder(ASK, SUBMIT)), tmp_path / "batch.json"
    file.write_text(json.dumps(BATCH, indent=1), encoding="utf-8-sig", newline="\r\n")
    ticket_id = cli("tickets", "apply", file, *WHERE, "--json").json["ids"]["w"]
    assert "is active" in cli("tickets", "start", ticket_id, "--agent", "coder").out
    question = desk.work(ticket_id).question
    assert "active, asking" in cli("tickets", "list", *WHERE).out
    assert f"{question.id}: Which branch?" in cli("tickets", "show", ticket_id).out
    assert cli("tickets", "answer", ticket_id, question.id, "main").status == 0
    submission = ("--submission", desk.work(ticket_id).submission.id)
    assert "evidence    The tests pass." in cli("tickets", "show", ticket_id).out
    assert "is accepted" in cli("tickets", "accept", ticket_id, *submission, "--by", "ada").out
    assert "is ready" in cli("tickets", "reopen", ticket_id).out
    stale = cli("tickets", "reject", ticket_id, *submission, "--reason", "No.")
    assert (stale.status, "[stale_submission]" in stale.err) == (4, True)
    assert "is cancelled" in cli("tickets", "cancel", ticket_id).out
    assert "ada" in cli("tickets", "history", ticket_id).out
    assert cli("tickets", "show", ticket_id, "--owner", "bob").status == 3


def test_a_bad_batch_gets_one_line_that_names_the_cause(cli):
    for text, cause in (
        (b"", "not JSON"),
        (b"{}", "operations"),
        (b'[{"op": "launch"}]', "'create'"),
        (b'[{"op": "create", "ref": "w"}]', "contract: is required"),
    ):
        outcome = cli("tickets", "apply", "-", *WHERE, stdin=text)
        assert (outcome.status, outcome.err.count("\n")) == (2, 1)
        assert cause in outcome.err
