"""Every route, tried by a stranger. A route that no scene names fails the test."""

import re
from uuid import uuid4

from fastapi.testclient import TestClient

from onceward import Agent, Attachment
from onceward.core.plans.views import Grant
from onceward.core.tickets.commands import Create
from onceward.core.tickets.views import Contract
from onceward.testing import Call, ScriptedModel
from tests.client.agents import CAREFUL
from tests.support.cluster import key

GRANT = Grant(agent="plain", tools=[])
EXTRAS = ["answer", "edit", "retry", "fork"]
# These take names, not ids, and each owner has names of its own.
BY_NAME = {"POST /runs", "GET /tickets"}


def turns(rig):
    run = rig.run(CAREFUL, session="s", attachments=[Attachment(data=b"x", media_type="a/b")])
    ids = {"run_id": run.id, "wait_id": run.waits[0].id, "artifact_id": run.artifacts[0].id}
    return ids | {"session": "s", "source": "s"}, {
        "GET /runs": {"before": run.id},
        "GET /runs/{run_id}": {},
        "GET /runs/{run_id}/stream": {"after": "nonsense"},  # Its owner is then refused at once.
        "GET /sessions/{session}/transcript": {"before": run.id},
        "GET /sessions": {"before": run.id},
        "POST /sessions/{source}/fork": {"session": "copy"},
        "POST /runs/{run_id}/retry": {},
        "GET /artifacts/{artifact_id}": {},
        "POST /runs/{run_id}/stop": {},
        "POST /runs/{run_id}/waits/{wait_id}/approve": {},
        "POST /runs/{run_id}/waits/{wait_id}/deny": {},
        "POST /runs/{run_id}/waits/{wait_id}/answer": {"value": 1},
    }


def proposals(rig):
    plan = rig.client.plans.propose("plain", "Title", ["Step"], session="p", revision=0, key="p")
    return {"planner": "plain", "proposal_id": plan.proposal.id, "id": plan.proposal.id}, {
        "GET /plans/{planner}": {"session": "p"},
        "GET /plans/{planner}/history": {"session": "p"},
        "GET /plans/{planner}/receipt": {"session": "p", "key": "p"},
        "POST /proposals/{proposal_id}/approve": {"revision": 1},
        "POST /proposals/{proposal_id}/revise": {"revision": 1, "feedback": "More"},
        "POST /proposals/{id}/abandon": {"revision": 1},
    }


def executions(rig):
    plan = rig.client.plans.propose("plain", "Title", ["Step"], session="e", revision=0, key="p")
    plan = rig.client.plans.approve(plan.proposal.id, revision=1, key="a", grant=GRANT)
    return {"execution_id": plan.execution.id, "id": plan.execution.id}, {
        "POST /executions/{execution_id}/resume": {"revision": 2},
        "POST /executions/{id}/interrupt": {"revision": 2},
        "POST /executions/{id}/cancel": {"revision": 2},
    }


def delegates(rig):
    helper = Agent("helper", model=ScriptedModel(["Found."]))
    model = ScriptedModel([Call("helper", task="Look")])
    parent = rig.run(Agent("lead", model=model, tools=[helper.as_delegate()]))
    [child] = rig.client.runs(agent="helper")
    return {"run_id": parent.id, "child_id": child.id}, {
        "GET /runs/{run_id}/delegates": {},
        "GET /delegates/{child_id}": {},
        "GET /delegates/{child_id}/result": {},
    }


def tickets(rig):
    made = rig.client.tickets.apply([Create("w", Contract("Title", "Aim"))], session="t", key="t")
    ticket, other = made.ids["w"], str(uuid4())
    return {"ticket_id": ticket}, {
        "POST /tickets": {"session": "t", "operations": [{"op": "ready", "ticket": ticket}]},
        "GET /tickets/{ticket_id}": {},
        "GET /tickets/{ticket_id}/history": {},
        "POST /tickets/{ticket_id}/accept": {},
        "POST /tickets/{ticket_id}/reject": {"submission": other, "reason": "No"},
        "POST /tickets/{ticket_id}/answer": {"question": other, "text": "Yes"},
        "POST /tickets/{ticket_id}/reopen": {},
        "POST /tickets/{ticket_id}/cancel": {},
    }


SCENES = (turns, proposals, executions, delegates, tickets)


def requests(rig):
    """By route: a URL that names something of Alice's, and the query or the body."""
    return {
        route: (route.partition(" ")[2].format(**ids), fields)
        for ids, routes in (scene(rig) for scene in SCENES)
        for route, fields in routes.items()
    }


def routes_of(app):
    paths = app.openapi()["paths"].items()
    return {f"{verb.upper()} {path.removeprefix('/ai')}" for path, verbs in paths for verb in verbs}


def send(browser, route, url, fields, user=None):
    verb = route.partition(" ")[0]
    headers = {"Idempotency-Key": key()} | ({"User": user} if user else {})
    where = "params" if verb == "GET" else "json"
    return browser.request(verb, f"/ai{url}", headers=headers, **{where: fields})


def test_another_owner_finds_nothing_on_any_route(any_rig, mount):
    app, table = mount(any_rig, grants={"plain": GRANT}, allow=EXTRAS), requests(any_rig)
    assert table.keys() | BY_NAME == routes_of(app)
    with TestClient(app) as browser:
        for route, request in table.items():
            response = send(browser, route, *request, "bob")
            assert (response.status_code, response.json()["code"]) == (404, "not_found"), route
        for route, request in table.items():
            assert send(browser, route, *request, "alice").status_code != 404, route


def test_another_owners_session_of_the_same_name_is_another_session(any_rig, browser):
    theirs = any_rig.submit("plain", "Alice's", session="s")
    turn = {"agent": "plain", "text": "Bob's", "session": "s", "if_busy": "interrupt"}
    mine = send(browser, "POST", "/runs", turn, "bob").json()["run_id"]
    for url, field in (("/runs", "id"), ("/sessions/s/transcript", "run_id")):
        assert [it[field] for it in send(browser, "GET", url, {}, "bob").json()] == [mine]
    assert any_rig.client.get(theirs).stop_requested_at is None
    tickets(any_rig)
    found = [send(browser, "GET", "/tickets", {"session": "t"}, it) for it in ("alice", "bob")]
    assert [len(response.json()) for response in found] == [1, 0]


def test_every_route_asks_the_application_who_is_calling(any_rig, mount):
    app = mount(any_rig, allow=EXTRAS)
    with TestClient(app) as browser:
        for route in routes_of(app):
            url = re.sub(r"\{\w+\}", "x", route.partition(" ")[2])
            assert send(browser, route, url, {}).json() == {"detail": "Sign in."}, route
