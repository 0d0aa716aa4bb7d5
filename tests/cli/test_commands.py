import json
import shlex
import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from uuid import uuid4

import pytest

from onceward import Agent, InvalidCommand, tool
from onceward.core.api.timeline import describe
from onceward.core.conversation.messages import Message, Text
from onceward.core.engine.events import Event
from onceward.core.engine.runs import RunSpec
from onceward.models.engine import runs
from onceward.models.tables.engine import WAITS
from onceward.service.broker_commands import take_in
from onceward.testing import Call, ScriptedModel

GREETER = Agent("greeter", model=ScriptedModel(["Hello."]))
EXPORT = bytes(range(256)) * 1000


@pytest.fixture
def rig(any_rig):
    return any_rig


def calling(function, **options):
    called = tool(**options)(function)
    return Agent("clerk", model=ScriptedModel([Call(called, order=7), "Done."]), tools=[called])


def refund(order: int) -> str:
    raise ConnectionResetError("the bank hung up")


def printed_command(text, word):
    """The command that the output tells its reader to run, without the program's name."""
    lines = (line for line in text.splitlines() if line.startswith("    onceward "))
    (words,) = (it for line in lines if word in (it := shlex.split(line, comments=True)))
    return words[1:]


def submitted_message(cli, rig, *arguments, stdin=b""):
    run_id = cli("submit", "greeter", *arguments, "--owner", "alice", stdin=stdin).out.strip()
    return rig.data(run_id, "turn/start")[0].message


def test_migrate_says_whether_it_changed_anything(cli, empty_database_url):
    migrate = ("migrate", "--json", "--database-url", empty_database_url)
    assert [cli(*migrate).json, cli(*migrate).json] == [{"changed": True}, {"changed": False}]
    assert cli("runs", "--database-url", empty_database_url).out == "No runs match.\n"


def test_the_same_submit_again_gives_the_same_run_and_with_wait_its_reply(cli, rig):
    submit = ("submit", "greeter", "Hi", "--key", "k", "--session", "s", "--metadata", '{"a": 1}')
    receipt = cli(*submit, "--json").json
    rig.node(GREETER).execute(receipt["run_id"])

    waited = cli(*submit, "--wait")
    assert (waited.status, waited.out) == (0, "Hello.\n")
    (run,) = cli("runs", "--json").json
    assert (run["id"], run["owner"], run["session"]) == (receipt["run_id"], "default", "s")
    assert run["metadata"] == {"a": 1}


@pytest.mark.parametrize("saved", ["é\nb", "é\nb\n", "\ufeffé\r\nb\r\n", "é\rb\r"])
def test_a_message_reads_the_same_however_it_was_saved(cli, rig, tmp_path, saved):
    (tmp_path / "message").write_bytes(saved.encode())
    assert submitted_message(cli, rig, "--file", "message").text == "é\nb"
    assert submitted_message(cli, rig, stdin=saved.encode()).text == "é\nb"


def test_an_attachment_keeps_its_bytes_name_and_type(cli, rig, tmp_path):
    (tmp_path / "Scan.PNG").write_bytes(EXPORT)
    file = submitted_message(cli, rig, "See this", "--attach", "Scan.PNG").parts[1]
    assert (file.name, file.media_type) == ("Scan.PNG", "image/png")
    assert rig.client.read_artifact(file.artifact_id) == EXPORT


def test_waiting_exits_with_a_code_for_each_outcome(cli, rig):
    failed = cli("wait", rig.run(Agent("mute", model=ScriptedModel([]))).id)
    assert failed.status == 1 and "End the script with a string" in failed.err
    held = cli("wait", rig.run(calling(refund)).id)
    assert held.status == 8 and "onceward resolve" in held.err

    run_id = rig.submit(GREETER)
    assert cli("wait", run_id, "--timeout", 0).status == 7
    assert cli("stop", run_id, "--json").json["status"] == "accepted"
    rig.do_chores(rig.node(GREETER))
    cancelled = cli("wait", run_id, "--json")
    assert (cancelled.status, cancelled.json["status"]) == (9, "cancelled")


def test_runs_are_listed_across_owners_filtered_and_paged(cli, rig):
    held = rig.run(calling(refund), session="s").id
    bobs = rig.client.for_owner("bob").submit("greeter", "Hi", key="k").run_id

    def listed(*options):
        return [run["id"] for run in cli("runs", "--json", *options).json]

    assert listed() == [bobs, held]
    assert listed("--held") == listed("--session", "s") == listed("--agent", "clerk") == [held]
    assert listed("--owner", "bob") == listed("--status", "queued") == [bobs]
    first = cli("runs", "--limit", 1)
    assert bobs in first.out and listed(*first.err.split()[-2:]) == [held]
    assert "held: refund" in cli("runs", "--held").out


@pytest.mark.parametrize(
    ("decision", "event"),
    [("done", "tool/result"), ("not_done", "effect/not-done"), ("abandon", "tool/result")],
)
def test_show_prints_the_exact_commands_that_resolve_a_hold(cli, rig, decision, event):
    agent = calling(refund)
    run = rig.run(agent)
    shown = cli("show", run.id).out
    assert "refund(order=7)" in shown and "the bank hung up" in shown
    assert "attempt 1, epoch 1, recovery reconcile, on node-" in shown
    rig.advance(1000)

    assert cli(*printed_command(shown, decision), "--by", "ops").status == 0
    rig.resume(agent, run.id)
    assert event in rig.types(run.id)
    assert f'{decision} by "ops"' in cli("show", run.id).out


