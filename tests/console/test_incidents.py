"""Many holds at once, and how the fleet is."""

import html
import re
from contextlib import closing

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from onceward import Conflict
from onceward.core.settings import load_settings
from onceward.models.db.columns import now
from onceward.models.tables.engine import ADMISSIONS, RUNS
from onceward.service.backend import Backend
from onceward.web.console import condition
from onceward.web.console.app import create_app
from tests.console.shop import QUIET
from tests.console.visiting import NAME, TOKEN, decide, fields, forms, visit
from tests.support.browser import DESKTOP, PHONE, overflows
from tests.support.cluster import Cluster, key
from tests.support.waiting import until
from tests.web.serving import served

APP = "tests.console.incident:fleet"


def listed(site, **filters):
    return [it.split(".")[1] for it in fields(site.get("/holds", params=filters)) if "." in it]


def review(site, **typed):
    return site.post("/holds/review", data=fields(site.get("/holds")) | typed)


def test_holds_are_filtered_by_tool_agent_owner_and_age(shop, site):
    old = shop.hold()
    shop.rig.advance(3600)
    shop.rig.client = shop.rig.client.for_owner("bob")
    new = shop.hold()
    assert listed(site) == listed(site, tool=" refund ", agent="support") == [old.id, new.id]
    assert listed(site, owner="bob") == listed(site, newer="30") == [new.id]
    assert listed(site, older="30") == [old.id]
    assert listed(site, tool="send_email") == listed(site, agent="mailer") == []
    assert site.get("/holds?older=soon").status_code == 422


def test_a_bulk_decision_covers_what_it_showed_and_reports_refusals(shop, site):
    first, taken = shop.hold(), shop.hold()
    assert "Say why" in review(site, choice="done").text
    confirmation = review(site, choice="done", reason="The bank lists them.", result="re_1")
    assert all(it.held[0].effect_key in confirmation.text for it in (first, taken))
    later, client = shop.hold(), shop.rig.client
    client.resolve(taken.id, taken.held[0].id, "abandon", key=key(), by="day shift", reason="Lost.")

    for _ in range(2):
        report = html.unescape(site.post("/holds/decide", data=fields(confirmation)).text)
        assert "Recorded as done: 1" in report and "Refused: 1" in report
        assert '"day shift" recorded that it cannot be found out' in report
    (resolved,) = shop.rig.data(first.id, "run/resolved")
    assert (resolved.by, resolved.reason) == (NAME, "The bank lists them.")
    assert shop.rig.data(first.id, "tool/result")[0].content == "re_1"
    assert listed(site) == [later.id]

    again = fields(review(site, choice="not_done", reason="No trace."))
    assert "could still land" in site.post("/holds/decide", data=again).text
    shop.rig.advance(QUIET)
    assert "Recorded as not done: 1" in site.post("/holds/decide", data=again).text


def test_a_lapsed_sign_in_keeps_what_was_typed_and_decides_nothing_by_itself(shop, site):
    run = shop.hold()
    typed = {"choice": "done", "reason": 'Ticket "7" <b>'}
    bulk = fields(review(site, **typed))
    for path, form in (("/decide", forms(site.get("/"))[0] | typed), ("/holds/decide", bulk)):
        site.cookies.clear()
        asked = site.post(path, data=form)
        kept = site.post("/sign-in", data=fields(asked) | {"name": NAME, "token": TOKEN})
        stale = site.post(path, data=form)  # As from another tab.
        assert (asked.status_code, kept.status_code, stale.status_code) == (401, 200, 403)
        assert all(typed["reason"] in html.unescape(it.text) for it in (kept, stale))
        assert shop.rig.client.get(run.id).held
    assert "Recorded as done: 1" in site.post("/holds/decide", data=fields(kept)).text


def test_whoever_comes_second_is_told_who_decided_what(shop, site):
    shop.hold(), shop.plan(), shop.question()
    email = shop.approval()
    first, second = forms(site.get("/")), forms(site.get("/"))
    choices = [
        ({"choice": "done"}, {"choice": "abandon"}, "recorded that it happened"),
        ({"choice": "denied"}, {"choice": "approved"}, "denied it"),
        ({"choice": "abandon"}, {"choice": "revise", "feedback": "No."}, "chose 'abandon'"),
        ({"answer": "Yes"}, {"answer": "No"}, 'answered "Yes"'),
    ]
    for one, other, (winner, loser, words) in zip(first, second, choices, strict=True):
        decide(site, one, reason="I checked.", **winner)
        told = html.unescape(decide(site, other, **loser).text)
        assert f'"{NAME}" {words} at ' in told and 'saying "I checked."' in told
    shop.rig.resume(shop.mailer, email.id)
    assert "denied it" in decide(site, second[1], choice="approved").text


def test_runs_are_found_by_parts_of_names_and_by_what_pages_show(shop, site):
    shop.rig.client = shop.rig.client.for_owner("Acme 100%:bob")
    run, other = shop.hold(), shop.approval()
    effect_key = run.held[0].effect_key

    def found(**given):
        page = site.get("/runs", params=given)
        return set(re.findall(r"/runs/([\w-]{36})", page.text)) if page.is_success else page

    assert found(owner="ACME") == found(owner="0%:") == {run.id, other.id}
    assert found(session="AT-731") == found(owner="bob", session=run.session) == {run.id}
    assert found(owner="a%b") == found(session="_") == found(id="no id") == set()
    for typed in (f" {run.id[:8].upper()} ", run.id, effect_key, effect_key[:8]):
        assert found(id=typed) == {run.id}
    shop.rig.write(ADMISSIONS.update().values(effect_key=None))  # As the first release left it.
    assert found(id=effect_key) == {run.id}

    shop.rig.submit("support", session=f"{run.session}0")
    assert found(session=run.session) == {run.id}

    settled = decide(site, forms(site.get("/"))[0], choice="done")
    assert effect_key in settled.text and effect_key in site.get(f"/runs/{run.id}").text
    shop.question()
    assert "<b>Export March</b>" in site.get("/").text


