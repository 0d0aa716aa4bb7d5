"""What Flower's pages say of real workers, in Chromium."""

import time

import pytest
from playwright.sync_api import expect

from onceward import Agent, Fleet, Flow, tool, workflow
from onceward.testing import Call, ScriptedModel
from onceward.workers.dealer import LOOK_SECONDS
from tests.broker.flower_process import Flower
from tests.support.browser import DESKTOP, PHONE
from tests.support.cluster import Cluster, key
from tests.support.waiting import until
from tests.support.world import World

pytestmark = pytest.mark.long
APP = f"{__name__}:fleet"


@tool(recovery="idempotent")
def hang(gate: str) -> str:
    World().record("hang", gate)
    World().pass_gate(gate)
    return "done"


@workflow
async def hanging(flow: Flow) -> str:
    return await flow.call(hang, gate="workflow")


model = ScriptedModel([lambda request: Call(hang, gate=request.messages[0].text), "Done."])
fleet = Fleet([Agent("a", model=model, tools=[hang])], workflows=[hanging])


@pytest.fixture
def watched(sqlite_url, own_redis, tmp_path):
    with (
        Cluster(sqlite_url, own_redis.url, tmp_path, lease=2) as cluster,
        Flower(tmp_path, own_redis.url) as flower,
    ):
        worker = cluster.worker(APP, "--concurrency", "1")
        flower.wait_for_events()
        yield cluster, flower, worker


def test_controls_are_absent_the_concurrency_is_true_and_a_killed_task_is_lost(watched, chromium):
    cluster, flower, worker = watched
    run_id = cluster.client.workflows.start("hanging", {}, key=key()).run_id
    flower.task(run_id, "STARTED")
    (name,) = flower.json("/api/workers?status=1")
    credentials = {"username": "ops", "password": "pass,word"}
    with chromium.new_context(http_credentials=credentials) as context:
        page, url = context.new_page(), f"http://127.0.0.1:{flower.port}"
        for size in (DESKTOP, PHONE):
            page.set_viewport_size(size)
            page.goto(f"{url}/worker/{name}")
            expect(page.get_by_role("row", name="Max concurrency")).to_have_text(
                "Max concurrency 1", use_inner_text=True
            )
            assert page.locator(".tab-content :is(input, select), #worker-tab-limits").count() == 0
        page.goto(url)
        expect(page.locator("#workers-active")).to_have_text("1")
        worker.kill()
        expect(page.locator("#workers-active")).to_have_text("0")
        assert flower.task(run_id, "LOST")["worker"] == name
        page.goto(f"{url}/worker/{name}")
        assert run_id not in page.content()
    cluster.world.open("workflow")
    cluster.worker(APP)
    assert flower.task(run_id, "SUCCESS")["result"] == "completed"


def test_a_frozen_workers_task_is_active_again_once_it_thaws(watched):
    cluster, flower, worker = watched
    run_id = cluster.submit("a", "turn")
    flower.task(run_id, "STARTED")
    worker.freeze()
    flower.task(run_id, "LOST")
    worker.thaw()
    flower.task(run_id, "STARTED")


def test_a_task_names_the_run_that_it_was_dealt(watched):
    cluster, flower, _ = watched
    cluster.submit("a", "first")
    cluster.world.wait_for("hang")
    for _ in range(2):
        cluster.submit("a", "low", priority="low")
    high = cluster.submit("a", "high", priority="high")
    time.sleep(2 * LOOK_SECONDS)
    cluster.world.open("first")
    until(lambda: cluster.world.entries("hang") == ["first", "high"])
    assert flower.task(high, "STARTED")["kwargs"] == repr({"run_id": high})
