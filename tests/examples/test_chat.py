"""The chat example in Chromium, on uvicorn and a worker as its README starts them."""

import signal
import sqlite3
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from onceward import Limits
from onceward.workers.servers import ChildProcess, free_port
from tests.support.browser import DESKTOP, PHONE, overflows
from tests.support.cluster import ROOT, Cluster, key
from tests.support.waiting import until

CHAT = ROOT / "examples" / "chat"
ENDING = "I will see to it now."


class Site:
    def __init__(self, cluster):
        self.cluster, self.port = cluster, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.work(), self.serve()

    def work(self):
        self.worker = self.cluster.worker(CHAT / "agent.py", wait=False)

    def serve(self):
        command = [sys.executable, "-m", "uvicorn", "app:app", "--port", str(self.port)]
        log = self.cluster.folder / f"web-{len(self.cluster.processes)}.log"
        self.server = ChildProcess(command, log, env=self.cluster.env, cwd=CHAT)
        self.cluster.processes.append(self.server)
        self.server.wait_until(lambda: "Uvicorn running" in self.server.output())


@pytest.fixture
def site(sqlite_url, redis_url, tmp_path):
    env = {"CHAT_WORD_SECONDS": "0.1"}
    with Cluster(sqlite_url, redis_url, tmp_path, lease=2, env=env) as cluster:
        yield Site(cluster)


@pytest.fixture
def page(site, chromium, request):
    with chromium.new_context(viewport=getattr(request, "param", DESKTOP)) as context:
        page, errors, requests = context.new_page(), [], []
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("request", lambda request: requests.append(request.url))
        page.goto(site.url)
        yield page
        assert not overflows(page)
    assert not errors and all(url.startswith(site.url) for url in requests)


def send(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_role("button", name="Send").dblclick()


def test_the_page_queues_stops_approves_and_lists_conversations(site, page, chromium, tmp_path):
    asked = ["How do <b>returns</b> work?", "Please refund order 7"]
    send(page, asked[0])
    expect(page.locator(".assistant")).to_contain_text("You can")
    send(page, asked[1])
    expect(page.get_by_text("Waiting for the answer to an earlier message.")).to_be_visible()
    expect(page.locator(".user")).to_have_text(asked)
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    shown = page.locator(".assistant").all_text_contents()
    page.reload()
    expect(page.locator(".assistant")).to_have_text(shown)
    expect(page.locator("#chats a")).to_have_text(asked[:1])
    page.screenshot(path=tmp_path / "chat.png")

    site.worker.send_signal(signal.SIGSTOP)
    page.get_by_role("button", name="Approve").dblclick()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    site.worker.send_signal(signal.SIGCONT)
    expect(page.locator(".tool")).to_contain_text("Done: Refunded 19.99")

    page.get_by_role("link", name="New chat").click()
    expect(page.locator(".user")).to_have_count(0)
    page.get_by_role("link", name=asked[0]).click()
    expect(page.locator(".user")).to_have_text(asked)
    stranger = chromium.new_page()
    stranger.goto(page.url)
    assert stranger.request.get(f"{site.url}/api/chat").json() == []
    stranger.close()


@pytest.mark.long
@pytest.mark.parametrize("page", [DESKTOP, PHONE], indirect=True, ids=["desktop", "phone"])
def test_the_page_recovers_by_itself_with_each_message_once(site, page):
    second = page.context.new_page()
    second.goto(page.url)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route(
        "**/api/chat",
        lambda it: lose_the_reply(it) if it.request.post_data else it.fallback(),
        times=2,
    )
    send(page, "Please refund order 7")
    second.get_by_role("button", name="Deny").click()
    expect(page.locator(".assistant").last).to_contain_text("left the order as it is.")

    page.context.set_offline(True)
    send(page, "And returns?")
    expect(page.get_by_role("alert")).to_contain_text("Trying again")
    page.context.set_offline(False)
    expect(second.locator(".assistant").last).to_contain_text("You can return")
    site.worker.kill()
    site.server.send_signal(signal.SIGINT)  # With streams open.
    until(lambda: not site.server.running, timeout=8)
    assert "Traceback" not in site.server.output()
    page.route("**/api/**", lambda route: route.fulfill(status=502, body="<h1>Bad</h1>"), times=3)
    site.serve(), site.work()
    for tab in (page, second):
        expect(tab.locator(".assistant").last).to_contain_text(ENDING)
        expect(tab.locator(".user")).to_have_text(["Please refund order 7", "And returns?"])
        expect(tab.get_by_role("alert")).to_be_empty()
        assert tab.inner_text("#log").count("You can return") == 1


@pytest.mark.long
def test_older_turns_load_and_a_stop_or_an_error_says_what_was_done(site, page):
    send(page, "Please refund order 7")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".tool")).to_contain_text("Done")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    expect(page.locator(".tool")).to_contain_text("Done: Refunded 19.99")

    ((owner, session),) = until(lambda: _sessions(site))
    client = site.cluster.client.for_owner(owner)
    turns = [{"role": role, "content": str(n)} for n in range(30) for role in ("user", "assistant")]
    client.import_messages(session, turns, key=key())
    run = client.submit("support", "A refund!", session=session, key=key(), limits=Limits(steps=1))
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("took too many steps")).to_be_visible()
    assert client.get(run.run_id).error.code not in page.inner_text("#log")
    page.reload()
    expect(page.locator(".user")).to_have_count(20)
    page.get_by_role("button", name="Earlier messages").click()
    expect(page.locator(".user")).to_have_count(32)
    expect(page.get_by_role("button", name="Earlier messages")).to_be_hidden()


def _sessions(site):
    with closing(sqlite3.connect(site.cluster.database_url.removeprefix("sqlite:///"))) as database:
        return database.execute("SELECT owner, name FROM onceward_sessions").fetchall()
