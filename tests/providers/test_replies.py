import json
import threading

import httpx2
import pytest

from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.messages import (
    File,
    Message,
    ProviderPart,
    Text,
    Thinking,
    ToolCall,
)
from tests.providers.asking import Heard, ask, results, start, stored, user
from tests.support.provider import MODELS, Reply
from tests.support.waiting import until

ANSWER = {"type": "object", "properties": {"cents": {"type": "integer"}}, "required": ["cents"]}
SEARCH = {"native_tools": [{"kind": "web_search"}]}


def sent(provider):
    return json.dumps(provider.requests[-1].body, ensure_ascii=False)


def test_text_streams_and_usage_is_reported(provider, model):
    provider.script("Hello there, you.")
    heard = Heard()
    reply = ask(model, heard=heard)
    assert "".join(heard.deltas) == "Hello there, you."
    assert reply.message.text == "Hello there, you."
    assert (reply.input_tokens, reply.output_tokens, reply.finish_reason) == (11, 7, "stop")
    assert sent(provider).count("Be brief.") == 1
    assert "Refund an order." in sent(provider)
    assert model.context_window >= 100_000


def test_unreported_usage_is_none(provider, model):
    provider.script(Reply("Hi", usage=None))
    reply = ask(model)
    assert (reply.input_tokens, reply.output_tokens) == (None, None)


def test_calls_and_their_results_make_a_valid_next_request(provider, model):
    provider.script(Reply("On it.", [("refund", {"order": "7"}), ("refund", "")]), "Done.")
    first = stored(ask(model).message)
    assert [call.arguments for call in first.calls] == [{"order": "7"}, {}]
    assert ask(model, user("Hi"), first, results(first, "No card", True)).message.text == "Done."
    assert sent(provider).count("No card") == 2
    assert ('"is_error": true' if "anthropic" in model.name else "error") in sent(provider)


@pytest.mark.parametrize("raw", ['{"order": ', "[1]", '{"order": 1e999}', '{"order": "\\ud800"}'])
def test_arguments_that_are_no_json_object_are_kept_raw_and_can_be_sent_back(provider, model, raw):
    provider.script(Reply(calls=[("refund", raw)]), "Sorry.")
    first = stored(ask(model).message)
    assert first.calls[0].arguments == raw
    assert ask(model, user("Hi"), first, results(first, "", True)).message.text == "Sorry."


def test_the_provider_refuses_a_dangling_call_and_an_orphan_result(provider):
    call = {"type": "function_call", "call_id": "c", "name": "refund", "arguments": "{}"}
    orphan = {"type": "function_call_output", "call_id": "c", "output": ""}
    provider.script("Never sent.", "Never sent.")
    for item in (call, orphan):
        body = {"model": "m", "input": [item]}
        answer = httpx2.post(f"{provider.url}/v1/responses", json=body, trust_env=False)
        assert answer.status_code == 400
    assert [request.fault for request in provider.requests] == [
        "tool call c has no result",
        "tool result c answers no call",
    ]


@pytest.mark.parametrize("protocol", ["responses", "anthropic"])
def test_signed_thinking_and_provider_side_tools_survive_the_journal(provider, protocol):
    model = resolve_model(MODELS[protocol])
    provider.script(Reply("So.", [("refund", {})], thinking="Hmm.", search="refund law"), "Done.")
    first = stored(ask(model, settings=SEARCH).message)
    assert "web_search" in sent(provider)
    assert [part.text for part in first.parts if isinstance(part, Thinking)] == ["Hmm."]
    assert any(isinstance(part, ProviderPart) for part in first.parts)
    ask(model, user("Hi"), first, results(first), settings=SEARCH)
    for expected in (
        "signed-1",
        "Hmm.",
        "refund law",
        "page-1" if protocol == "anthropic" else "ws_1",
    ):
        assert expected in sent(provider)


def test_a_session_can_move_to_another_provider(provider, model):
    transcript = []
    for name in MODELS.values():
        provider.script(Reply("So.", [("refund", {})], thinking="Hmm.", search="law"))
        message = stored(
            ask(resolve_model(name), settings={} if "chat" in name else SEARCH).message
        )
        transcript += [user("Hi"), message, results(message)]
    provider.script("Done.")
    assert ask(model, *transcript).message.text == "Done."
    own = {"chat": 0, "responses": 1, "anthropic": 1}[provider.requests[-1].protocol]
    assert sent(provider).count("signed-") == own


