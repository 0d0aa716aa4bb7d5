import asyncio
import json

import pytest
from fastapi import HTTPException
from fastapi.testclient import TestClient

from onceward import AsyncClient
from tests.delegates.family import Family, helper, lead_of
from tests.support.cluster import key
from tests.tickets.desk import ASK, SUBMIT, TERMS, Desk, coder

CREATE = {"op": "create", "ref": "w", "contract": TERMS}
READY, START = {"op": "ready", "ticket": "w"}, {"op": "start", "ticket": "w", "agent": "coder"}
DECISIONS = {
    "accept": {"submission": "x"},
    "reject": {"submission": "x", "reason": "No."},
    "cancel": {},
    "reopen": {},
    "answer": {"question": "w1", "text": "main"},
}


@pytest.fixture
def browser(any_rig, mount):
    with TestClient(mount(any_rig, agents=["coder"]), headers={"User": "alice"}) as client:
        yield client


def post(browser, path, user="alice", **body):
    headers = {"Idempotency-Key": key(), "User": user, "Content-Type": "application/json"}
    return browser.post(f"/ai/{path}", content=json.dumps(body), headers=headers)


def test_a_browser_reads_a_child_and_its_result(browser, any_rig):
    family = Family(any_rig, lead_of(helper()), metadata={"tier": "top-secret"})
    path = f"/ai/delegates/{family.child_id}"
    early = browser.get(f"{path}/result")
    assert (early.status_code, early.json()["code"]) == (409, "result_unavailable")
    family.finish()
    assert browser.get(f"{path}/result").json()["text"] == "the answer"
    artifact = browser.get(f"{path}/result?delivery=artifact").json()["artifact"]
    assert browser.get(f"/ai/artifacts/{artifact['id']}").content == b"the answer"
    child = browser.get(path)
    assert browser.get(f"/ai/runs/{family.parent_id}/delegates").json() == [child.json()]
    assert "top-secret" not in child.text


def test_a_browser_takes_a_ticket_to_its_acceptance(browser, any_rig):
    desk = Desk(any_rig, coder(ASK, SUBMIT))
    made = post(browser, "tickets", session="s", operations=[CREATE, READY, START]).json()
    ticket = desk.work(made["ids"]["w"])
    path = f"tickets/{ticket.id}"
    assert post(browser, f"{path}/answer", question=ticket.question.id, text="main").is_success
    submission = desk.work(ticket).submission.id
    assert browser.get(f"/ai/{path}").json()["submission"]["id"] == submission
    assert post(browser, f"{path}/accept", submission=submission).json()["status"] == "accepted"
    assert post(browser, f"{path}/reopen").json()["status"] == "ready"
    assert post(browser, f"{path}/reject", submission=submission, reason="No.").status_code == 409
    assert post(browser, f"{path}/cancel", reason="Enough.").json()["status"] == "cancelled"
    assert browser.get(f"/ai/{path}/history").json()[-1]["by"] == "alice"
    assert len(browser.get("/ai/tickets?session=s&status=cancelled").json()) == 1


def test_another_owner_finds_nothing_on_any_route(browser, any_rig):
    family, desk = Family(any_rig, lead_of(helper())).finish(), Desk(any_rig)
    ticket, bob = desk.start(), {"User": "bob"}
    child, path = f"delegates/{family.child_id}", f"tickets/{ticket.id}"
    reads = (
        f"runs/{family.parent_id}/delegates",
        child,
        f"{child}/result",
        path,
        f"{path}/history",
    )
    for read in reads:
        assert browser.get(f"/ai/{read}").status_code == 200
        assert browser.get(f"/ai/{read}", headers=bob).json()["code"] == "not_found"
    for action, body in DECISIONS.items():
        assert post(browser, f"{path}/{action}", "bob", **body).json()["code"] == "not_found"
    cancel = [{"op": "cancel", "ticket": ticket.id}]
    assert post(browser, "tickets", "bob", session="s", operations=cancel).status_code == 404
    assert browser.get("/ai/tickets?session=s", headers=bob).json() == []
    assert desk.get(ticket) == ticket


def test_only_the_decider_changes_tickets(any_rig, mount):
    def nobody():
        raise HTTPException(403)

    ticket = Desk(any_rig).start()
    with TestClient(mount(any_rig, decider=nobody)) as browser:
        for action, body in DECISIONS.items():
            assert post(browser, f"tickets/{ticket.id}/{action}", **body).status_code == 403
        assert post(browser, "tickets", session="s", operations=[CREATE]).status_code == 403


def test_a_bad_batch_is_refused_and_stores_nothing(browser, any_rig):
    for operations in (
        [CREATE, READY, START | {"agent": "admin"}],
        [CREATE, READY, START | {"limits": {"steps": 10_000}}],
        [CREATE, READY, START | {"limits": {"steps": -1}}],
        [CREATE, READY, START | {"deadline": float("nan")}],
        [CREATE | {"contract": TERMS | {"objective": "x" * 70_000}}],
        [CREATE | {"contract": TERMS | {"title": "\ud800"}}],
        [CREATE | {"ref": "\0"}],
        [CREATE | {"parent": "w"}],
        [{"op": "\ud800"}],
        {"op": "create"},
    ):
        assert post(browser, "tickets", session="s", operations=operations).is_client_error
    for path in ("tickets?session=%00", "tickets/%00", "delegates/x/result?delivery=post"):
        assert browser.get(f"/ai/{path}").is_client_error
    assert any_rig.client.tickets.list("s") == []


def test_the_async_client_reaches_delegates_and_tickets(any_rig):
    family, urls = Family(any_rig, lead_of(helper())).finish(), any_rig.settings

    async def use():
        options = {"database_url": urls.database_url, "broker_url": urls.broker_url}
        async with AsyncClient("alice", **options) as client:
            made = await client.tickets.apply([CREATE], session="s", key="k")
            return made.tickets[0].status, await client.delegates.seed(family.child_id)

    assert asyncio.run(use()) == ("draft", "look it up")
