import re

from onceward import tool
from onceward.testing import Call
from onceward.web.console import pages
from tests.console.shop import Shop
from tests.console.visiting import forms, link, visit


def listed(page):
    return re.findall(r'<td><a class="id" href="/runs/([^"]+)"', page.text)


def test_runs_are_filtered_and_paged(rig, monkeypatch):
    monkeypatch.setattr(pages, "RUNS_PER_PAGE", 2)
    site = visit(rig.backend)
    wanted = [rig.submit("support", session="a&b #1") for _ in range(4)]
    other = rig.submit("other")
    first = site.get("/runs", params={"owner": "alice ", "session": "a&b #1", "status": ""})
    second = site.get(link(first, "Older"))
    assert listed(first) + listed(second) == wanted[::-1] and not link(second, "Older")
    assert listed(site.get("/runs?agent=other&status=queued")) == [other]
    assert "No runs match." in site.get("/runs?status=failed").text
    assert site.get("/runs", params={"id": f" {other.upper()} "}).url.path == f"/runs/{other}"
    for path in ("/runs?status=odd", "/runs?owner=%00", "/?skip=-1", f"/runs/{other}?after=1e99"):
        assert site.get(path).status_code == 422
    for path in ("/runs/7", "/runs?before=7", "/runs?parent=7", "/artifacts/7", "/nowhere"):
        assert site.get(path).status_code == 404


def test_a_run_shows_its_admissions_children_artifacts_and_every_event(shop, site, monkeypatch):
    report = "<script>alert(1)</script>" * 4000

    @tool(recovery="read_only")
    def export() -> str:
        return report

    child = shop.agent("helper", "Helped.")
    replies = Call("export"), Call("helper", task="Help.")
    run = shop.rig.run(shop.agent("lead", *replies, tools=[export, child.as_delegate()]))
    page = site.get(f"/runs/{run.id}")
    assert "<td>read_only</td>" in page.text
    (child_id,) = listed(page)
    assert f'href="/runs/{run.id}"' in site.get(f"/runs/{child_id}").text
    download = site.get(link(page, rf"export-run-{run.id[:8]}-step-\d\.\d\.txt"))
    assert download.text == report and download.headers["Content-Type"].endswith("octet-stream")

    monkeypatch.setattr(pages, "EVENTS_PER_PAGE", 5)
    types, query = [], "?after=0"
    while query:
        page = site.get(f"/runs/{run.id}{query}")
        types += re.findall(r'<td class="type">(.*?)</td>', page.text)
        query = link(page, "Later events")
    assert types == shop.rig.types(run.id)


def test_the_first_page_leads_to_every_case(any_rig, site, monkeypatch):
    monkeypatch.setattr(pages, "CASES_PER_PAGE", 2)
    shop = Shop(any_rig)
    made = {
        "holds": [shop.hold().id for _ in range(3)],
        "approvals": [shop.approval().id for _ in range(3)],
        "plans": [shop.plan().proposal.run_id for _ in range(3)],
    }
    first = site.get("/")
    assert [form["run"] for form in forms(first)] == [it for ids in made.values() for it in ids[:2]]
    for name, ids in made.items():
        assert [form["run"] for form in forms(site.get(link(first, f"More {name}")))] == ids[2:]


def test_workers_are_listed_and_their_absence_is_pointed_out(shop, site):
    shop.announce("gone", seconds=-1)
    assert "No worker is running." in site.get("/").text
    shop.announce("here")
    assert "No worker is running." not in site.get("/").text
    assert re.search(r"(?s)gone.*>lost<.*here.*>serving<.*5 of 32", site.get("/workers").text)


def test_text_that_is_spelled_in_invisible_characters_shows_in_an_approval(shop, site):
    shop.approval(body="Hi\U000e0041\U000e0100\u2062\u200f\xad, a\u200cb")
    assert r"Hi\U000e0041\U000e0100\u2062\u200f\xad, " + "a\u200cb" in site.get("/").text