def test_repeated_and_oddly_imported_call_ids_leave_a_valid_transcript(provider, model):
    transcript = [user("Hi")]
    for ids in (["call_0"], ["call_0", "call_0"], ["functions.refund:0", "x" * 41, ""]):
        message = Message("assistant", tuple(ToolCall(id, "refund", {}) for id in ids))
        transcript += [message, results(message)]
    provider.script("Done.")
    assert ask(model, *transcript).message.text == "Done."
    ids = [id for kind, id in provider.requests[-1].transcript if kind == "call"]
    assert ids == ["call_0", *(f"renamed_{number}" for number in range(1, 6))]


def test_partial_empty_and_thinking_only_replies_leave_a_valid_transcript(provider, model):
    provider.script(Reply(), Reply(thinking="Hmm."), Reply(" \n"), "Fine.")
    silent = [stored(ask(model).message) for _ in range(3)]
    assert silent[0].text == ""
    partial = Message("assistant", (Thinking("unsigned"), Text("I was say")), partial=True)
    transcript = [user("a"), silent[0], user("b"), silent[1], user(""), silent[2], user("c")]
    assert ask(model, *transcript, partial, user("d"), user("e")).message.text == "Fine."
    said = [text for _, text in provider.requests[-1].transcript]
    assert said == ["a", "b", "(empty)", "c", "I was say", "d", "e"]


def test_files_are_read_off_the_event_loop_and_none_makes_the_request_invalid(provider, model):
    files = {
        "image/png": b"PNG",
        "application/pdf": b"%PDF",
        "text/csv; charset=utf-8": b"a,\xc3\xa9",
    }
    threads = set()

    def read_file(artifact_id):
        threads.add(threading.current_thread().name)
        return files[artifact_id]

    parts = [File(kind, kind, "upload") for kind in [*files, "application/zip"]]
    provider.script("Seen.")
    ask(model, Message("user", (Text("Look"), *parts)), read_file=read_file)
    for expected in ("UE5H", "JVBERg==", "a,é", "(application/zip) is of a type"):
        assert expected in sent(provider)
    assert threads and "onceward-models" not in threads


def test_an_object_schema_is_enforced_by_the_provider(provider, model):
    provider.script('{"cents": 5}')
    assert json.loads(ask(model, output_schema=ANSWER, tools=[]).message.text) == {"cents": 5}
    assert '"json_schema"' in sent(provider)


def test_any_other_schema_is_asked_for_and_markdown_is_taken_off(provider, model):
    provider.script("```json\n[1, 2]\n```")
    reply = ask(model, output_schema={"type": "array", "items": {"type": "integer"}})
    assert reply.message.text == "[1, 2]"
    assert "fits this JSON Schema" in sent(provider)
    assert '"json_' not in sent(provider)


def test_a_split_emoji_is_joined_and_a_lone_surrogate_is_escaped(provider, model):
    provider.script(Reply(["a\ud83d", "\ude00\0", "\udc00", "\ud800"]))
    heard = Heard()
    message = stored(ask(model, heard=heard).message)
    assert message.text == "".join(heard.deltas) == "a😀\0\\udc00\\ud800"


def test_cancelling_closes_the_connection(provider, model):
    provider.script(Reply("One two", hang=True))
    heard = Heard()
    future = start(model, heard=heard)
    until(lambda: "".join(heard.deltas) == "One two")
    assert future.cancel()
    until(lambda: provider.requests[0].disconnected_at)


@pytest.mark.long
def test_five_hundred_streams_are_open_at_once(provider):
    model = resolve_model(MODELS["chat"])
    reply = Reply("Hi", hang=True)
    provider.script(*[reply] * 500)
    futures = []
    for count in range(20, 501, 20):  # By the score, or a busy machine times some connections out.
        futures += [start(model, tools=[]) for _ in range(20)]
        until(lambda n=count: sum(request.hanging for request in provider.requests) == n)
    reply.release()
    assert {future.result(60).message.text for future in futures} == {"Hi"}
