"""The blocks of docs/reconcilers.md under `crash_test`, and the mistakes that the page warns of."""

import importlib
import shutil
import socket
import sys
from pathlib import Path

import pytest
from sqlalchemy import text

from onceward import Agent
from onceward.testing import Call, Harness, ScriptedModel, crash_test
from onceward.workers.servers import LOOPBACK, ChildProcess
from tests.manual.pages import ROOT, examples_in, run_in_process
from tests.manual.services import Mail, Payments, serving
from tests.support.cluster import Cluster

PAYMENT, EMAIL, ROW, TASK, IDEMPOTENT_TASK = examples_in(ROOT / "docs/reconcilers.md")


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setenv("no_proxy", LOOPBACK)

    def load(recipe, *edits):
        for old, new in edits:
            assert old in recipe
            recipe = recipe.replace(old, new)
        return run_in_process([recipe], monkeypatch)

    return load


def agent(tool, **arguments):
    def repeat_result(request):
        return request.messages[-1].parts[0].content

    return Agent(
        "shop", model=ScriptedModel([Call(tool, **arguments), repeat_result]), tools=[tool]
    )


def crash(tool, count, **arguments):
    return crash_test(agent(tool, **arguments), "Go", effects={tool.name: count})


def play(tool, **arguments):
    with Harness(agent(tool, **arguments)) as harness:
        run = harness.run("shop", "Go")
        for wait in run.waits:
            harness.client.approve(run.id, wait.id, key="ok")
        return harness.client.wait(run.id)


def kinds(report):
    return {finding.kind for finding in report.findings}


@pytest.fixture
def payments(monkeypatch):
    with serving(service := Payments()) as url:
        monkeypatch.setenv("PAYMENTS_URL", url)
        yield service


def test_the_refund_is_made_once_even_by_an_api_that_ignores_keys(load, payments):
    report = crash(load(PAYMENT).refund, lambda: len(payments.refunds), order="7", cents=5)
    assert report.ok, report


@pytest.mark.long
def test_a_refund_that_is_matched_by_its_order_would_be_skipped(load, payments):
    recipe = load(PAYMENT, ('made["reference"] == ctx.effect_key', 'made["order"] == order'))
    report = crash(recipe.refund, lambda: len(payments.refunds), order="7", cents=5)
    assert "lost" in kinds(report)


@pytest.mark.long
@pytest.mark.parametrize("honoured", [True, False])
def test_an_idempotent_refund_is_right_only_if_the_api_honours_keys(load, payments, honoured):
    payments.honours_keys = honoured
    edits = ("approval=True", 'recovery="idempotent"'), ("@refund.reconciler", "")
    report = crash(load(PAYMENT, *edits).refund, lambda: len(payments.refunds), order="7", cents=5)
    assert kinds(report) == (set() if honoured else {"repeat"}), report


def test_the_refund_tells_a_refusal_from_an_error_and_from_a_failed_look_up(load, payments):
    refund = load(PAYMENT).refund
    assert "no such order" in play(refund, order="8", cents=5).text
    payments.status_after_paying = 500
    assert '"reference"' in play(refund, order="7", cents=5).text
    payments.failing_look_ups = True
    assert play(refund, order="7", cents=5).status == "reconciling"
    assert len(payments.refunds) == 2


@pytest.fixture
def mail(monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda *_: "shop.example")  # It would ask DNS.
    with serving(service := Mail()) as url, service.receiving() as port:
        monkeypatch.setenv("MAIL_LOG_URL", url)
        monkeypatch.setenv("SMTP_HOST", LOOPBACK)
        monkeypatch.setenv("SMTP_PORT", str(port))
        yield service


def test_the_email_is_sent_once_though_the_log_lags(load, mail):
    send = load(EMAIL).send_email
    report = crash(send, lambda: len(mail.delivered), to="ada@example.com", body="Hi")
    assert kinds(report) == {"hold"}, report
    assert "No such user" in play(send, to="nobody@example.com", body="Hi").text

    mail.delivered.clear()
    with Harness(agent(send, to="ada@example.com", body="Hi")) as harness:
        harness.crash_at("after dispatch send_email")
        run = harness.run("shop", "Go")
        harness.advance(600)
        harness.advance(600)
        assert harness.crashed and harness.client.get(run.id).text == "Sent."
    assert len(mail.delivered) == 1


