"""The real `ai` package, from Node, against real workers."""

import json
import subprocess
from contextlib import ExitStack

import httpx
import pytest
from fastapi import HTTPException

from onceward.web.chat import feed
from tests.support.cluster import key
from tests.support.node import node_folder
from tests.support.waiting import until

pytestmark = [
    pytest.mark.long,
    pytest.mark.parametrize(
        ("sdk", "any_database_url"),
        [("ai6-early", "sqlite"), ("ai6", "sqlite"), ("ai", "postgresql")],
        indirect=["any_database_url"],
    ),
]
ALICE = {"User": "alice"}


class Page:
    def __init__(self, process, api):
        self._process, self.api = process, api
        self.do("open('chat/1')")

    def do(self, code):
        print(json.dumps(code), file=self._process.stdin, flush=True)
        vars(self).update(json.loads(self._process.stdout.readline()))
        return self

    def send(self, text, *, wait=True):
        return self.do(f"{'' if wait else 'void '}chat.sendMessage({json.dumps({'text': text})})")

    def until(self, holds):
        until(lambda: holds(self.do("0")))
        return self

    def until_state(self, state):
        return self.until(lambda it: it.status == "ready" and it.state == state)

    def respond(self, approved):
        for part in self.parts():
            if part.get("state") == "approval-requested":
                response = {"id": part["approval"]["id"], "approved": approved, "reason": "Mine."}
                self.do(f"chat.addToolApprovalResponse({json.dumps(response)})")
        return self

    def parts(self, kind=""):
        return [part for part in self.messages[-1]["parts"] if part["type"].startswith(kind)]

    @property
    def state(self):
        return self.messages[-1].get("metadata", {}).get("state")

    @property
    def texts(self):
        return [it["text"] for m in self.messages for it in m["parts"] if it["type"] == "text"]


@pytest.fixture
def visit(sdk, serve_chat):
    def open_page(**options):
        api = serve_chat(**options)
        command = ["node", node_folder() / "page.js", sdk, api]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = pages.enter_context(subprocess.Popen(command, text=True, **pipes))
        pages.callback(process.kill)
        return Page(process, api)

    with ExitStack() as pages:
        yield open_page


def test_everything_arrives_as_the_sdks_own_parts_and_the_history_is_the_same(shop, visit):
    page = visit()
    file = {"type": "file", "mediaType": "text/plain", "filename": "a.txt", "url": "data:,h%20i"}
    page.do(f"chat.sendMessage({json.dumps({'text': 'pay broken report', 'files': [file]})})")
    assert (page.status, page.error, page.state) == ("ready", None, "completed")
    assert page.texts == ["pay broken report", "One moment.", "Answer 2."]
    assert page.parts("reasoning")[0]["text"] == "Let me see."
    assert page.parts("tool-pay")[0]["output"] == {"paid": 5}
    assert "No such order." in page.parts("tool-broken")[0]["errorText"]
    assert page.parts("data-progress")[0]["data"]["text"] == "Paying"

    def fetch(part):
        return httpx.get(httpx.URL(page.api).join(part["url"]), headers=ALICE).text

    assert fetch(page.parts("file")[0]) == "row\n" * 100_000

    def essence():
        fields = ("type", "text", "state", "input", "output", "errorText", "data", "url")
        parts = [it for it in page.parts() if it["type"] != "data-status"]
        return [it["id"] for it in page.messages], [[*map(it.get, fields)] for it in parts]

    live = essence()
    page.do("reload()").do("chat.resumeStream()")
    assert essence() == live and fetch(page.messages[0]["parts"][0]) == "h i"

    page.send("fail")
    assert (page.status, page.state) == ("error", "failed")
    assert page.error.startswith("Something went wrong") and "sk-" not in json.dumps(page.messages)


def test_a_reload_resumes_with_no_text_lost_or_doubled(shop, visit):
    page = visit().send("pay slowly", wait=False).until(lambda it: "First half, " in it.texts)
    page.do("reload()").do("void chat.resumeStream()")
    page.until(lambda it: "First half, " in it.texts)
    shop.world.open("rest")
    page.until_state("completed")
    assert page.texts == ["pay slowly", "One moment.", "First half, second half."]
    assert len(page.parts("tool-pay")) == shop.world.count("pay") == 1


def test_a_reload_after_a_kill_shows_only_the_reply_that_counts(shop, visit):
    page = visit().send("slowly differently", wait=False).until(lambda it: "Try 1 " in it.texts)
    shop.first.kill()
    page.do("reload()").do("void chat.resumeStream()")
    page.until(lambda it: it.parts("data-status"))
    assert page.parts("data-status")[0]["data"]["reason"] == "worker"
    shop.world.open("rest")
    shop.worker("tests.chat.shop:fleet")
    assert page.until_state("completed").texts == ["slowly differently", "Try 2 second half."]


