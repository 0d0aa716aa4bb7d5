"""The manual's React page, built and used in Chromium."""

import re
import subprocess

import pytest
from fastapi.staticfiles import StaticFiles
from playwright.sync_api import expect

from tests.support.cluster import ROOT
from tests.support.node import node_folder
from tests.web.serving import served

START = """
import { createRoot } from "react-dom/client";
createRoot(document.querySelector("main")).render(<Chat id="one" />);
"""


@pytest.mark.long
@pytest.mark.parametrize("any_database_url", ["sqlite"], indirect=True)
def test_the_page_survives_a_reload_a_kill_and_a_restart(shop, chat_app, chromium, tmp_path):
    (source,) = re.findall(
        r"^```jsx\n(.*?)^```", (ROOT / "docs/use-chat.md").read_text(), re.S | re.M
    )
    build = ["node_modules/.bin/esbuild", "--bundle", "--loader=jsx", "--jsx=automatic"]
    script = subprocess.check_output(build, input=(source + START).encode(), cwd=node_folder())
    (tmp_path / "page.js").write_bytes(script)
    (tmp_path / "index.html").write_text("<main></main><script src=page.js></script>")
    app = chat_app(owner=lambda: "alice")
    app.mount("/", StaticFiles(directory=tmp_path, html=True))
    page, errors = chromium.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    answers = page.locator(".assistant p")

    with served(app) as url:
        page.goto(url)
        page.get_by_label("Message").fill("refund slowly differently")
        page.get_by_label("Message").press("Enter")
        expect(page.get_by_text("Waiting for approval.")).to_be_visible()
        page.reload()
        page.get_by_role("button", name="Approve refund").click()
        expect(answers).to_have_text(["One moment.", "Try 2"])
        shop.first.kill()
        shop.worker("tests.chat.shop:fleet")
        expect(answers).to_have_text(["One moment.", "Try 3"])
    with served(app, port=int(url.rpartition(":")[2])):
        shop.world.open("rest")
        expect(answers).to_have_text(["One moment.", "Try 3 second half."])
        page.close()
    assert not errors and shop.world.count("refund") == 1
