"""What goes with a request: caching, timeouts, whose limit it counts against, background mode."""

import threading

import pytest

from onceward.adapters.providers import resolving
from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.inference import ReplyPending
from tests.providers.asking import Heard, ask, request_of, results, start, stored, user
from tests.support.provider import ALL_MODELS, KEY, MODELS, Reply
from tests.support.waiting import until

BACKGROUND = {"openai_background": True}


@pytest.fixture
def responses(provider):
    return resolve_model(MODELS["responses"])


@pytest.mark.parametrize(
    ("protocol", "field"),
    [
        ("anthropic", b"cache_control"),
        ("bedrock", b"cachePoint"),
        ("responses", b"prompt_cache_key"),
    ],
)
def test_caching_is_asked_for_unless_it_is_turned_off(provider, protocol, field):
    provider.script("Hi", "Hi")
    for settings in ({}, {"cache": False}):
        ask(resolve_model(ALL_MODELS[protocol]), settings=settings, cache_key="alice's session")
    assert [field in request.raw for request in provider.requests] == [True, False]
    assert b"alice" not in provider.requests[0].raw


def test_a_compatible_server_is_sent_no_field_for_caching(provider):
    provider.script("Hi")
    ask(resolve_model(MODELS["chat"]), cache_key="session")
    assert b"cache" not in provider.requests[0].raw


def test_a_rendered_request_is_the_one_that_is_sent_and_sends_nothing(provider, any_model):
    provider.script(Reply("So.", [("refund", {"order": "7"})], "Hmm."), "Done.")
    first = stored(ask(any_model).message)
    request = request_of(user("Hi"), first, results(first), cache_key="session")
    body = any_model.render(request)
    assert len(provider.requests) == 1
    any_model.start(request, Heard()).result(60)
    assert body == provider.requests[1].body


@pytest.mark.parametrize("name", ALL_MODELS.values())
def test_a_cool_down_belongs_to_one_endpoint_and_credential(provider, monkeypatch, name):
    def key_after_changing(part="", suffix=""):
        with monkeypatch.context() as patch:
            patch.setattr(resolving, "_named", {})
            for variable, value in provider.env.items():
                patch.setenv(variable, value + suffix * (part in variable))
            return resolve_model(name).cooldown_key

    keys = [key_after_changing(), key_after_changing("_KEY", "2"), key_after_changing("_URL", "/b")]
    assert len(set(keys)) == 3 and keys[0] == resolve_model(name).cooldown_key
    assert KEY not in keys[0]


def test_a_fallback_model_is_known_to_resend_by_itself(provider):
    from pydantic_ai.models.fallback import FallbackModel

    assert resolve_model(FallbackModel(MODELS["chat"], MODELS["anthropic"])).hidden_retries


def test_a_long_timeout_reaches_the_sdk(provider, model):
    provider.script("Hi")
    ask(model, timeout=1800)
    headers = provider.requests[0].headers
    assert float(headers.get("x-stainless-read-timeout") or headers["x-stainless-timeout"]) == 1800


def test_bedrocks_own_read_timeout_does_not_end_a_request(provider, monkeypatch):
    monkeypatch.setenv("AWS_READ_TIMEOUT", "0.000001")
    monkeypatch.setattr(resolving, "_named", {})
    provider.script(lambda _: threading.Event().wait(0.05) or "Late.")
    assert ask(resolve_model(ALL_MODELS["bedrock"])).message.text == "Late."


def test_bedrock_has_more_streams_open_than_anyio_has_threads_by_default(provider):
    model, reply = resolve_model(ALL_MODELS["bedrock"]), Reply("Hi", hang=True)
    provider.script(*[reply] * 50)
    futures = []
    for count in range(10, 51, 10):
        futures += [start(model) for _ in range(10)]
        until(lambda n=count: sum(request.hanging for request in provider.requests) == n)
    reply.release()
    assert {future.result(60).message.text for future in futures} == {"Hi"}


def test_a_background_response_outlives_its_stream(provider, responses):
    provider.script(reply := Reply("Paid for once.", cut="reset"))
    heard = Heard()
    assert start(responses, heard=heard, settings=BACKGROUND).exception(60)
    with pytest.raises(ReplyPending):
        responses.retrieve(heard.ids[0])
    reply.release()
    assert responses.retrieve(heard.ids[0]).message.text == "Paid for once."
    assert (len(provider.requests), provider.cancelled) == (1, [])


def test_a_background_response_that_nobody_wants_is_cancelled(provider, responses):
    provider.script(Reply("Once", hang=True), Reply("Twice", cut="reset"))
    heard = Heard()
    future = start(responses, heard=heard, settings=BACKGROUND)
    until(lambda: heard.ids)
    future.cancel()
    until(lambda: provider.cancelled == ["resp_1"])
    assert start(responses, settings=BACKGROUND).exception(60)
    responses.cancel("resp_2")
    assert responses.retrieve("resp_2") is None
    responses.cancel("resp_gone")


def test_a_background_response_is_cancelled_even_if_its_id_comes_after_the_stop(
    provider, responses
):
    stopped, heard = threading.Event(), Heard()
    provider.script(lambda _: stopped.wait(60) and Reply("Once", hang=True))
    future = start(responses, heard=heard, settings=BACKGROUND)
    until(lambda: provider.requests)
    future.cancel()
    stopped.set()
    until(lambda: provider.cancelled == ["resp_1"])