@pytest.mark.parametrize(("decision", "refunded"), [("approve", [7]), ("deny", [])])
def test_show_prints_the_exact_commands_that_decide_an_approval(cli, rig, decision, refunded):
    orders = []

    def refund(order: int) -> None:
        orders.append(order)

    agent = calling(refund, approval=True)
    run = rig.run(agent)
    assert cli("answer", run.id, run.waits[0].id, "yes").status != 0
    assert cli(*printed_command(cli("show", run.id).out, decision)).status == 0
    assert rig.resume(agent, run.id).status == "completed"
    assert orders == refunded


def test_show_prints_the_command_that_answers_a_question(cli, rig):
    agent = calling(refund, approval=True)
    run = rig.run(agent)
    asked = json.dumps({"question": "Which order?", "ticket_id": "t"})
    rig.write(WAITS.update().values(kind="question", data=asked))

    assert cli(*printed_command(cli("show", run.id).out, "answer")).status == 0
    rig.resume(agent, run.id)
    assert rig.data(run.id, "wait/end")[0].value == "your answer"


def test_show_draws_the_tree_of_child_runs(cli, rig):
    def child_of(parent_id):
        id, message = str(uuid4()), Message("user", (Text("go"),))
        new = runs.NewRun(
            id=id,
            owner="alice",
            session=id,
            agent="child",
            message=message,
            spec=RunSpec(),
            parent_id=parent_id,
        )
        rig.advance(1)
        rig.backend.commit("test", lambda tx: runs.create(tx, new))
        return id

    root = rig.submit(GREETER)
    first, second = child_of(root), child_of(root)
    below = child_of(first)
    lines = [line.split("  child")[0] for line in cli("show", root).out.splitlines()]
    assert [it for it in lines if "─" in it] == [f"├─ {first}", f"│  └─ {below}", f"└─ {second}"]
    shown = cli("show", root, "--json").json
    assert [run["id"] for run in shown["descendants"]] == [first, below, second]


def test_an_event_of_an_unknown_type_is_described_field_by_field():
    @dataclass
    class Moved:
        to: str

    for data in (Moved("a\nb"), {"to": "a\nb"}):
        event = Event(run_id="r", seq=1, type="new", at=datetime.now(UTC), data=data)
        assert describe(event) == r'to="a\nb"'


def test_users_text_cannot_steer_the_terminal(cli, rig):
    text = "[red]x[/red]\x1b[2J\x9b1m\u202e\rend"
    run_id = rig.client.for_owner(text).submit("echo", text, key="k", session=text).run_id
    rig.node(Agent("echo", model=ScriptedModel([text]))).execute(run_id)
    for arguments in (("show", run_id), ("runs",), ("wait", run_id)):
        out = cli(*arguments).out
        assert "[red]x[/red]" in out and out.replace("\n", "").isprintable()
    assert cli("wait", run_id, "--json").json["text"] == text


def test_show_shortens_long_text_unless_asked_not_to(cli, rig):
    run_id = rig.submit(GREETER, "word " * 100 + "last")
    assert "last" not in cli("show", run_id).out
    assert "last" in cli("show", run_id, "--full").out


def test_artifact_writes_exactly_the_bytes_asked_for(cli, rig, tmp_path):
    def export(order: int) -> bytes:
        return EXPORT

    run = rig.run(calling(export))
    id = run.artifacts[0].id
    assert run.artifacts[0].sha256 in cli("show", run.id).out
    assert cli("artifact", id).stdout == EXPORT
    assert cli("artifact", id, "--offset", 250, "--length", 10).stdout == EXPORT[250:260]
    assert cli("artifact", id, "-o", "copy", "--json").json["size"] == len(EXPORT)
    past_the_end = cli("artifact", id, "-o", "copy", "--length", len(EXPORT) + 1)
    assert past_the_end.status == 1 and "artifact_read_failed" in past_the_end.err
    assert (tmp_path / "copy").read_bytes() == EXPORT


def test_refusals_lists_a_malformed_broker_command(cli, rig):
    with pytest.raises(InvalidCommand):
        take_in(rig.backend, "turn", {"owner": "bob", "key": "k"})
    assert "schema_version: is required" in cli("refusals").out
    assert [it["owner"] for it in cli("refusals", "--json").json] == ["bob"]
    assert cli("refusals", "--owner", "alice", "--json").json == []


def test_with_json_a_warning_is_json_too(cli):
    assert json.loads(cli("submit", "a", "Hi", "--json").err)["warning"]["code"] == "no_worker"


def test_version_is_the_installed_one(cli):
    assert cli("--version").out == f"onceward {version('onceward')}\n"


def test_help_loads_no_database_broker_or_model_library():
    command = [sys.executable, "-X", "importtime", "-m", "onceward", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "submit" in done.stdout and "typer" in imported
    assert not imported & {"sqlalchemy", "celery", "redis", "pydantic_ai", "fastapi"}
