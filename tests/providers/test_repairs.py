"""Whatever the journal holds, the provider is sent a history that it accepts."""

import base64
import json

import pytest

from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.inference import ModelBusy, ModelRefused, ToolSchema
from onceward.core.conversation.messages import File, Message, Text, ToolCall, ToolResult
from tests.providers.asking import REFUND, ask, results, start, stored, user
from tests.support.provider import ALL_MODELS, MODELS, Refusal, Reply

SEARCH = {"native_tools": [{"kind": "web_search"}]}
BINDING = ["anthropic:claude-sonnet-5-5", ALL_MODELS["bedrock"]]
PICTURE = File("picture", "image/png")


def accepted(provider, model, *messages, **fields):
    """The text of the one request that it took."""
    before = len(provider.requests)
    provider.script("Done.")
    assert ask(model, *messages, **fields).message.text == "Done."
    [request] = provider.requests[before:]
    return json.dumps(request.body, ensure_ascii=False)


def step(provider, model, history, reply, **fields):
    provider.script(reply)
    message = stored(ask(model, *history, **fields).message)
    return [*history, message, *([results(message)] if message.calls else [])]


def test_names_that_no_tool_can_have_are_sent_back_in_a_valid_form(provider, any_model):
    names = ["multi_tool_use.parallel", "functions.look", "look up", "", "é" * 70, "7"]
    history = step(provider, any_model, [user("Hi")], Reply(calls=[(name, {}) for name in names]))
    assert [call.tool for call in history[1].calls] == names
    assert "invalid_look_up" in accepted(provider, any_model, *history)


def test_a_compatible_servers_ids_go_back_to_it_alone(provider, any_model):
    calls = [("refund", {}, "functions.refund:0"), ("refund", {}, "x" * 70)]
    history = step(provider, resolve_model(MODELS["chat"]), [user("Hi")], Reply(calls=calls))
    sent = accepted(provider, any_model, *history)
    assert ("functions.refund:0" in sent) == (any_model.name == MODELS["chat"])


@pytest.mark.parametrize("author", ALL_MODELS.values())
def test_no_provider_is_sent_anothers_thinking(provider, any_model, author):
    reply = Reply("So.", [("refund", {"order": "7"})], thinking="Private musing")
    history = step(provider, resolve_model(author), [user("Hi")], reply)
    sent = accepted(provider, any_model, *history)
    if author.partition(":")[0] != any_model.name.partition(":")[0]:
        assert "Private musing" not in sent


def test_a_dangling_call_and_an_orphan_result_are_both_still_shown(provider, any_model):
    dangling = Message("assistant", (ToolCall("c", "refund", {"order": "order-7"}),))
    orphan = Message("tool", (ToolResult("gone", "refund", "Paid 5 euros"),))
    said = Message("assistant", (Text("Hello."),))
    sent = accepted(provider, any_model, said, said, orphan, dangling, user("Well?"))
    assert "order-7" in sent and "unknown whether" in sent and "Paid 5 euros" in sent


def test_earlier_calls_are_shown_to_a_model_that_now_has_no_tools(provider, any_model):
    history = step(provider, any_model, [user("Hi")], Reply(calls=[("refund", {"order": "o-7"})]))
    assert "o-7" in accepted(provider, any_model, *history, user("Sum up"), tools=[])


@pytest.mark.parametrize("name", ["openai-chat:gemma-3", "openai-chat:mistral-small"])
def test_turns_that_got_no_answer_suit_a_template_that_wants_roles_to_alternate(provider, name):
    model = resolve_model(name)
    history = step(provider, model, [user("a"), user("b")], Reply(calls=[("refund", {})]))
    accepted(provider, model, *history, user("c"), user("d"))


def test_what_a_providers_own_tool_did_is_told_to_the_next_provider(provider, any_model):
    author = resolve_model(MODELS["anthropic"])
    history = step(provider, author, [user("Hi")], Reply("So.", search="tax law"), settings=SEARCH)
    assert "tax law" in accepted(provider, any_model, *history, user("And?"))


