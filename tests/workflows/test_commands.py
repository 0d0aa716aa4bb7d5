"""The command line and the console."""

import json

import pytest

from onceward import Fleet, workflow
from tests.console.visiting import forms, visit
from tests.workflows.support import execute, start

MARKUP = "<b>7</b>"


@workflow(name="order")
def order(flow, number: str):
    flow.step(len, number)
    return [number, flow.event("shipped", timeout=600)]


@workflow(name="order")
def edited(flow, number: str):
    flow.step(str.upper, number)


fleet, edited_fleet = Fleet(workflows=[order]), Fleet(workflows=[edited])


def test_a_workflow_is_started_shown_sent_an_event_and_awaited(cli, any_rig):
    started = cli("workflows", "start", "order", '{"number": "7"}', "--owner", "alice")
    run_id = started.out.strip()
    assert "No worker serves the workflow 'order'" in started.err
    execute(any_rig, run_id, order)
    assert f"onceward workflows send {run_id} EVENT" in cli("show", run_id).out

    assert cli("workflows", "replay", f"{__name__}:fleet").out == "Replayed: 1. Do not fit: 0.\n"
    refused = cli("workflows", "replay", f"{__name__}:edited_fleet", "--json")
    assert (refused.status, list(refused.json["problems"])) == (1, [run_id])

    assert cli("workflows", "send", run_id, "shipped", "{not json").status == 2
    assert cli("workflows", "send", run_id, "shipped", '{"parcel": 5}').status == 0
    execute(any_rig, run_id, order)
    assert json.loads(cli("wait", run_id).out) == ["7", {"parcel": 5}]
    assert cli("workflows", "latest", run_id).out.strip() == run_id
    late = cli("workflows", "send", run_id, "shipped")
    assert (late.status, "already ended" in late.err) == (4, True)


@pytest.mark.parametrize(
    "saved", [b'\xef\xbb\xbf{"number": "\xc3\xa9"}\r\n', b'{"number":"\\u00e9"}']
)
def test_arguments_are_read_from_a_file_as_editors_save_it(cli, any_rig, tmp_path, saved):
    (tmp_path / "order.json").write_bytes(saved)
    started = cli("workflows", "start", "order", "--file", "order.json", "--owner", "alice")
    (opening,) = any_rig.data(started.out.strip(), "turn/start")
    assert opening.message.text == '{"number": "é"}'


def test_the_console_shows_steps_the_wait_and_a_divergence(cli, any_rig):
    site, run_id = visit(any_rig.backend), start(any_rig, order, {"number": MARKUP})
    execute(any_rig, run_id, order)
    page = site.get(f"/runs/{run_id}").text
    for part in ("<h2>Steps</h2>", "step:len", "<td>done</td>", "waiting: event", "the event"):
        assert part in page
    assert MARKUP not in page

    execute(any_rig, run_id, edited, after=601)
    inbox = site.get("/")
    assert "The code no longer fits this run" in inbox.text
    assert (forms(inbox), MARKUP in inbox.text) == ([], False)
    waited = cli("wait", run_id)
    assert (waited.status, "Diverged since" in waited.err) == (8, True)
