import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from onceward.adapters import providers
from onceward.adapters.providers import resolve_model
from onceward.core.errors import ArtifactReadFailed, Unavailable
from onceward.core.inference import ModelBusy, ModelRefused
from onceward.core.messages import File, Message
from tests.providers.asking import Heard, start
from tests.support.provider import KEY, MODELS, Refusal, Reply
from tests.support.waiting import until


def failure(model, *messages, **fields):
    return start(model, *messages, **fields).exception(60)


def is_lost(error):
    return error is not None and error.code == "model_request_lost"


@pytest.mark.parametrize("status", [429, 500, 503, 529])
def test_a_busy_provider_is_asked_once(provider, model, status):
    provider.script(Refusal(status, headers={"Retry-After": "3"}), "Never sent.")
    error = failure(model, settings={"max_retries": 4})
    assert isinstance(error, ModelBusy)
    assert error.retry_after == 3
    assert len(provider.requests) == 1


def test_retry_after_may_be_a_date_or_milliseconds_or_nonsense(provider, model):
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    for headers in ({"Retry-After": date}, {"retry-after-ms": "250"}, {"Retry-After": "soon"}):
        provider.script(Refusal(429, headers=headers))
    waits = [failure(model).retry_after for _ in range(3)]
    assert waits == [pytest.approx(3600, abs=200), 0.25, None]


@pytest.mark.parametrize("status", [400, 401, 403, 404])
def test_a_refusal_gives_the_reason_and_never_the_key(provider, model, status):
    provider.script(Refusal(status, f"Not for {KEY} or sk-proj-ab****cdef, sorry"))
    error = failure(model)
    assert isinstance(error, ModelRefused)
    assert error.code == "provider_refused"
    assert f"Not for [key] or [key], sorry (HTTP {status})" in str(error)
    assert error.__cause__ is None and error.__suppress_context__


@pytest.mark.parametrize("protocol", ["chat", "responses"])
def test_an_empty_account_is_not_waited_for(provider, protocol):
    provider.script(Refusal(429, "You exceeded your current quota", "insufficient_quota"))
    assert isinstance(failure(resolve_model(MODELS[protocol])), ModelRefused)


def test_too_long_a_prompt_has_its_own_code(provider, model):
    if "anthropic" in model.name:
        provider.script(Refusal(400, "prompt is too long: 210000 tokens > 200000 maximum"))
    else:
        provider.script(Refusal(400, "Too many tokens", "context_length_exceeded"))
    assert failure(model).code == "provider_context_budget_exhausted"


@pytest.mark.parametrize("name", MODELS.values())
def test_a_refused_connection_is_busy(provider, monkeypatch, name):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for variable in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{unheard.getsockname()[1]}")
        monkeypatch.setattr(providers, "_named", {})
        assert isinstance(failure(resolve_model(name)), ModelBusy)


@pytest.mark.parametrize("ending", [{"cut": "reset"}, {"cut": "eof"}, {"error": Refusal(529)}])
def test_a_stream_without_its_ending_is_lost(provider, model, ending):
    provider.script(Reply("Refunding", [("refund", {"order": "7"})], **ending), "Never sent.")
    assert is_lost(failure(model))
    assert len(provider.requests) == 1


def test_overload_before_the_first_word_is_busy(provider):
    provider.script(Reply(error=Refusal(529)))
    assert isinstance(failure(resolve_model(MODELS["anthropic"])), ModelBusy)


def test_a_silent_stream_is_given_up(provider, model, monkeypatch):
    monkeypatch.setattr("onceward.adapters.pydantic_models.model.SILENCE_SECONDS", 0.1)
    provider.script(Reply("Well", hang=True))
    error = failure(model)
    assert is_lost(error)
    assert "sent nothing for 0.1 s" in str(error)


@pytest.mark.parametrize(
    ("protocol", "finish", "code"),
    [
        ("chat", "content_filter", "provider_content_filter"),
        ("anthropic", "refusal", "provider_content_filter"),
        ("anthropic", "pause_turn", "provider_paused"),
    ],
)
def test_a_reply_that_the_provider_stopped_is_no_answer(provider, protocol, finish, code):
    provider.script(Reply("Half", finish=finish))
    assert failure(resolve_model(MODELS[protocol])).code == code


@pytest.mark.parametrize(
    ("raised", "kind"), [(Unavailable("down"), ModelBusy), (ArtifactReadFailed("x"), ModelRefused)]
)
def test_an_unreadable_attachment_sends_nothing(provider, raised, kind):
    def read_file(_):
        raise raised

    message = Message("user", (File("a", "image/png"),))
    assert isinstance(failure(resolve_model(MODELS["chat"]), message, read_file=read_file), kind)
    assert provider.requests == []


def test_an_unknown_provider_side_tool_is_refused(provider, model):
    error = failure(model, settings={"native_tools": [{"kind": "telepathy"}]})
    assert isinstance(error, ModelRefused) and "native_tools" in str(error)


def test_a_stored_response_is_retrieved_without_a_second_request(provider):
    model = resolve_model(MODELS["responses"])
    provider.script(Reply("Refunding", [("refund", {"order": "7"})], "Hmm.", cut="reset"))
    heard = Heard()
    assert is_lost(failure(model, heard=heard))
    [response_id] = heard.ids
    reply = model.retrieve(response_id)
    assert (reply.message.text, reply.message.calls[0].arguments) == ("Refunding", {"order": "7"})
    assert reply.input_tokens == 11
    for status in ("in_progress", "cancelled", "failed"):
        provider.stored[response_id]["status"] = status
        assert model.retrieve(response_id) is None
    assert model.retrieve("resp_gone") is None
    assert len(provider.requests) == 1


def test_the_response_id_is_heard_before_any_content(provider):
    provider.script(Reply(hang=True))
    heard = Heard()
    future = start(resolve_model(MODELS["responses"]), heard=heard)
    until(lambda: heard.ids == ["resp_1"])
    future.cancel()


def test_no_id_is_offered_for_a_reply_that_is_not_stored(provider, model):
    provider.script("Hi")
    heard = Heard()
    settings = {"openai_store": False} if model.name == MODELS["responses"] else {}
    assert failure(model, heard=heard, settings=settings) is None
    assert heard.ids == []
    assert model.retrieve("resp_1") is None
    assert len(provider.requests) == 1