def test_the_first_page_says_whether_the_fleet_is_well(shop, site, monkeypatch):
    monkeypatch.setattr(condition, "FRESH_SECONDS", 0)
    assert "The fleet is not well." in site.get("/").text
    shop.announce()
    assert "The fleet is well." in site.get("/").text
    shop.hold()
    assert "needs a look" in site.get("/").text


def test_every_page_says_when_the_broker_is_away(sqlite_url, own_redis, monkeypatch):
    monkeypatch.setattr(condition, "FRESH_SECONDS", 0)
    with closing(Backend(load_settings(database_url=sqlite_url, broker_url=own_redis.url))) as it:
        site = visit(it)
        assert "broker cannot be reached" not in site.get("/").text
        own_redis.kill()
        for path in ("/", "/holds", "/runs", "/workers"):
            assert "Live text and Flower have stopped" in site.get(path).text


def test_a_plan_is_granted_only_what_the_fleet_serves(shop, site, tmp_path):
    plan, settings = shop.plan(), shop.rig.settings
    with Cluster(settings.database_url, settings.broker_url, tmp_path) as cluster:
        cluster.worker(APP)
        page = site.get("/")
        form = forms(page)[0] | {"choice": "approve"}
        assert 'name="tool.shop:pay"' in page.text and "tool.post:pay" not in page.text
        assert "They have: open, post, shop." in decide(site, form, agent="shpo").text
        assert "It has: mail." in decide(site, form, agent="post", tools="pay").text
        ticked = {"tool.shop:pay": "on", "tool.post:mail": "on"}
        assert "The plan is approved" in decide(site, form, agent="shop", **ticked).text
    grant = shop.rig.client.plans.get("planner", session=plan.session).execution.grant
    assert (grant.agent, tuple(grant.tools)) == ("shop", ("pay",))


@pytest.mark.long
def test_looking_again_reaches_every_hold_though_the_reconciler_is_slow(any_rig, tmp_path):
    settings = any_rig.settings
    with Cluster(settings.database_url, settings.broker_url, tmp_path) as cluster:
        worker, client = cluster.worker(APP, "--concurrency", "4"), cluster.client
        run_ids = [cluster.run("shop").id for _ in range(6)]
        any_rig.advance(3600)  # Then the next usual look is five minutes away.
        until(lambda: any_rig.rows(sa.select(RUNS.c.id).where(RUNS.c.wake_at > now(200)))[5:])
        cluster.world.record("bank is back", 1.5)
        assert cluster.command("look-again", run_ids[0]).wait(60) == 0
        for run_id in run_ids[1:]:
            client.look_again(run_id, key=run_id)
        assert [cluster.ended(it).text for it in run_ids] == ["Paid."] * 6 and worker.running
        with pytest.raises(Conflict, match="not held"):
            client.look_again(cluster.submit("unserved"), key=key())


@pytest.mark.long
@pytest.mark.timeout(300)
@pytest.mark.parametrize(("size", "holds"), [(DESKTOP, 200), (PHONE, 6)], ids=["desktop", "phone"])
def test_an_operator_clears_an_incident(postgres_url, redis_url, tmp_path, chromium, size, holds):
    with (
        Cluster(postgres_url, redis_url, tmp_path, lease=3) as cluster,
        chromium.new_context(viewport=size) as context,
    ):
        worker, backend = cluster.worker(APP), cluster.client._scope.backend
        run_ids = [cluster.submit("shop", session=f"order-{n}") for n in range(holds)]
        other = cluster.run("post")
        assert all(cluster.client.wait(it, 120).held for it in run_ids)
        page = context.new_page()
        with served(create_app(backend, TOKEN)) as url:
            page.goto(url)
            page.get_by_label("Your name").fill(NAME)
            page.get_by_label("Token").fill(TOKEN)
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("link", name="decide many at once").click()
            page.get_by_role("link", name=f"pay {holds}").click()
            page.get_by_label(f"Include {run_ids[0][:8]}").uncheck()
            page.get_by_label("It happened").check()
            page.get_by_label("Why").fill("The bank's statement lists them.")
            page.screenshot(path=tmp_path / "holds.png")
            assert not overflows(page)
            page.get_by_role("button", name="Review").click()
            expect(page.locator("tbody tr")).to_have_count(holds - 1)
        worker.kill()
        with served(create_app(backend, TOKEN), port=int(url.rpartition(":")[2])):
            page.get_by_role("button", name=f"Record {holds - 1} holds as done").click()
            expect(page.get_by_role("heading")).to_have_text(f"Recorded as done: {holds - 1}")
            cluster.worker(APP)
            cluster.world.record("bank is back", 0)
            assert [cluster.ended(it).text for it in run_ids] == ["Paid."] * holds
            for path in ("", "holds", "runs", "workers", "tenants", f"runs/{run_ids[1]}"):
                page.goto(f"{url}/{path}")
                assert not overflows(page), path
            expect(page.locator(".timeline pre").first).to_contain_text("ConnectionError")
            page.screenshot(path=tmp_path / "run.png", full_page=True)
        assert cluster.world.count("pay") == holds and cluster.client.get(other.id).held
