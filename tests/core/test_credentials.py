import logging

import pytest

from onceward import Agent, ToolError, tool
from onceward.core.credentials import without_credentials
from onceward.testing import Call, Harness, ScriptedModel
from onceward.workers.monitoring.logs import _Formatter


@pytest.mark.parametrize(
    "text",
    [
        "401 for url 'https://pay.example/v1/balance?api_key=%s&page=%s'",
        "Max retries exceeded with url: /v1/balance?key=%s (Caused by Timeout)",
        "https://app.example/done#access_token=%s&amp;state=%s",
        "postgresql+psycopg://%s@db.example:5432/shop",
        '{"url": "https:\\/\\/%s@db.example\\/a?x=%s\\u0026y=%s"}',
        "dial %s@db.example:5432/shop failed",
        "host=db user=shop password=%s dbname=shop",
        "Server=db;Pwd=%s;AccountKey=%s;Database=shop",
        "https://hooks.slack.com/services/T01/B02/%s and /bot123:%s/sendMessage",
    ],
)
def test_credentials_go_and_the_rest_stays(text):
    secrets = ["me:hush", "me:hu/s#h", "me:hu%40sh"] if "%s@d" in text[:28] else ["hush", "hu-s_h"]
    for secret in secrets:
        given = text.replace("%s", secret, 1).replace("%s", "hush")
        assert without_credentials(given) == text.replace("%s", "***")


@pytest.mark.parametrize("user", ["token", ":hush", "me:hu@sh", "me@corp.example:hush", "me:h?sh"])
def test_any_user_and_password_go(user):
    assert without_credentials(f"redis://{user}@db/0?a=b@c") == "redis://***@db/0?a=***"


@pytest.mark.parametrize(
    "text",
    ["Mail ann@example.com?", "https://example.com:8080/@ann/1", "mailto:a@b.example", "x=1, y=2"],
)
def test_other_text_is_left_alone(text):
    assert without_credentials(text) == text


@pytest.mark.parametrize(
    "unit", ["://", "?a", "&", "a:", "=a:", "a", "@", "pwd='", "pwd={", "%3A%2F%2F", "?a=)", "://)"]
)
def test_a_huge_message_does_not_hang_the_worker(unit):
    assert without_credentials(unit * 100_000 + " ?key=hush").endswith("?key=***")


@pytest.mark.parametrize(
    ("recovery", "kind"), [("read_only", OSError), ("reconcile", OSError), ("reconcile", ToolError)]
)
def test_no_error_carries_them_to_the_journal_or_the_log(recovery, kind, caplog):
    def fail():
        raise kind("https://me:hu" + "sh@pay.example/v1/balance?api_key=hu" + "sh")

    made = tool(recovery=recovery)(fail)
    made.reconciler(fail)
    with Harness(Agent("clerk", model=ScriptedModel([Call(made), "Done."]), tools=[made])) as h:
        run = h.run("clerk", "Go")
        stored = f"{run} {list(h.client.events(run.id))}"
    assert "pay.example/v1/balance?api_key=***" in stored
    assert "hush" not in stored + caplog.text


def test_the_applications_own_log_lines_lose_them_too():
    error = OSError("https://pay.example/?key=hush")
    record = logging.makeLogRecord(
        {"name": "shop", "msg": error, "exc_info": (OSError, error, None)}
    )
    assert _Formatter("text").format(record).count("?key=***") == 2
