import json

import pytest
import redis

from onceward import cli
from onceward.models.engine import workers
from onceward.models.engine.workers import Presence
from onceward.workers.servers import ChildProcess, find_redis, free_port
from tests.ops.shop import agent, send


@pytest.fixture
def doctor(capsys):
    """Gives "status: message" by check, and sees that the exit code agrees."""

    def ask(database_url, broker_url):
        urls = ["--database-url", database_url, "--broker-url", broker_url]
        status = cli.run(["doctor", "--json", *urls])
        report, found = json.loads(capsys.readouterr().out), {}
        for check in report["checks"]:
            said = f"{check['status']}: {check['message']}"
            found[check["name"]] = f"{found.get(check['name'], '')}\n{said}".strip()
        failed = any(check["status"] == "failed" for check in report["checks"])
        assert (status, report["ok"]) == ((1, False) if failed else (0, True))
        return found

    return ask


def announce(rig, name, state="serving"):
    presence = Presence(name=name, agents=["shop"], slots=4, busy=1, state=state)
    rig.backend.commit("test", lambda tx: workers.announce(tx, presence, 600))


def test_a_sound_deployment_passes(doctor, sqlite_rig, sqlite_url, redis_url, capsys):
    announce(sqlite_rig, "one")
    found = doctor(sqlite_url, redis_url)
    assert list(found) == ["database", "schema", "broker", "store", "workers", "runs"]
    assert "appendonly yes" in found.pop("broker")
    assert all(said.startswith("ok: ") for said in found.values())
    assert cli.run(["doctor", "--database-url", sqlite_url, "--broker-url", redis_url]) == 0
    assert "1 serving shop; 1 of 4 slots in use." in capsys.readouterr().out


def test_missing_tables_are_told_how_to_appear(doctor, empty_database_url, redis_url):
    found = doctor(empty_database_url, redis_url)
    assert "Run `onceward migrate`" in found["database"] + found["schema"]
    assert found["workers"].startswith("skipped")


def test_every_server_that_is_away_is_named_and_no_password(doctor, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ONCEWARD_ARTIFACT_URL", (tmp_path / "file/store").as_uri())
    place = f"ops:swordfish@127.0.0.1:{free_port()}"
    found = doctor(f"postgresql://{place}/shop", f"redis://{place}/0")
    for check, remedy in [("database", "DATABASE"), ("broker", "BROKER"), ("store", "ARTIFACT")]:
        assert found[check].startswith("failed")
        assert f"ONCEWARD_{remedy}_URL" in found[check]
    assert "swordfish" not in str(found)


def test_a_malformed_url_fails_its_own_check_alone(doctor, sqlite_url):
    found = doctor(sqlite_url, "amqp://queue")
    assert "unknown scheme" in found["broker"]
    assert found["store"].startswith("ok")


def test_a_database_that_may_lose_or_refuse_commits_fails(doctor, postgres_url, redis_url):
    options = "-c%20synchronous_commit%3Doff%20-c%20default_transaction_read_only%3Don"
    found = doctor(f"{postgres_url}?options={options}", redis_url)
    assert "Set synchronous_commit = on" in found["database"]
    assert "is read-only" in found["database"]
    assert "stay in PostgreSQL" in found["store"]


def test_a_redis_that_evicts_fails(doctor, sqlite_url, own_redis):
    with redis.Redis.from_url(own_redis.url) as client:
        client.config_set("maxmemory-policy", "allkeys-lru")
        assert "Set maxmemory-policy noeviction" in doctor(sqlite_url, own_redis.url)["broker"]
        client.execute_command("ACL", "SETUSER", "default", "-info")
        assert doctor(sqlite_url, own_redis.url)["broker"].startswith("warning")


def test_a_redis_cluster_is_refused(doctor, sqlite_url, tmp_path):
    port = free_port()
    options = f"--bind 127.0.0.1 --port {port} --cluster-enabled yes --cluster-port {free_port()}"
    with ChildProcess([find_redis(), *options.split()], tmp_path / "log", cwd=tmp_path) as server:
        server.wait_until(lambda: "ready to accept" in server.output().lower())
        for number in (0, 3):
            said = doctor(sqlite_url, f"redis://127.0.0.1:{port}/{number}")["broker"]
            assert said.startswith("failed")
            assert "Redis Cluster" in said


def test_workers_and_runs_that_need_attention_are_named(doctor, rig, database_url, redis_url):
    rig.resume(agent(send), rig.crash(agent(send), "after dispatch send"), after=1000)
    rig.stop(rig.submit("shpo"))
    rig.advance(1000)
    assert "onceward worker APP" in doctor(database_url, redis_url)["workers"]

    announce(rig, "one")
    announce(rig, "deaf", "not_consuming")
    found = doctor(database_url, redis_url)
    assert "failed: deaf takes no messages" in found["workers"]
    unserved, _, held, owed = found["runs"].splitlines()  # The held run is due a look-up too.
    assert unserved.startswith("failed: No worker serves the agent 'shpo', for which 1 run is")
    assert held.startswith("warning: 1 run is held")
    assert owed.startswith("warning: A stop has been owed")


def test_an_old_backlog_is_named_though_its_agent_is_served(
    doctor, sqlite_rig, sqlite_url, redis_url
):
    sqlite_rig.submit("shop")
    announce(sqlite_rig, "one")
    assert doctor(sqlite_url, redis_url)["runs"].startswith("ok")
    sqlite_rig.advance(1000)
    announce(sqlite_rig, "one")
    assert doctor(sqlite_url, redis_url)["runs"].startswith("warning: 1 run is ready for 'shop'")
