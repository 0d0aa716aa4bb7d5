import json
import logging
import re
import signal
import warnings

import pytest

from onceward.workers.monitoring.logs import configure_logs
from onceward.workers.servers import free_port
from tests.ops.support import Samples, start_workers
from tests.support.cluster import Cluster
from tests.support.provider import KEY, Provider, Refusal, Reply

SECRET = "swordfish"


@pytest.fixture(scope="module")
def seen(module_postgres_url, module_redis_url, tmp_path_factory):
    """A worker at its most talkative, with the real SDK: one run each completed, held, failed."""
    url = module_postgres_url.replace("@", f":{SECRET}@")
    folder, port = tmp_path_factory.mktemp("logs"), free_port()
    with Provider() as provider, Cluster(url, module_redis_url, folder, env=provider.env) as seen:
        options = f"--log-level debug --log-format json --http-port {port}"
        [worker] = start_workers(seen, f"real {options}")
        provider.script(
            Reply(calls=[("chatty", {"secret": SECRET})]),
            f"The answer is {SECRET}",
            Reply(calls=[("broken", {"secret": SECRET})]),
            Refusal(400, f"Cannot read {SECRET}"),
        )
        seen.runs = [seen.run("real", f"Say {SECRET}") for _ in range(3)]
        seen.samples = Samples.at(port)
        worker.send_signal(signal.SIGTERM)
        assert worker.wait(60) == 0
        seen.log = worker.output()
        yield seen


def test_no_log_line_holds_a_prompt_a_result_or_a_credential(seen):
    assert [run.status for run in seen.runs] == ["completed", "reconciling", "failed"]
    assert "tool/result" in seen.log
    assert "withheld" in seen.log
    assert SECRET not in seen.log
    assert KEY not in seen.log


def test_json_lines_name_their_run_even_from_inside_a_tool(seen):
    lines = [json.loads(line) for line in seen.log.splitlines()]
    completed, held, failed = (run.id for run in seen.runs)

    def said(words):
        [line] = [line for line in lines if words in line["message"]]
        return line["level"], line.get("run_id")

    assert said("is ready") == ("info", None)
    assert said("The tool ran.") == ("info", completed)
    assert said("The async tool ran.") == ("debug", held)
    assert said("is held") == ("warning", held)
    assert said("failed: ") == ("warning", failed)


def test_the_worker_counts_the_tokens_that_the_provider_reports(seen):
    labels = {"agent": "real", "model": "anthropic:claude-sonnet-4-6"}
    assert seen.samples("tokens_total", type="input", **labels) == 3 * 11
    assert seen.samples("tokens_total", type="output", **labels) == 3 * 7


@pytest.fixture
def restored_logging(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logging.captureWarnings(False)  # A command that ran in this process may have left it on.
    loggers = [logging.root, logging.getLogger("onceward"), logging.getLogger("shop")]
    levels = [logger.level for logger in loggers]
    yield
    logging.captureWarnings(False)
    for logger, level in zip(loggers, levels, strict=True):
        logger.setLevel(level)


@pytest.mark.usefixtures("restored_logging")
@pytest.mark.parametrize("app", ["shop:fleet", "shop.agents", "shop/agents.py", "../shop.py:fleet"])
def test_text_logs_show_the_application_and_quiet_its_libraries(app, capsys):
    configure_logs(app=app)
    logging.getLogger("shop.agents").info("Open for %s.", "business")
    logging.getLogger("shop.agents").debug("Too fine.")
    logging.getLogger("urllib3").info("GET /?key=%s", SECRET)
    logging.getLogger("celery.worker").warning("Lost.", exc_info=OSError(SECRET))
    warnings.showwarning(f"Serializer warnings:\n{SECRET}", UserWarning, "main.py", 1)

    assert re.sub(r"(?m)^\S+\+00:00 ", "", capsys.readouterr().err).splitlines() == [
        "INFO shop.agents: Open for business.",
        "WARNING celery.worker: Lost. (OSError)",
        "WARNING py.warnings: main.py:1: UserWarning: Serializer warnings:",
    ]
