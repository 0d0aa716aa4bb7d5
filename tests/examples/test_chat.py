import runpy
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.cluster import ROOT, Cluster
from tests.web.serving import served

CHAT = ROOT / "examples" / "chat"


@pytest.fixture
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "Install Chromium, and put it on PATH."
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def site(sqlite_url, redis_url, tmp_path, monkeypatch):
    monkeypatch.setenv("ONCEWARD_DATABASE_URL", sqlite_url)
    monkeypatch.setenv("ONCEWARD_BROKER_URL", redis_url)
    with Cluster(sqlite_url, redis_url, tmp_path, env={"CHAT_WORD_SECONDS": "0.3"}) as cluster:
        cluster.worker(CHAT / "agent.py", wait=False)
        with served(runpy.run_path(str(CHAT / "app.py"))["app"]) as url:
            yield url


def test_the_page_streams_stops_approves_and_survives_a_reload(site, chromium, tmp_path):
    page = chromium.new_page(viewport={"width": 900, "height": 760})
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(site)

    def send(text):
        page.get_by_label("Message").fill(text)
        page.get_by_label("Message").press("Enter")

    send("How do <b>returns</b> work?")
    expect(page.locator(".assistant")).to_contain_text("You can")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped")).to_be_visible()
    partial = page.locator(".assistant.partial").text_content()

    send("Please refund order 7")
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    expect(page.locator(".assistant.partial")).to_have_text(partial)
    expect(page.locator(".user")).to_have_text(
        ["How do <b>returns</b> work?", "Please refund order 7"]
    )
    page.screenshot(path=tmp_path / "chat.png")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".assistant").last).to_contain_text("Refunded 19.99")
    expect(page.locator(".approval .note")).to_have_text("Approved")

    stranger = chromium.new_page()
    stranger.goto(site)
    assert stranger.request.get(f"{site}/api/runs").json() == []
    assert not errors and all(url.startswith(site) for url in requests)
