"""The whole story on real workers, with a `kill -9` at each stage."""

import json
import sys

import httpx2
import pytest

from onceward.models import simulation
from onceward.workers.servers import ChildProcess, free_port
from tests.support.cluster import ROOT, Cluster, key
from tests.support.provider import Provider, Reply
from tests.support.waiting import until

DESK = ROOT / "examples" / "support_desk"
pytestmark = [pytest.mark.long, pytest.mark.timeout(300)]


class Desk:
    def __init__(self, cluster, folder):
        self.cluster, self.folder, port = cluster, folder, free_port()
        command = [sys.executable, "-m", "uvicorn", "web:app", "--port", str(port)]
        web = ChildProcess(command, cluster.folder / "web.log", env=cluster.env, cwd=DESK)
        cluster.processes.append(web)
        self.worker = cluster.worker(DESK / "desk.py")
        web.wait_until(lambda: "Uvicorn running" in web.output())
        self.http = httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)

    def kill(self, *, days=0):
        self.worker.kill()
        if days:
            backend = self.cluster.client._scope.backend
            backend.commit("advance", lambda tx: simulation.advance(tx, days * 86400))
        self.worker = self.cluster.worker(DESK / "desk.py")

    def get(self, user, path):
        return self.http.get(path, headers={"User": user}).json()

    def post(self, user, path, **body):
        return self.http.post(path, json=body, headers={"User": user, "Idempotency-Key": key()})

    def waits_for(self, run, kind):
        return until(lambda: [it for it in self.get("ann", run)["waits"] if it["kind"] == kind])[0]

    def sent(self, service, to=None):
        path = self.folder / service
        lines = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return [it for it in lines if to in (None, it.get("to"))]


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def desk(provider, postgres_url, redis_url, tmp_path):
    env = {**provider.env, "DESK_FOLDER": str(tmp_path / "desk"), "DESK_BANK_SECRET": "secret"}
    with Cluster(postgres_url, redis_url, tmp_path, lease=2, env=env) as cluster:
        desk = Desk(cluster, tmp_path / "desk")
        with desk.http:
            yield desk


def test_a_refund_from_the_question_to_the_follow_up(desk, provider):
    provider.script(
        Reply("One moment", hang=True),
        Reply(calls=[("ask_user", {"question": "Which order?", "choices": ["7", "8"]})]),
        Reply(calls=[("refund", {"order": "7", "cents": 900})]),
        Reply("It is paid.", usage=(100_000, 0)),
        "Did it arrive?",
        Reply("Hello.", usage=(2_000_000, 0)),
    )
    said = desk.post("ann", "/api/runs", agent="support", text="Refund me", session="1")
    run = f"/api/runs/{said.json()['run_id']}"
    until(lambda: provider.requests)
    desk.kill()

    question = desk.waits_for(run, "question")
    desk.kill()
    assert desk.post("ann", f"{run}/waits/{question['id']}/answer", value="7").status_code == 202

    approve = f"{run}/waits/{desk.waits_for(run, 'approval')['id']}/approve"
    desk.kill()
    for_staff = approve.replace("/api/", "/staff/")
    assert [len(desk.get(it, "/staff/waiting")) for it in ("sam", "gil")] == [1, 0]
    tries = [("ann", approve), ("ann", for_staff), ("gil", for_staff), ("sam", for_staff)]
    answers = [desk.post(*it, arguments={"cents": 450}).status_code for it in tries]
    assert answers == [403, 403, 404, 202]

    (payout,) = until(lambda: desk.sent("payouts"))
    desk.kill()
    desk.waits_for(run, "job")
    desk.kill()
    calls = [
        desk.http.post("/bank", json=payout, headers={"Secret": it}) for it in ("", *["secret"] * 2)
    ]
    assert [it.status_code for it in calls] == [403, 200, 200]
    until(lambda: desk.get("ann", "/api/sessions")[0]["preview"] == "It is paid.")
    assert "Paid 450 cents." in provider.requests[-1].raw.decode()

    ann = desk.cluster.client.for_owner("acme:ann")
    until(lambda: ann.runs(agent="follow_up")[0].waits)
    desk.kill(days=3)
    until(lambda: desk.sent("emails", "acme:ann"))
    desk.kill()
    (follow_up,) = ann.runs(agent="follow_up")
    assert ann.wait(follow_up.id, timeout=60).status == "completed"
    assert [it["text"] for it in desk.sent("emails", "acme:ann")] == ["Did it arrive?"]
    assert [it["cents"] for it in desk.sent("payouts")] == [450]

    for name in ("acme:staff", "globex:staff"):
        staff = desk.cluster.client.for_owner(name)
        digests = until(lambda it=staff: it.runs(agent="digest"))
        assert {staff.wait(it.id, timeout=60).status for it in digests} == {"completed"}
        assert len(desk.sent("emails", name)) == len(digests)

    bob = desk.cluster.client.for_owner("globex:bob")
    ids = [desk.post("bob", "/api/runs", agent="support", text="Hi", session="1") for _ in "12"]
    first, second = (bob.wait(it.json()["run_id"], timeout=60) for it in ids)
    assert (first.text, second.error.code) == ("Hello.", "budget_exhausted")
    assert [it["name"] for it in provider.requests[-1].body["tools"]] == ["ask_user"]
