"""compose.yaml with no Docker engine: Compose reads it, and its services run as processes."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
from base64 import b64encode
from contextlib import ExitStack
from pathlib import Path

import psycopg
import pytest
import yaml

from onceward import Client, cli, tool
from onceward.core.settings import Settings
from onceward.workers.servers import ChildProcess, free_port
from tests.ops.support import Samples, get
from tests.support.cluster import ROOT, key
from tests.support.postgres import PostgresServer
from tests.support.waiting import until

EXAMPLE = (ROOT / ".env.example").read_text()
SECRETS = {name: secrets.token_hex(24) for name in re.findall(r"(?m)^(\w+)=$", EXAMPLE)}


def compose_config(env_file, text):
    env_file.write_text(text)
    command = ["docker-compose", "--env-file", env_file, "config", "--format", "json"]
    env = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)


def filled_in(text, values=SECRETS):
    return re.sub(r"(?m)^(\w+)=$", lambda line: line[0] + values.get(line[1], ""), text)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = compose_config(tmp_path_factory.mktemp("compose") / ".env", filled_in(EXAMPLE))
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


class Stack(ExitStack):
    """Runs a service's words as they are, but for hosts, ports and the paths of volumes."""

    def __init__(self, services, folder):
        super().__init__()
        self.services, self.folder = services, folder
        self.postgres = PostgresServer(fsync=True, settings=self._postgres_settings())
        self.ports = {port: free_port() for port in (6379, 5555, 8000, 9464, 9465)}
        self.ports[5432] = self.postgres.port

    def _postgres_settings(self):
        return dict(word.split("=") for word in self.services["postgres"]["command"][2::2])

    def local(self, text):
        text = re.sub(r"(?<=@)(postgres|redis)(?=:)|^0\.0\.0\.0$", "127.0.0.1", text)
        ports = "|".join(map(str, self.ports))
        text = re.sub(rf"\b({ports})\b", lambda port: str(self.ports[int(port[0])]), text)
        return str(self.folder) + text if text.startswith("/data") else text

    def settings(self, name):
        given = self.services[name]["environment"]
        return {name: self.local(value) for name, value in given.items() if value is not None}

    def start(self, name, words=None):
        service = self.services[name]
        programs = (Path(sys.executable).parent, self.postgres.programs, os.environ["PATH"])
        mounts = {it["target"]: it["source"] for it in service.get("volumes", ())}
        process = ChildProcess(
            [self.local(word) for word in words or service["command"]],
            self.folder / f"{name}-{key()}.log",
            env=self.settings(name) | {"PATH": os.pathsep.join(map(str, programs))},
            cwd=mounts.get("/app", self.folder),
        )
        self.callback(process.kill)
        return process

    def healthy(self, name):
        form, *words = self.services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return self.start(name, words).wait(60) == 0

    def start_postgres(self):
        """As the image does: a user, and a database of the same name."""
        self.enter_context(self.postgres)
        user = self.settings("postgres")["POSTGRES_USER"]
        with psycopg.connect(self.postgres.url, autocommit=True) as connection:
            connection.execute(f"CREATE USER {user}")
            connection.execute(f"CREATE DATABASE {user} OWNER {user}")


@pytest.fixture(scope="module")
def stack(services, tmp_path_factory):
    """With its servers up and its database migrated."""
    with Stack(services, tmp_path_factory.mktemp("stack")) as stack:
        assert not any(stack.healthy(name) for name in ("postgres", "redis", "flower", "console"))
        stack.start_postgres()
        stack.start("redis").wait_until(lambda: stack.healthy("redis"))
        assert stack.healthy("postgres")
        assert stack.start("migrate").wait(60) == 0
        yield stack


def shut_down(*processes):
    for process in processes:
        process.send_signal(signal.SIGTERM)
    for process in processes:
        assert process.wait(60) in (0, -signal.SIGTERM)
        assert not any(secret in process.output() for secret in SECRETS.values())


def check_documented(text):
    """Alerts and docs name only what real processes export, and the docs name all of it."""
    exported = dict(re.findall(r"(?m)^# TYPE (onceward_\w+)(?<!_created) (\w+)", text))
    buckets = {f"{name}_bucket" for name, kind in exported.items() if kind == "histogram"}
    [group] = yaml.safe_load((ROOT / "deploy/alerts.yml").read_text())["groups"]
    page = (ROOT / "docs/monitoring.md").read_text()
    for rule in group["rules"]:
        assert set() < set(re.findall(r"onceward_\w+", rule["expr"])) <= {*exported, *buckets}
        assert f"`{rule['alert']}`" in page
    assert set(re.findall(r"\bonceward_\w+", page)) == set(exported)


