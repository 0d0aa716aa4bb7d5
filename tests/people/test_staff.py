"""The staff's routes, and what the customers' routes offer only when asked to."""

from typing import Annotated

import pytest
from fastapi import FastAPI, Header, HTTPException
from fastapi.testclient import TestClient

from onceward import AsyncClient, ConfigurationError, Grant, ask_user
from onceward.testing import Call
from onceward.web import Staff, router, staff_router
from tests.support.cluster import key
from tests.tenants.parts import run_as
from tests.turns.parts import Act, acting, agent_of

STAFF = {
    "acme": Staff("sam", prefix="acme:"),
    "listed": Staff("lee", owners=["globex:bob"]),
    "wildcard": Staff("wes", prefix="a_me%"),
    "new": Staff("nat"),
    "all": Staff("ada", everyone=True),
    "broken": "sam",
}


def member(user: Annotated[str, Header()] = ""):
    if user not in STAFF:
        raise HTTPException(403)
    return STAFF[user]


@pytest.fixture
def site(any_rig):
    urls = {
        "database_url": any_rig.settings.database_url,
        "broker_url": any_rig.settings.broker_url,
    }
    client, app = AsyncClient("nobody", **urls), FastAPI()
    staff = staff_router(client, staff=member, grants={"a": Grant(agent="a")})
    app.include_router(staff, prefix="/staff")
    for prefix, allow in (("/plain", []), ("/open", ["edit", "retry", "fork"])):
        routes = router(client, owner=lambda: "acme:ann", agents=["a"], allow=allow)
        app.include_router(routes, prefix=prefix)
    with TestClient(app) as site:
        site.routes = staff.routes
        yield site
    client._sync.close()


def post(site, user, path, **body):
    return site.post(path, json=body, headers={"User": user, "Idempotency-Key": key()})


def test_each_member_sees_what_waits_for_their_owners_alone(site, any_rig):
    asks = agent_of(Call(ask_user, question="Which?"), "done", tools=[ask_user])
    for owner in ("acme:ann", "ACME:eve", "globex:bob"):
        for agent in (acting(Act(approval=True)), acting(Act(OSError())), asks):
            run_as(any_rig, owner, agent)
        plans = any_rig.client.for_owner(owner).plans
        plans.propose("a", "Tidy", ["Sweep"], session="s", revision=0, key=key())

    def seen(user, query=""):
        found = site.get(f"/staff/waiting{query}", headers={"User": user}).json()
        return [(it["owner"], it["need"]) for it in found]

    needs = ["hold", "approval", "plan", "question"]
    assert seen("acme") == [("acme:ann", it) for it in needs]
    assert seen("listed") == [("globex:bob", it) for it in needs]
    assert (seen("new"), seen("wildcard"), len(seen("all"))) == ([], [], 12)
    assert seen("all", "?need=approval&skip=1&limit=1") == [("ACME:eve", "approval")]


def test_no_route_serves_a_stranger_or_another_tenants_staff(site, any_rig):
    run = run_as(any_rig, "acme:ann", acting(Act(approval=True)))
    plans = any_rig.client.for_owner("acme:ann").plans
    plan = plans.propose("a", "Tidy", ["Sweep"], session="s", revision=0, key=key()).proposal.id
    ids = {"run_id": run.id, "wait_id": run.waits[0].id, "held_id": "1.0@1"}
    ids |= dict.fromkeys(("proposal_id", "execution_id", "id"), plan)
    for route in site.routes:
        (method,), path = route.methods, "/staff" + route.path.format(**ids)
        statuses = [
            site.request(method, path, json={}, headers={"User": it, "Idempotency-Key": "k"})
            for it in ("", "broken", "listed")
        ]
        hidden = 200 if route.path == "/waiting" else 404
        assert [it.status_code for it in statuses] == [403, 500, hidden], route.path
    approved = post(site, "acme", f"/staff/proposals/{plan}/approve", revision=1)
    assert approved.json()["by"] == "sam"


def test_staff_change_a_call_and_settle_its_hold_in_their_own_name(site, any_rig):
    act = Act(OSError(), approval=True)
    agent, ann = acting(act), any_rig.client.for_owner("acme:ann")
    run = run_as(any_rig, "acme:ann", agent)
    path = f"/staff/runs/{run.id}"
    post(site, "acme", f"{path}/waits/{run.waits[0].id}/approve", arguments={"n": 5})
    any_rig.node(agent).execute(run.id)
    (held,) = site.get(path, headers={"User": "acme"}).json()["held"]
    assert held["arguments"] == {"n": 5}
    post(site, "acme", f"{path}/holds/{held['id']}/resolve", decision="done", result="Sent.")
    assert (any_rig.node(agent).execute(run.id), act.calls) == ("completed", [5])
    assert {it.data.by for it in ann.events(run.id) if hasattr(it.data, "by")} == {"sam"}
    assert "Sent." in site.get(f"{path}/transcript", headers={"User": "acme"}).text


@pytest.mark.parametrize(
    ("prefix", "statuses"), [("/plain", [422, 404, 404]), ("/open", [202] * 3)]
)
def test_a_router_that_is_mounted_as_before_offers_no_more(site, any_rig, prefix, statuses):
    run = run_as(any_rig, "acme:ann", acting(Act(approval=True)))
    failed = run_as(any_rig, "acme:ann", agent_of(), session="s")
    answers = [
        post(
            site, "", f"{prefix}/runs/{run.id}/waits/{run.waits[0].id}/approve", arguments={"n": 9}
        ),
        post(site, "", f"{prefix}/sessions/s/fork", session="t"),
        post(site, "", f"{prefix}/runs/{failed.id}/retry"),
    ]
    assert [it.status_code for it in answers] == statuses


@pytest.mark.parametrize("options", [{"owners": "acme"}, {"prefix": ""}, {"everyone": "no"}])
def test_a_scope_that_would_show_too_much_is_refused(options):
    with pytest.raises(ConfigurationError, match="Staff"):
        Staff("sam", **options)
