import json
from uuid import uuid4

import pytest

from onceward import ConfigurationError
from onceward.core.limits import INPUT_BYTES
from onceward.workers.loading import load_fleet
from onceward.workers.servers import free_port
from tests.support.cluster import Cluster


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["sumbit"], 2, "Did you mean 'submit'"),
        (["submit"], 2, "Missing argument"),
        (["submit", "a", "Hi", "--if-busy", "maybe"], 2, "--if-busy"),
        (["submit", "two words", "Hi"], 2, "agent: must be"),
        (["submit", "a", " "], 2, "text is empty"),
        (["submit", "a", "\udcff"], 2, "lone surrogate"),
        (["submit", "a", "Hi", "--key", ""], 2, "key: must be"),
        (["submit", "a", "Hi", "--metadata", "{order: 7}"], 2, "--metadata: is not JSON"),
        (["submit", "a", "Hi", "--metadata", "[7]"], 2, "must be a JSON object"),
        (["submit", "a", "Hi", "--file", "latin"], 2, "not both"),
        (["submit", "a", "--file", "missing"], 2, "Cannot read missing"),
        (["submit", "a", "--file", "latin"], 2, "Save it as UTF-8"),
        (["submit", "a", "--file", "/dev/zero"], 2, "input_too_large"),
        (["submit", "a", "x" * (INPUT_BYTES + 1)], 2, "input_too_large"),
        (["submit", "a", "Hi", "--attach", "latin"], 2, "Cannot tell the type"),
        (["runs", "--limit", "0"], 2, "limit: must be"),
        (["runs", "--held", "--status", "failed"], 2, "Leave out --status"),
        (["show", "nonsense"], 3, "There is no run 'nonsense'"),
        (["stop", "0e9f7a52-6a3c-4b1e-9d55-1f0c2b7a8e41"], 3, "There is no run"),
        (["artifact", "nonsense"], 3, "There is no artifact"),
        (["runs", "--database-url", "mysql://me:secret@127.0.0.1/db"], 6, "ONCEWARD_DATABASE_URL"),
        (["runs", "--broker-url", "amqp://me:secret@127.0.0.1"], 6, "ONCEWARD_BROKER_URL"),
        (["runs", "--database-url", "sqlite:///new.db"], 6, "onceward migrate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_gets_one_line_that_names_the_cause(cli, tmp_path, arguments, status, cause):
    (tmp_path / "latin").write_bytes("café".encode("latin-1"))
    plain, as_json = cli(*arguments), cli(*arguments, "--json")

    assert (plain.status, plain.out) == (as_json.status, as_json.out) == (status, "")
    assert cause in plain.err and plain.err.count("\n") == 1 and "secret" not in plain.err
    assert plain.err == "error: {message} [{code}]\n".format(**json.loads(as_json.err)["error"])
    assert cli("runs", "--json").json == []


def test_a_turn_for_an_unknown_agent_is_kept_and_says_why_it_waits(cli):
    submitted = cli("submit", "suport", "Hi")
    assert submitted.status == 0
    assert "warning: No worker serves the agent 'suport'" in submitted.err
    assert "No worker serves the agent 'suport'" in cli("show", submitted.out.strip()).out


def test_a_reused_key_and_a_busy_session_are_conflicts(cli):
    cli("submit", "a", "Hi", "--key", "k", "--session", "s")
    reused = cli("submit", "a", "Bye", "--key", "k", "--session", "s")
    busy = cli("submit", "a", "Bye", "--session", "s", "--if-busy", "reject")
    assert reused.status == 4 and "idempotency_conflict" in reused.err
    assert busy.status == 4 and "session_busy" in busy.err
    assert len(cli("runs", "--json").json) == 1


def test_naming_an_owner_hides_the_runs_of_others(cli, any_rig):
    run_id = any_rig.submit("a")
    assert [cli(it, run_id, "--owner", "bob").status for it in ("show", "stop", "wait")] == [3] * 3
    assert any_rig.client.get(run_id).stop_requested_at is None


def test_flower_refuses_to_face_other_machines_without_credentials(cli):
    refused = cli("flower", "--address", "0.0.0.0")
    assert refused.status == 6 and "open to other machines" in refused.err


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("\ndef broken(:", "line 2"),
        ("import sys; sys.exit('Set API_KEY')", "Set API_KEY"),
        ("raise ValueError('two\\nlines')", "two lines"),
        ("fleet = 7", "is not a Fleet"),
    ],
)
def test_an_app_that_does_not_load_is_one_clear_error(no_settings, tmp_path, source, cause):
    name = f"app_{uuid4().hex}"
    (tmp_path / f"{name}.py").write_text(source)
    with pytest.raises(ConfigurationError, match=cause):
        load_fleet(f"{name}:fleet")


def test_a_worker_that_cannot_start_says_why_and_exits(sqlite_url, redis_url, tmp_path):
    app = "onceward.cli.demo.shop:fleet"
    unreachable = f"postgresql://me:secret@127.0.0.1:{free_port()}/db"
    cases = [
        ("missing:fleet", sqlite_url, 6, "Cannot import 'missing'"),
        (app, f"sqlite:///{tmp_path}/new.db", 6, "onceward migrate"),
        (app, unreachable, 5, "ONCEWARD_DATABASE_URL"),
    ]
    with Cluster(sqlite_url, redis_url, tmp_path) as cluster:
        workers = [cluster.command("worker", it[0], "--database-url", it[1]) for it in cases]
        for worker, (*_, status, cause) in zip(workers, cases, strict=True):
            assert worker.wait(90) == status
            (line,) = worker.output().splitlines()
            assert cause in line and "secret" not in line
