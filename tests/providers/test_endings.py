"""How a reply ended, what it cost, and the refusals that a turn can act on."""

from decimal import Decimal

import pytest

from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.inference import ContextOverflow, ModelBusy, PromptFiltered
from onceward.core.conversation.messages import Thinking
from tests.providers.asking import ask, start, user
from tests.support.provider import ALL_MODELS, MODELS, Refusal, Reply
from tests.support.provider_errors import llama_overflow, rate_limit_overflow

WHOLE = ("refund", {"order": "7"})
CENTS = {"type": "object", "properties": {"cents": {"type": "integer"}}, "required": ["cents"]}


@pytest.fixture
def chat(provider):
    return resolve_model(MODELS["chat"])


@pytest.mark.parametrize("arguments", ["", '{"order": "', {"order": "8"}])
def test_the_call_that_the_cap_fell_in_is_cut_off(provider, any_model, arguments):
    provider.script(Reply(calls=[WHOLE, ("refund", arguments)], finish="length"))
    reply = ask(any_model)
    assert (reply.finish_reason, reply.cut_off) == ("length", {1})
    assert "max_tokens" in reply.finish_detail


def test_whole_calls_are_not_cut_off(provider, any_model):
    provider.script(Reply(calls=[WHOLE, ("refund", "")]))
    reply = ask(any_model)
    assert (reply.finish_reason, reply.cut_off) == ("tool_call", set())


def test_a_server_that_says_tool_calls_at_the_cap_is_not_believed(provider, chat):
    provider.script(Reply(calls=[("refund", "")], usage=(11, 16)))
    reply = ask(chat, settings={"max_tokens": 16})
    assert (reply.cut_off, reply.finish_detail) == ({0}, "max_tokens (16)")


@pytest.mark.parametrize(("said", "cut_off"), [("abort", {0}), ("eos", set())])
def test_a_servers_own_word_for_the_end_counts_only_if_it_means_finished(
    provider, chat, said, cut_off
):
    provider.script(Reply(calls=[WHOLE], finish=said))
    assert ask(chat).cut_off == cut_off


def test_a_window_that_thinking_used_up_is_named(provider):
    provider.script(Reply(thinking="Hmm", finish="model_context_window_exceeded"))
    reply = ask(resolve_model(MODELS["anthropic"]))
    assert (reply.finish_reason, reply.finish_detail) == ("length", "the context window")


def test_a_filtered_reply_keeps_its_usage_and_none_of_its_calls_may_run(provider, any_model):
    provider.script(Reply("Half", [WHOLE, WHOLE], finish="content_filter"))
    reply = ask(any_model)
    assert (reply.finish_reason, reply.cut_off, reply.input_tokens) == (
        "content_filter",
        {0, 1},
        11,
    )


def test_a_stream_that_says_done_but_gives_no_reason_is_complete(provider, chat):
    provider.script(Reply("Hi", finish="none"), Reply(calls=[WHOLE], finish="none", usage=None))
    assert [ask(chat).finish_reason for _ in range(2)] == ["stop", "tool_call"]


def test_cached_tokens_are_counted_and_cost_less(provider, any_model):
    provider.script(Reply("Hi", usage=(9000, 50)), Reply("Hi", usage=(9000, 50), cached=8000))
    full, cheap = ask(any_model), ask(any_model)
    assert (cheap.input_tokens, cheap.cached_tokens) == (9000, 8000)
    assert 0 < cheap.cost < full.cost


def test_writes_to_the_cache_are_priced(provider):
    provider.script(Reply("Hi", usage=(3000, 100), cached=1000, cache_write=1000))
    reply = ask(resolve_model(MODELS["anthropic"]))
    dollars_a_million = 1000 * (3 + Decimal("0.3") + Decimal("3.75")) + 100 * 15
    assert (reply.cache_write_tokens, reply.cost) == (1000, dollars_a_million / 10**6)


@pytest.mark.parametrize("name", [MODELS["chat"], MODELS["responses"], ALL_MODELS["google"]])
def test_reasoning_tokens_are_part_of_the_output(provider, name):
    provider.script(Reply("Hi", usage=(11, 70), reasoning=60))
    reply = ask(resolve_model(name))
    assert (reply.output_tokens, reply.reasoning_tokens) == (70, 60)


