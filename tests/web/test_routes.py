import asyncio
import json
from base64 import b64encode
from dataclasses import fields

import httpx2
import pytest
from fastapi import HTTPException
from fastapi.testclient import TestClient

from onceward import Attachment, ConfigurationError, Run, Unavailable
from onceward.client import polling
from onceward.models.db.database import Database
from onceward.web.problems import BODY_BYTES
from tests.client.agents import CAREFUL, PLAIN, speaking
from tests.support.cluster import key
from tests.support.waiting import until
from tests.web.serving import served

TURN = {"agent": "plain", "text": "Hi", "session": "a/b ü"}


def post(browser, path, body=None, *, key_=None):
    return browser.post(f"/ai{path}", json=body, headers={"Idempotency-Key": key_ or key()})


def refusal(response):
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.status_code, response.json()["code"]


def frames(lines):
    frame = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            frame[name] = value
        elif frame:
            yield frame
            frame = {}


def test_a_turn_is_submitted_once_read_back_and_its_metadata_never_shown(browser, any_rig):
    first, again = (post(browser, "/runs", TURN, key_="k") for _ in range(2))
    assert (first.status_code, first.json()) == (202, again.json())
    changed = post(browser, "/runs", TURN | {"text": "Other"}, key_="k")
    assert refusal(changed) == (409, "idempotency_conflict")
    busy = post(browser, "/runs", TURN | {"if_busy": "reject"})
    assert refusal(busy) == (409, "session_busy")

    run = any_rig.resume(PLAIN, first.json()["run_id"])
    assert run.metadata == {"tier": "top-secret"}
    paths = (f"/runs/{run.id}", "/runs", "/sessions/a%2Fb%20ü/transcript", f"/runs/{run.id}/stream")
    got, listed, transcript, _ = responses = [browser.get(f"/ai{path}") for path in paths]
    assert listed.json() == [got.json()] and got.json()["text"] == "Hello."
    assert [message["parts"][0]["text"] for message in transcript.json()] == ["Hi", "Hello."]
    assert not any("top-secret" in response.text for response in responses)


def test_the_browser_picks_no_run_id_limits_metadata_or_unlisted_agent(browser, any_rig):
    for field in ("run_id", "limits", "metadata", "owner"):
        response = post(browser, "/runs", TURN | {field: {}})
        assert refusal(response) == (422, "invalid_command") and field in response.json()["detail"]
    assert refusal(post(browser, "/runs", TURN | {"agent": "admin"})) == (404, "not_found")
    assert any_rig.client.runs() == []


def test_bad_requests_are_problems_and_the_applications_own_routes_are_untouched(browser):
    assert "Idempotency-Key" in browser.post("/ai/runs", json=TURN).json()["detail"]
    headers = {"Idempotency-Key": "k", "Content-Type": "application/json"}
    surrogate = rb'{"agent": "plain", "text": "\ud800"}'
    for body in (b"{", b"\xff\xfe\xfd", b"[" * 100_000, surrogate, rb'{"\ud800": 1}'):
        response = browser.post("/ai/runs", content=body, headers=headers)
        assert refusal(response) == (422, "invalid_command")

    @browser.app.get("/own")
    def own(number: int):
        return number

    assert browser.get("/own").json()["detail"][0]["type"] == "missing"


def test_an_outage_is_a_503_that_names_no_host(browser, monkeypatch):
    def away(*_):
        raise Unavailable("The database at db.internal is unavailable.")

    monkeypatch.setattr(Database, "read", away)
    response = browser.get("/ai/runs")
    assert refusal(response) == (503, "database_unavailable") and "internal" not in response.text


def test_approving_denying_and_stopping_reach_the_run(browser, any_rig):
    for verb, status in (("approve", "ok"), ("deny", "denied")):
        run = any_rig.run(CAREFUL)
        path = f"/runs/{run.id}/waits/{run.waits[0].id}"
        assert refusal(post(browser, f"{path}/answer", {"value": 1})) == (422, "invalid_command")
        assert post(browser, f"{path}/{verb}", {"reason": "Why"}).status_code == 202
        assert refusal(post(browser, f"{path}/{verb}")) == (409, "wait_closed")
        any_rig.resume(CAREFUL, run.id)
        [end], [result] = (any_rig.data(run.id, it) for it in ("wait/end", "tool/result"))
        assert (end.by, end.reason, result.status) == ("alice", "Why", status)
    assert refusal(post(browser, f"/runs/{run.id}/stop")) == (409, "run_ended")
    run_id = any_rig.submit(PLAIN)
    assert post(browser, f"/runs/{run_id}/stop").json()["status"] == "accepted"
    assert any_rig.client.get(run_id).stop_requested_at


def test_the_application_can_keep_decisions_from_the_owner(any_rig, mount):
    def staff_only():
        raise HTTPException(403)

    browser = TestClient(mount(any_rig, decider=staff_only), headers={"User": "alice"})
    run = any_rig.run(CAREFUL)
    for verb in ("approve", "deny", "answer"):
        assert post(browser, f"/runs/{run.id}/waits/{run.waits[0].id}/{verb}").status_code == 403
    assert browser.get(f"/ai/runs/{run.id}").json()["waits"][0]["id"] == run.waits[0].id


def test_there_is_no_unauthenticated_default(any_rig, mount):
    with pytest.raises(ConfigurationError, match="owner"):
        mount(any_rig, owner=None)
    browser = TestClient(mount(any_rig, owner=lambda: None))
    assert refusal(browser.get("/ai/runs")) == (500, "invalid_configuration")


