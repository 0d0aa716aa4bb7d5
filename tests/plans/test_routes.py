"""Plans through the router."""

import json
from uuid import uuid4

import pytest
from fastapi import FastAPI, Header, HTTPException
from fastapi.testclient import TestClient

from onceward import Grant, Limits
from onceward.client.async_client import AsyncClient
from onceward.web import router
from tests.plans.office import Office
from tests.support.cluster import key
from tests.support.databases import SQLITE_FIRST

ALLOWED = Grant(agent="builder", tools=["edit", "deploy"], limits=Limits(steps=9))
COMMANDS = {
    "/proposals/{}/approve": {},
    "/proposals/{}/revise": {"feedback": "More"},
    "/proposals/{}/abandon": {},
    "/executions/{}/interrupt": {},
    "/executions/{}/cancel": {},
    "/executions/{}/resume": {},
}
READS = ("/plans/{}", "/plans/{}/history", "/plans/{}/receipt")
FIELDS = ("revision", "after", "key", "limit", "session")


async def owner(user: str = Header("alice")):
    return user


async def decider(role: str = Header("manager")):
    if role != "manager":
        raise HTTPException(403)
    return "ann"


@pytest.fixture(scope="module", params=SQLITE_FIRST)
def rig(request, rig_of):
    return rig_of(request.param)


@pytest.fixture
def office(rig):
    office = Office(rig)
    yield office
    office.close()


@pytest.fixture(scope="module")
def browser(rig):
    settings = rig.settings
    client = AsyncClient("-", database_url=settings.database_url, broker_url=settings.broker_url)
    app = FastAPI()
    grants = {"planner": ALLOWED, "hidden": ALLOWED}
    agents = ["planner", "ungranted"]
    app.include_router(router(client, owner=owner, decider=decider, agents=agents, grants=grants))
    with TestClient(app) as browser:
        yield browser
        browser.portal.call(client.close)


def post(browser, path, plan, headers=(), **body):
    subject = plan.execution if path.startswith("/executions") else plan.proposal
    return browser.post(
        path.format(subject.id),
        content=json.dumps({"revision": plan.revision, **COMMANDS[path], **body}),
        headers={"Idempotency-Key": key(), "Content-Type": "application/json", **dict(headers)},
    )


def proposed_by(office, planner):
    return office.plans.propose(planner, "t", ["x"], session=office.session, revision=0, key="p")


def test_a_browser_takes_a_plan_through_its_whole_life(browser, office):
    sent = post(browser, "/proposals/{}/revise", office.proposed()).json()
    office.node().execute(sent["run_id"])
    assert post(browser, "/proposals/{}/abandon", office.get()).status_code == 200
    plan, again = office.proposed(), {"Idempotency-Key": "a"}
    first, second = (post(browser, "/proposals/{}/approve", plan, again).json() for _ in "12")
    assert (first, first["by"], "owner" in first) == (second, "ann", False)
    assert office.get().execution.grant == ALLOWED
    assert post(browser, "/proposals/{}/approve", plan).status_code == 409

    post(browser, "/executions/{}/interrupt", office.get(), reason="Wait")
    assert office.build().execution.reason == "Wait"
    post(browser, "/executions/{}/resume", office.get(), tools=["edit"])
    assert office.get().execution.grant.tools == ("edit",)
    post(browser, "/executions/{}/cancel", office.get())
    office.build()

    def get(path, **query):
        return browser.get(path, params={"session": office.session, **query}).json()

    assert get("/plans/planner")["execution"]["status"] == "cancelled"
    assert get("/plans/planner/receipt", key="a") == get("/plans/planner", revision=6) == first
    assert get("/plans/planner/history", after=5, limit=1) == [first]


@pytest.mark.parametrize("path", ["/proposals/{}/approve", "/executions/{}/resume"])
def test_a_browser_cannot_widen_the_grant(browser, office, path):
    plan = office.proposed()
    if "resume" in path:
        office.approve(plan)
        plan = office.build(["Not now."])
    for wish in (
        {"tools": ["edit", "delete"]},
        {"agent": "admin"},
        {"model": "openai:dear"},
        {"limits": {"steps": 999}},
        {"grant": {"agent": "admin"}},
    ):
        assert post(browser, path, plan, **wish).status_code == 422
    assert post(browser, path, plan, {"role": "intern"}).status_code == 403
    assert office.get() == plan


def test_resuming_does_not_give_back_tools_that_the_approval_withheld(browser, office):
    post(browser, "/proposals/{}/approve", office.proposed(), tools=["edit"])
    plan, once = office.build(["Not now."]), {"Idempotency-Key": "r"}
    resumed = post(browser, "/executions/{}/resume", plan, once).json()
    assert resumed["execution"]["grant"]["tools"] == ["edit"]
    post(browser, "/executions/{}/resume", office.build(["No."]), tools=["deploy"])
    assert office.get().execution.grant.tools == ("deploy",)
    assert post(browser, "/executions/{}/resume", plan, once).json() == resumed


def test_a_planner_with_no_grant_cannot_be_approved_from_a_browser(browser, office):
    answer = post(browser, "/proposals/{}/approve", proposed_by(office, "ungranted"))
    assert (answer.status_code, answer.json()["code"]) == (422, "grant_not_allowed")


@pytest.mark.parametrize(("user", "planner"), [("bob", "planner"), ("alice", "hidden")])
def test_another_owners_plan_or_an_unlisted_planners_is_not_found_on_any_route(
    browser, office, user, planner
):
    plan, headers = office.approve(proposed_by(office, planner), key="a"), {"user": user}
    query = {"session": office.session, "key": "a"}
    answers = [post(browser, path, plan, headers) for path in COMMANDS]
    answers += [browser.get(path.format(planner), params=query, headers=headers) for path in READS]
    assert {(it.status_code, it.json()["code"]) for it in answers} == {(404, "not_found")}
    assert office.plans.find(plan.proposal.id) == plan

    paths = browser.get("/openapi.json").json()["paths"]
    ours = [p for p in paths if p.startswith(("/plans", "/proposals", "/executions"))]
    assert sum(len(paths[path]) for path in ours) == len(answers)


def test_no_input_gives_a_server_error(browser, office):
    plan = office.approved()
    odd = [None, 2**70, "\0", "\ud800", "x" * 20_000, ["\ud800"]]
    for path in COMMANDS:
        extra = ["tools"] if path.endswith(("approve", "resume")) else []
        for field in ("feedback" if "revise" in path else "reason", *extra, "revision"):
            for value in odd:
                assert post(browser, path, plan, **{"revision": 0, field: value}).is_client_error
        for id in ("x", "%00", uuid4()):
            body, headers = {"revision": 1, **COMMANDS[path]}, {"Idempotency-Key": "k"}
            assert browser.post(path.format(id), json=body, headers=headers).status_code == 404
    for path, field in zip([*READS, READS[1], READS[0]], FIELDS, strict=True):
        for value in ("", "\0", "-1", "9" * 300, "é"):
            query = {"session": office.session, "key": "k", field: value}
            assert browser.get(path.format("planner"), params=query).is_client_error