def test_a_providers_own_call_that_was_cut_off_does_not_break_the_next_turn(provider):
    model, cut = resolve_model(MODELS["anthropic"]), Reply(search="tax law", finish="length")
    history = step(provider, model, [user("Hi")], cut, settings=SEARCH)
    assert "tax law" in accepted(provider, model, *history, user("And?"), settings=SEARCH)


@pytest.mark.parametrize("name", BINDING)
@pytest.mark.parametrize("change", ["window", "instructions", "tools"])
def test_signed_thinking_is_sent_back_for_as_long_as_its_prefix_stays(provider, name, change):
    model, history = resolve_model(name), []
    for turn in ("one", "two"):
        history = step(provider, model, [*history, user(turn)], Reply("So.", thinking=turn))
    assert accepted(provider, model, *history, user("three")).count("signed-") == 2
    fields = {
        "instructions": {"instructions": "It is Tuesday."},
        "tools": {"tools": [REFUND, ToolSchema("look", "Look.", REFUND.parameters)]},
    }.get(change, {})
    history = [*history[2 if change == "window" else 0 :], user("three")]
    history = step(provider, model, history, Reply("", [("refund", {})], "three"), **fields)
    assert accepted(provider, model, *history, **fields).count("signed-") == 1
    assert [request.fault for request in provider.requests] == [None] * 5


def test_signatures_that_the_provider_no_longer_takes_are_left_out_for_good(provider):
    model = resolve_model(MODELS["responses"])
    history = step(provider, model, [user("Key one")], Reply("So.", thinking="Hmm."))
    history.append(user("Key two"))
    provider.script(Refusal(400, "The encrypted content for item rs_1 could not be verified."))
    error = start(model, *history).exception(60)
    assert isinstance(error, ModelBusy) and not error.may_have_run
    history = step(provider, model, history, Reply("Then.", thinking="Aha."))
    sent = accepted(provider, model, *history, user("Next"))
    assert "signed-1" not in sent and "signed-3" in sent and "So." in sent


def test_an_image_that_the_provider_refuses_fails_its_own_turn_and_no_other(provider, model):
    files = {"read_file": lambda _: b"not a PNG"}
    question, refusal = Message("user", (Text(model.name), PICTURE)), Refusal(400, "Invalid image.")
    provider.script(refusal, refusal)
    assert isinstance(start(model, question, **files).exception(60), ModelRefused)
    assert isinstance(start(model, question, user("Hi"), **files).exception(60), ModelBusy)
    history = step(provider, model, [question, user("Hi")], "Hello.", **files)
    sent = accepted(provider, model, *history, user("And?"), **files)
    assert "the provider refused it" in sent and "image/png;base64" not in sent


def test_an_image_from_a_tool_is_sent_as_an_image(provider, any_model):
    calls = Message("assistant", (ToolCall("a", "refund", {}), ToolCall("b", "refund", {})))
    first, second = results(calls).parts
    shown = Message("tool", (first, PICTURE, second))
    sent = accepted(provider, any_model, user("Hi"), calls, shown, read_file=lambda _: b"PNG")
    data = base64.b64encode(b"PNG").decode()
    assert any(f'{before}{data}"' in sent for before in ("base64,", '"data": "', '"bytes": "'))


@pytest.mark.parametrize(
    ("media_type", "data", "shown"),
    [
        ("text/plain; charset=utf-16", "café".encode("utf-16"), "\\ncafé"),
        ("text/csv; charset=windows-1252", "5 €".encode("cp1252"), "\\n5 €"),
        ("text/plain", "café".encode("cp1252"), "cannot be shown. It is not utf-8 text"),
    ],
)
def test_text_is_decoded_by_its_charset_or_else_only_named(provider, media_type, data, shown):
    question = Message("user", (File("a", media_type),))
    model = resolve_model(MODELS["chat"])
    assert shown in accepted(provider, model, question, read_file=lambda _: data)


def test_an_image_past_the_providers_size_limit_is_only_named(provider):
    model, question = resolve_model(MODELS["anthropic"]), Message("user", (PICTURE,))
    assert "is not shown" in accepted(provider, model, question, read_file=lambda _: bytes(2**22))