@pytest.mark.long
def test_an_email_reconciler_that_trusts_an_empty_log_would_repeat(load, mail):
    recipe = load(EMAIL, ("else None", "else NotDone()"), ("Done, tool", "Done, NotDone, tool"))
    report = crash(recipe.send_email, lambda: len(mail.delivered), to="a@example.com", body="Hi")
    assert "repeat" in kinds(report)


def test_the_credit_is_added_once(load, empty_database_url, monkeypatch):
    monkeypatch.setenv("SHOP_DATABASE_URL", empty_database_url)
    recipe = load(ROW)

    def balance():
        with recipe.engine.connect() as db:
            return db.scalar(text("SELECT cents FROM accounts"))

    try:
        with recipe.engine.begin() as db:
            db.execute(text(next(it[2:] for it in ROW.splitlines() if "CREATE TABLE" in it)))
            db.execute(text("CREATE TABLE accounts (id text, cents integer)"))
            db.execute(text("INSERT INTO accounts VALUES ('tester', 0)"))
        report = crash(recipe.add_credit, balance, cents=1)
        assert report.ok and balance() == len(report.faults) + 1, report
    finally:
        recipe.engine.dispose()


@pytest.fixture
def shipments(redis_url, tmp_path, monkeypatch):
    """Starts a Celery worker for `warehouse`, and gives a count of what it has shipped."""
    monkeypatch.setenv("WAREHOUSE_REDIS_URL", redis_url)
    monkeypatch.setenv("WAREHOUSE_FILE", str(tmp_path / "warehouse.db"))
    warehouse = importlib.import_module("tests.manual.warehouse")
    monkeypatch.setitem(sys.modules, "warehouse", warehouse)
    warehouse.execute("CREATE TABLE shipments (effect_key text UNIQUE, item text)")
    command = [sys.executable, "-m", "celery", "-A", "warehouse", "worker", "-P", "solo", "-linfo"]
    command += ["--without-mingle", "--without-gossip", "--without-heartbeat"]
    with (
        warehouse.app,
        ChildProcess(command, tmp_path / "log", cwd=Path(__file__).parent) as worker,
    ):
        worker.wait_until(lambda: "ready." in worker.output())
        yield lambda: len(warehouse.execute("SELECT * FROM shipments"))
    del sys.modules[warehouse.__name__]


def test_the_celery_task_runs_once(load, shipments):
    report = crash(load(TASK).ship_order, shipments, order="7")
    (finding,) = report.findings
    assert finding.kind == "hold", report
    assert "the worker dies after dispatch ship_order" in set(report.faults) - set(finding.faults)

    report = crash(load(IDEMPOTENT_TASK).ship_order, shipments, order="7")
    assert report.ok, report


@pytest.mark.long
def test_a_celery_task_that_is_sent_again_under_its_id_runs_again(load, shipments):
    careless = load(TASK, ("timeout=60", 'recovery="idempotent"'))
    assert kinds(crash(careless.ship_order, shipments, order="7")) == {"repeat"}


SERVED = """
from onceward import Agent, Fleet
from onceward.testing import Call, ScriptedModel

model = ScriptedModel([Call(ship_order, order="7"), "Done."])
fleet = Fleet([Agent("shop", model=model, tools=[ship_order])])
"""


@pytest.mark.long
def test_a_tool_in_a_real_worker_may_wait_for_a_celery_task(
    shipments, sqlite_url, redis_url, tmp_path
):
    (tmp_path / "shop.py").write_text(TASK + SERVED)
    shutil.copy(Path(__file__).with_name("warehouse.py"), tmp_path)
    with Cluster(sqlite_url, redis_url, tmp_path) as cluster:
        cluster.worker(tmp_path / "shop.py")
        (result,) = cluster.data(cluster.run("shop").id, "tool/result")
    assert (result.source, result.content, shipments()) == ("tool", "Shipped.", 1)