def upload(declared, size):
    """An ASGI request whose body is made as it is read, and a list of the pieces that were read."""
    headers = [(b"user", b"alice"), (b"idempotency-key", b"k")]
    headers += [(b"content-length", b"%d" % size)] if declared else []
    scope = {"type": "http", "method": "POST", "path": "/ai/runs", "query_string": b""}
    read = []

    async def receive():
        read.append(2**20)
        return {"type": "http.request", "body": b" " * 2**20, "more_body": sum(read) < size}

    return scope | {"headers": headers}, receive, read


@pytest.mark.parametrize(("declared", "most_read"), [(True, 0), (False, BODY_BYTES + 2**20)])
def test_a_body_past_the_limit_is_refused_before_it_is_read_whole(browser, declared, most_read):
    scope, receive, read = upload(declared, 10 * BODY_BYTES)
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(browser.app(scope, receive, send))
    assert (sent[0]["status"], json.loads(sent[1]["body"])["code"]) == (413, "input_too_large")
    assert sum(read) <= most_read


def test_the_largest_text_fits_however_it_is_escaped(browser):
    headers = {"Idempotency-Key": "k", "Content-Type": "application/json"}
    for extra, status in (("a", 413), ("", 202)):
        body = json.dumps(TURN | {"text": "я" * 2**21 + extra})
        assert browser.post("/ai/runs", content=body, headers=headers).status_code == status


def test_an_attachment_is_served_as_a_download_in_any_range(browser):
    data = bytes(range(256)) * 5000
    name = '../"ü"\r\nX: <b>.html'
    page = "text/html; charset=iso-8859-1"
    file = {"data": b64encode(data).decode(), "media_type": page, "name": name}
    run_id = post(browser, "/runs", TURN | {"attachments": [file]}).json()["run_id"]
    path = f"/ai/artifacts/{browser.get(f'/ai/runs/{run_id}').json()['artifacts'][0]['id']}"

    whole = browser.get(path)
    assert whole.content == data
    assert whole.headers["Content-Type"] == "application/octet-stream"
    assert whole.headers["X-Content-Type-Options"] == "nosniff"
    assert whole.headers["Content-Disposition"] == (
        "attachment; filename=\"___X___b_.html\"; filename*=UTF-8''%22%C3%BC%22X%3A%20%3Cb%3E.html"
    )
    size = len(data)
    parts = {"0-0": (0, 1), "7-": (7, size), "-5": (size - 5, size), "9-99999999": (9, size)}
    for asked, (start, stop) in parts.items():
        part = browser.get(path, headers={"Range": f"bytes={asked}"})
        assert (part.status_code, part.content) == (206, data[start:stop])
        assert part.headers["Content-Range"] == f"bytes {start}-{stop - 1}/{size}"
    for asked in (f"{size}-", "-0"):
        assert refusal(browser.get(path, headers={"Range": f"bytes={asked}"}))[0] == 416
    ignored = [{"Range": it} for it in ("bytes=5-1", "bytes=0-1,4-5", "lines=1-2")]
    for headers in (*ignored, {"Range": "bytes=0-0", "If-Range": '"other"'}):
        assert browser.get(path, headers=headers).status_code == 200


def test_an_empty_artifact_downloads(browser, any_rig):
    run_id = any_rig.submit(PLAIN, attachments=[Attachment(data=b"", media_type="a/b")])
    response = browser.get(f"/ai/artifacts/{any_rig.client.get(run_id).artifacts[0].id}")
    assert (response.status_code, response.content) == (200, b"")


def test_server_sent_events_are_live_kept_alive_and_resume_by_last_event_id(
    any_rig, mount, monkeypatch
):
    monkeypatch.setattr("fastapi.routing._PING_INTERVAL", 0.05)
    puppet, run_id, _ = speaking(any_rig)
    with (
        served(mount(any_rig)) as url,
        httpx2.Client(base_url=url, headers={"User": "alice"}, timeout=60, trust_env=False) as http,
    ):
        path = f"/ai/runs/{run_id}/stream"
        with http.stream("GET", path) as response:
            live = frames(response.iter_lines())
            next(frame for frame in live if frame == {"": "ping"})
            puppet.say("one\n\nid: 0\n")
            delta = next(frame for frame in live if frame.get("event") == "text/delta")
        assert json.loads(delta["data"])["data"]["text"] == "one\n\nid: 0\n"
        until(lambda: not any(poller._watches for poller in list(polling._POLLERS.values())))

        puppet.finish("one\n\nid: 0\ntwo")
        resumed = http.get(path, headers={"Last-Event-ID": delta["id"]})
        rest = [frame for frame in frames(resumed.iter_lines()) if "event" in frame]
        assert [it["event"] for it in rest] == ["text/delta", "assistant/message", "turn/end"]
        assert json.loads(rest[0]["data"])["data"]["text"] == "two"
        assert http.get(path, headers={"Last-Event-ID": rest[-1]["id"]}).status_code == 204
        assert refusal(http.get(path, params={"after": "nonsense"})) == (422, "invalid_command")


def test_the_applications_own_400_is_not_taken_for_a_bad_body(any_rig, mount):
    def bad_token():
        raise HTTPException(400, "Bad token.") from ValueError()

    response = TestClient(mount(any_rig, owner=bad_token)).get("/ai/runs")
    assert (response.status_code, response.json()) == (400, {"detail": "Bad token."})


def test_a_browser_sees_all_of_a_run_but_its_owner_and_metadata(browser, any_rig):
    shown = browser.get(f"/ai/runs/{any_rig.submit(PLAIN)}").json()
    assert {field.name for field in fields(Run)} - shown.keys() == {"owner", "metadata"}


def test_a_text_attachment_that_does_not_decode_is_refused(browser):
    file = {"data": b64encode("é".encode("utf-16")).decode(), "media_type": "text/plain"}
    response = post(browser, "/runs", TURN | {"attachments": [file]})
    assert (response.status_code, "charset" in response.json()["detail"]) == (422, True)