@pytest.mark.parametrize("text", ["slowly", "slowly differently"])
def test_a_kill_under_an_open_page(shop, visit, sdk, text):
    page = visit(sdk_version=7 if sdk == "ai" else 6).send(text, wait=False)
    page.until(lambda it: len(it.texts) == 2)
    shop.first.kill()
    shop.world.open("rest")
    shop.worker("tests.chat.shop:fleet")
    *lost, kept = page.until_state("completed").parts("text")
    assert kept["text"] == ("First half, " if text == "slowly" else "Try 2 ") + "second half."
    marks = [part["providerMetadata"]["onceward"] for part in lost]
    assert marks == ([{"discarded": True}] if text != "slowly" and sdk != "ai" else [])


def test_an_approval_is_given_once_and_a_denial_makes_no_call(shop, visit):
    page = visit().send("look refund")
    assert (page.status, page.state, shop.world.count("refund")) == ("ready", "waiting", 0)
    page.do("reload()").respond(True).do("globalThis.sent = structuredClone(chat.messages)")
    page.until_state("completed")
    assert page.texts == ["look refund", "One moment.", "Answer 2."]
    assert [it["output"] for it in page.parts("tool-")] == ["seen", "refunded"]
    page.do("open('chat/1', sent)").do("chat.sendMessage()")
    assert (page.state, page.error, shop.world.count("refund")) == ("completed", None, 1)

    page.send("refund").respond(False).until_state("completed")
    assert page.parts("tool-")[0]["state"] == "output-denied" and shop.world.count("refund") == 1
    (end,) = shop.data(page.messages[-1]["id"], "wait/end")
    assert (end.outcome, end.by, end.reason) == ("denied", "alice", "Mine.")
    assert page.do("reload()").parts("tool-")[0]["state"] == "output-denied"


def test_the_decider_is_asked_for_approvals_alone(shop, visit):
    def staff_only():
        raise HTTPException(403, "Staff only.")

    page = visit(decider=staff_only, allow=["answer"])
    page.do("open('chat/1', [], ai.lastAssistantMessageIsCompleteWithToolCalls)").send("ask")
    answer = {"tool": "ask_user", "toolCallId": page.parts("tool-")[0]["toolCallId"], "output": "7"}
    page.do(f"chat.addToolOutput({json.dumps(answer)})").until_state("completed")
    assert shop.data(page.messages[-1]["id"], "wait/end")[0].value == "7"

    page.do("open('chat/2')").send("refund").respond(True).until(lambda it: it.status == "error")
    assert "Staff only." in page.error and shop.world.count("refund") == 0


def test_holds_and_long_waits_end_the_stream_and_say_so(shop, visit, monkeypatch):
    monkeypatch.setattr(feed, "PATIENCE_SECONDS", 0.1)
    page = visit().send("mail").respond(True).until_state("held")
    assert "checking whether" in page.parts("data-status")[0]["data"]["message"]
    run = shop.client.get(page.messages[-1]["id"])
    assert page.send("export").parts("data-status")[0]["data"]["reason"] == "earlier"
    assert (page.error, page.posts) == (None, 3)
    shop.client.resolve(run.id, run.held[0].id, "abandon", key=key())
    shop.world.wait_for("export")
    page.do("open('chat/1')").do("chat.resumeStream()")
    assert (page.status, page.parts("data-status")[0]["data"]["reason"]) == ("ready", "job")
    shop.client.complete(shop.world.entries("export")[0], "exported", key=key())
    shop.ended(page.messages[-1]["id"])
    assert page.do("reload()").parts("tool-")[0]["output"] == "exported"
    assert "could not be confirmed" in json.dumps(page.messages[1])


def test_stop_shows_what_was_done_and_sets_off_no_automatic_send(shop, visit):
    page = visit().do("open('chat/1', [], ai.lastAssistantMessageIsCompleteWithToolCalls)")
    page.send("hang", wait=False)
    shop.world.wait_for("hang")
    assert httpx.post(f"{page.api}/chat%2F1/stop", headers=ALICE).status_code == 202
    shop.world.open("hang")
    page.until_state("stopped")
    assert (page.parts("tool-")[0]["output"], page.posts) == ("paid at last", 1)


def test_regenerating_and_editing_repeat_no_effect(shop, visit):
    page = visit().send("look").send("pay").do("chat.regenerate()")
    assert page.texts == ["look", "One moment.", "Answer 2.", "pay", "One moment.", "Answer 5."]
    assert page.do("reload()").do("chat.regenerate()").texts[-1] == "Answer 6."
    assert (page.parts("tool-")[0]["output"], shop.world.count("pay")) == ({"paid": 5}, 1)

    page.do("chat.regenerate({messageId: chat.messages[1].id})")
    assert page.texts == ["look", "One moment.", "Answer 8."] and shop.world.count("look") == 2
    for number in (9, 10):
        page.do(f"chat.sendMessage({{text: 'Hi {number}', messageId: chat.messages[0].id}})")
        assert page.texts == page.do("reload()").texts == [f"Hi {number}", f"Answer {number}."]
        (prompt,) = shop.world.entries("prompt")[-1]
        assert prompt.startswith(f"Hi {number}") and prompt.count("pay({}) done") == 1
    assert shop.client.sessions()[0].title == "Hi 10"
