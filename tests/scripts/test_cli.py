"""`onceward scripts`."""

import json

import pytest

from onceward import cli
from onceward.cli.common import ExitCode
from tests.scripts.phone import TAPS


@pytest.fixture
def scripts(phone, capsys, monkeypatch):
    monkeypatch.setenv("ONCEWARD_DATABASE_URL", phone.rig.settings.database_url)
    monkeypatch.setenv("ONCEWARD_BROKER_URL", phone.rig.settings.broker_url)
    monkeypatch.setenv("ONCEWARD_OWNER", "alice")

    def run(*arguments, code=ExitCode.OK):
        status = cli.run(["scripts", *map(str, arguments)])
        printed = capsys.readouterr()
        assert status == code, printed
        return printed.err.strip() if code else printed.out.strip()

    return run


def test_a_file_saved_on_windows_is_started_and_its_result_printed(phone, scripts, tmp_path):
    file = tmp_path / "taps.py"
    file.write_text(TAPS, encoding="utf-8-sig", newline="\r\n")
    script_id = scripts("start", file, "--allow", "tap", "--target", "phone-1")
    assert script_id in scripts("runtime")
    assert "still queued" in scripts("wait", script_id, "--timeout", 0, code=ExitCode.TIMEOUT)
    phone.execute(script_id)
    assert scripts("wait", script_id) == scripts("result", script_id) == '{"began_after": 0}'
    status = json.loads(scripts("status", script_id, "--json"))
    assert (status["name"], status["checkpoint"]["state"], phone.taps) == ("taps", 3, [1, 2, 3])


def test_bad_input_gets_one_line_that_names_the_cause(phone, scripts, tmp_path):
    file = tmp_path / "bad.py"
    assert "Cannot read" in scripts("start", file, code=ExitCode.INVALID)
    file.write_text("def main(ctx, inputs):\n    return (\n")
    assert "line 2" in scripts("start", file, code=ExitCode.INVALID)
    assert "--inputs" in scripts("start", file, "--inputs", "{", code=ExitCode.INVALID)
    assert "unknown_operation" in scripts("status", "nothing", code=ExitCode.NOT_FOUND)
    assert phone.rig.client.runs() == []


def test_an_operator_sees_the_action_in_the_way_and_resumes_past_it(phone, scripts):
    script_id = phone.lost_at("receipt", 2).script_id
    assert "action 2 (tap)" in scripts("wait", script_id, code=ExitCode.FAILED)
    assert "ambiguous" in scripts("resume", script_id, code=ExitCode.CONFLICT)
    assert "goes on as run" in scripts("resume", script_id, "--state", "2")
    assert (phone.execute(script_id).status, phone.taps) == ("completed", [1, 2, 3])


def test_scripts_are_cancelled_singly_or_all_at_once(phone, scripts):
    one, two = phone.start(name="\x1b[2J"), phone.start()
    assert "\x1b" not in scripts("status", one) + scripts("runtime")
    assert one in scripts("cancel", one)
    assert phone.execute(one).status == "cancelled"
    assert scripts("cancel-all") == f"Script {two} is stopping."
    phone.execute(two)
    assert "cancelled" in scripts("wait", two, code=ExitCode.CANCELLED)