def test_what_is_not_known_is_none(provider, chat):
    provider.script("Hi", Reply("Hi", usage=None))
    unpriced, uncounted = ask(resolve_model("openai-chat:home-made")), ask(chat)
    assert (unpriced.cost, unpriced.cached_tokens) == (None, 0)
    assert (uncounted.cost, uncounted.cached_tokens) == (None, None)


def test_an_overflow_gives_the_window_where_the_provider_does(provider, any_model):
    provider.window = 1000
    error = start(any_model, user("x" * 8000)).exception(60)
    assert isinstance(error, ContextOverflow)
    [request] = provider.requests
    silent = request.protocol in ("responses", "bedrock")
    assert (error.window, error.tokens) == (
        (None, None) if silent else (1000, len(request.raw) // 4)
    )


@pytest.mark.parametrize(
    ("refusal", "window", "tokens"),
    [
        (rate_limit_overflow("chat", 40_000, 30_000), 30_000, 40_000),
        (llama_overflow("chat", 931, 512), 512, 931),
        (Refusal(413, "Request exceeds the maximum allowed number of bytes."), None, None),
        (
            Refusal(
                400,
                "This model's maximum context length is 8192 tokens. However, you requested 9000 "
                "tokens (8000 in the messages, 1000 in the completion).",
            ),
            7192,
            8000,
        ),
        (
            Refusal(
                400, "input length and `max_tokens` exceed context limit: 190000 + 20000 > 200000"
            ),
            180_000,
            190_000,
        ),
    ],
)
def test_other_ways_of_saying_too_large_are_overflows(provider, model, refusal, window, tokens):
    provider.script(refusal)
    error = start(model).exception(60)
    assert isinstance(error, ContextOverflow)
    assert (error.window, error.tokens) == (window, tokens)


def test_a_rate_limit_that_will_pass_is_no_overflow(provider, chat):
    provider.script(Refusal(429, "Rate limit reached: Limit 30000, Used 29000, Requested 2000."))
    assert isinstance(start(chat).exception(60), ModelBusy)


def test_a_filtered_prompt_is_named(provider, any_model):
    provider.banned = "forbidden"
    future = start(any_model, user("Something forbidden"))
    if "openai" in any_model.name:
        assert isinstance(future.exception(60), PromptFiltered)
    else:
        assert future.result(60).finish_reason == "content_filter"


@pytest.mark.parametrize("name", [MODELS["chat"], "openai:gpt-oss-120b"])
def test_a_compatible_server_is_not_given_a_schema_that_would_silence_its_tools(provider, name):
    provider.script(Reply(calls=[WHOLE]))
    assert ask(resolve_model(name), output_schema=CENTS).message.calls
    [request] = provider.requests
    assert b"json_schema" not in request.raw and b"fits this JSON Schema" in request.raw
    assert request.raw.count(b'"role":"system"') <= 1


@pytest.mark.parametrize("protocol", ["responses", "anthropic"])
def test_a_provider_that_can_is_given_the_schema_beside_the_tools(provider, protocol):
    provider.script('{"cents": 5}')
    ask(resolve_model(MODELS[protocol]), output_schema=CENTS)
    assert b'"json_schema"' in provider.requests[0].raw


@pytest.mark.parametrize(
    "text", ['Refunded.\n```json\n{"cents": 5}\n```\nAnything else?', 'Refunded.\n{"cents": 5}']
)
def test_a_typed_answer_is_told_apart_from_the_words_around_it(provider, chat, text):
    provider.script(text)
    message = ask(chat, output_schema=CENTS).message
    assert message.text == '{"cents": 5}'
    assert [part.text[:9] for part in message.parts if isinstance(part, Thinking)] == ["Refunded."]


def test_json_in_the_middle_of_a_sentence_is_not_taken_for_the_answer(provider, chat):
    provider.script(text := 'I could not. It would have been {"cents": 5}')
    assert ask(chat, output_schema=CENTS).message.text == text


@pytest.mark.parametrize("name", [*MODELS.values(), ALL_MODELS["bedrock"]])
def test_a_number_that_a_float_would_change_keeps_its_digits(provider, name):
    provider.script(Reply(calls=[("refund", '{"amount": 12345678901234567.89}')]))
    [call] = ask(resolve_model(name)).message.calls
    assert call.arguments == {"amount": "12345678901234567.89"}