@pytest.mark.long
def test_the_services_own_commands_and_checks_serve_the_shop(stack, capsys):
    said = {"worker": "is ready", "metrics": "are at", "flower": "is at"}
    assert {*said, "postgres", "redis", "migrate", "console"} == set(stack.services)
    running = {name: stack.start(name) for name in said}
    for name, process in running.items():
        process.wait_until(lambda name=name: said[name] in running[name].output())
        process.wait_until(lambda name=name: stack.healthy(name))

    settings = stack.settings("worker")
    database, broker = (settings[f"ONCEWARD_{it}_URL"] for it in ("DATABASE", "BROKER"))
    with Client("alice", database_url=database, broker_url=broker) as client:
        run = client.wait(client.submit("support", "Refund order 7", key=key()).run_id, 60)
        assert Samples.at(stack.ports[9464])("waits", kind="approval") == 1
        client.approve(run.id, run.waits[0].id, key=key())
        assert client.wait(run.id, 60).text == "I refunded order 7 and emailed the customer."
    effects = sorted(path.name.split("-")[0] for path in (stack.folder / "data/shop").iterdir())
    assert effects == ["email", "refund"]

    login = b64encode(f"onceward:{SECRETS['FLOWER_PASSWORD']}".encode()).decode()
    assert get(stack.ports[5555], "/")[0] == 401
    assert get(stack.ports[5555], "/", {"Authorization": f"Basic {login}"})[0] == 200
    until(lambda: Samples.at(stack.ports[9464])("workers", state="serving"))
    assert cli.run(["doctor", "--database-url", database, "--broker-url", broker]) == 0
    assert "warning" not in capsys.readouterr().out
    check_documented("".join(get(stack.ports[port], "/metrics")[1] for port in (9464, 9465)))
    shut_down(*running.values())
    assert [running[name].wait(60) for name in ("worker", "metrics")] == [0, 0]


@pytest.mark.long
def test_the_console_service_is_healthy_and_asks_for_its_token(stack):
    console = stack.start("console")
    console.wait_until(lambda: stack.healthy("console"))
    assert get(stack.ports[8000], "/")[0] in (302, 303, 307, 401, 403)
    shut_down(console)


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing, tmp_path):
    others = {name: value for name, value in SECRETS.items() if name != missing}
    done = compose_config(tmp_path / ".env", filled_in(EXAMPLE, others))
    assert done.returncode != 0
    assert missing in done.stderr


def test_every_setting_in_the_example_file_is_used(tmp_path):
    names = re.findall(r"(?m)^#(\w+)=", EXAMPLE)
    values = {name: str(20001 + number) for number, name in enumerate(names)}
    values |= {"APP_FOLDER": "./elsewhere", "STOP_GRACE_PERIOD": "7m7s"}
    lines = "".join(f"{name}={value}\n" for name, value in values.items())
    done = compose_config(tmp_path / ".env", filled_in(EXAMPLE) + lines)
    assert [name for name, value in values.items() if value.strip(".") not in done.stdout] == []


def test_every_setting_and_each_providers_base_url_reaches_the_workers(services):
    wanted = {f"ONCEWARD_{name.upper()}" for name in Settings.model_fields}
    wanted |= {"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"}
    assert wanted - set(services["worker"]["environment"]) == set()


def test_ports_are_on_loopback_and_workers_can_be_scaled(services):
    published = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in published} == {"127.0.0.1"}
    assert not {"ports", "container_name"} & services["worker"].keys()
    assert services["worker"]["deploy"]["replicas"] == 2


def test_the_console_reaches_the_store_that_workers_write_to(tmp_path):
    store = {"ONCEWARD_ARTIFACT_URL": "s3://bucket/prefix", "AWS_SECRET_ACCESS_KEY": "secret"}
    lines = "".join(f"{name}={value}\n" for name, value in store.items())
    done = compose_config(tmp_path / ".env", filled_in(EXAMPLE) + lines)
    for name in ("worker", "console"):
        service = json.loads(done.stdout)["services"][name]
        assert store.items() <= service["environment"].items()
        assert ("data", "/data") in [(it["source"], it["target"]) for it in service["volumes"]]


def test_the_grace_period_outlasts_a_drain_with_the_default_limits(services):
    @tool
    def ordinary() -> None: ...

    minutes, seconds = map(int, re.findall(r"\d+", services["worker"]["stop_grace_period"]))
    assert minutes * 60 + seconds >= ordinary.timeout + 2 * Settings().lease_seconds
