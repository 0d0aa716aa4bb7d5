"""The console in Chromium. The screenshots land in the test's temporary folder."""

import pytest
from playwright.sync_api import expect

from onceward.web.console.app import create_app
from tests.console.visiting import NAME, TOKEN
from tests.web.serving import served

MARKUP = '"></textarea><img src=x>'


@pytest.fixture
def page(chromium, any_rig):
    """Signed in, with JavaScript off. Whatever the page's policy blocks fails the test."""
    with served(create_app(any_rig.backend, TOKEN)) as url:
        size = {"width": 1180, "height": 820}
        page = chromium.new_page(base_url=url, viewport=size, java_script_enabled=False)
        page.set_default_timeout(60_000)
        messages, requests = [], []
        page.on("console", lambda message: messages.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        policy = page.goto("/workers").headers["content-security-policy"]
        page.get_by_label("Your name").fill(NAME)
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_role("heading", name="Workers")).to_be_visible()
        yield page
        page.close()
    assert "default-src 'none'" in policy and all(it.startswith(url) for it in requests)
    assert not [text for text in messages if "Content Security Policy" in text]


def test_an_operator_works_through_the_first_page(shop, page, tmp_path):
    held, email = shop.hold(), shop.approval()
    shop.plan(), shop.question(), shop.announce()
    page.goto("/")
    page.screenshot(path=tmp_path / "first.png", full_page=True)

    hold = page.locator("article.hold")
    expect(hold.get_by_role("button")).to_have_count(0)
    hold.get_by_label("It did not happen").check()
    hold.get_by_label("Why").fill(MARKUP)
    hold.get_by_role("button", name="Record as not done").click()
    expect(page.get_by_role("alert")).to_contain_text("could still land until")
    expect(hold.get_by_label("It did not happen")).to_be_checked()
    expect(hold.get_by_label("Why")).to_have_value(MARKUP)
    hold.get_by_label("It happened").check()
    hold.get_by_label("Result").fill("re_4471")
    page.screenshot(path=tmp_path / "refused.png")
    hold.get_by_role("button", name="Record as done").click()
    expect(page.get_by_role("status")).to_contain_text("Recorded as done.")
    assert shop.rig.data(held.id, "tool/result")[0].content == "re_4471"

    # Enter presses a form's first button, which is the one that approves.
    approval = page.locator("article.approval")
    approval.get_by_role("radio", name="Deny").check()
    approval.get_by_label("Why").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Denied.")

    page.get_by_role("link", name="See the run").click()
    page.get_by_text("Stop this run").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("status")).to_contain_text("Stop is recorded.")
    assert shop.rig.client.get(email.id).stop_requested_at

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.goto("/").status == 401


def test_all_content_is_text_and_hidden_characters_show(shop, page):
    shop.rig.client = shop.rig.client.for_owner(MARKUP)
    run = shop.approval(MARKUP, to="a\u202eb\0", body=MARKUP + "w" * 500)
    shop.plan(MARKUP, [MARKUP]), shop.question(MARKUP), shop.announce(MARKUP)
    for path in ("/workers", "/runs", f"/runs/{run.id}", "/"):
        page.goto(path)
        assert MARKUP in page.inner_text("main") and page.locator("img").count() == 0
    expect(page.locator(".arguments dd").first).to_have_text(r"a\u202eb\x00")
    page.set_viewport_size({"width": 375, "height": 700})
    boxes = [it.bounding_box() for it in page.locator(".arguments dd, .choice").all()]
    assert max(box["x"] + box["width"] for box in boxes) <= 375
