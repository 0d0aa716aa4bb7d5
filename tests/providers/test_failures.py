import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from onceward.adapters.providers import resolving
from onceward.adapters.providers.resolving import resolve_model
from onceward.core.conversation.inference import ModelBusy, ModelRefused
from onceward.core.conversation.messages import File, Message
from onceward.core.errors import ArtifactReadFailed, Unavailable
from tests.providers.asking import Heard, start
from tests.support.provider import ALL_MODELS, KEY, MODELS, Refusal, Reply
from tests.support.waiting import until


def failure(model, *messages, **fields):
    return start(model, *messages, **fields).exception(60)


def is_lost(error):
    return error is not None and error.code == "model_request_lost"


@pytest.mark.parametrize("status", [429, 503, 529, 408, 500, 502, 504, 524])
def test_a_busy_provider_is_asked_once_and_few_answers_prove_that_it_did_nothing(
    provider, any_model, status
):
    provider.script(Refusal(status, headers={"Retry-After": "3"}), "Never sent.")
    error = failure(any_model, settings={} if "bedrock" in any_model.name else {"max_retries": 4})
    assert isinstance(error, ModelBusy)
    assert (error.retry_after, error.may_have_run) == (3, status not in (429, 503, 529))
    assert len(provider.requests) == 1


def test_a_proxys_503_for_a_server_that_hung_up_proves_nothing(provider, model):
    provider.script(Refusal(503, "upstream connect error or disconnect/reset before headers."))
    assert failure(model).may_have_run


def test_a_connection_that_drops_after_the_request_is_not_sent_again(provider, any_model):
    provider.script(Reply(cut="drop"), "Never sent.")
    assert is_lost(failure(any_model))
    assert (len(provider.requests), any_model.hidden_retries) == (1, False)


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


@pytest.mark.parametrize("name", ALL_MODELS.values())
def test_a_refused_connection_is_busy(provider, monkeypatch, name):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for variable in (name for name in provider.env if "_URL" in name):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{unheard.getsockname()[1]}")
        monkeypatch.setattr(resolving, "_named", {})
        error = failure(resolve_model(name))
    assert isinstance(error, ModelBusy) and not error.may_have_run


@pytest.mark.parametrize("ending", [{"cut": "reset"}, {"cut": "eof"}, {"error": Refusal(500)}])
def test_a_stream_without_its_ending_is_lost(provider, any_model, ending):
    provider.script(Reply("Refunding", [("refund", {"order": "7"})], **ending), "Never sent.")
    assert is_lost(failure(any_model))
    assert len(provider.requests) == 1


@pytest.mark.parametrize("text", ["", "Well, "])
def test_overload_inside_a_stream_is_busy_but_proves_nothing(provider, any_model, text):
    provider.script(Reply(text, error=Refusal(529)))
    error = failure(any_model)
    assert isinstance(error, ModelBusy) and error.may_have_run


@pytest.mark.parametrize("odd", ["\r", "\n", " ", "\u200b"])
@pytest.mark.parametrize("name", [*MODELS.values(), ALL_MODELS["google"]])
def test_a_key_with_an_odd_ending_works_or_is_refused_by_name(provider, monkeypatch, name, odd):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(variable, KEY + odd)
    monkeypatch.setattr(resolving, "_named", {})
    provider.script("Hi")
    if (error := failure(resolve_model(name))) is not None:
        assert isinstance(error, ModelRefused) and provider.requests == []
        assert f"U+{ord(odd):04X}" in str(error) and KEY not in str(error)


def test_a_request_that_cannot_be_built_is_refused_and_not_lost(provider, model):
    error = failure(model, settings={"extra_body": {"odd": object()}})
    assert isinstance(error, ModelRefused) and provider.requests == []


@pytest.mark.parametrize("field", ["text", "thinking", "calls"])
def test_a_stream_that_never_ends_is_cut_off_by_name(provider, any_model, field):
    piece = "x" * 200_000
    content = [("refund", {"order": piece})] if field == "calls" else piece
    provider.script(Reply(**{field: content}, endless=True))
    heard = Heard()
    assert failure(any_model, heard=heard).code == "provider_reply_too_large"
    assert sum(map(len, heard.deltas)) <= 2 * 2**20
    until(lambda: provider.requests[0].disconnected_at)


def test_a_line_that_never_ends_is_cut_off_too(provider, model, monkeypatch):
    monkeypatch.setattr("onceward.adapters.providers.pydantic_models.taps.LINE_BYTES", 500_000)
    provider.script(Reply("Well", endless=b"x" * 65536))
    assert failure(model).code == "provider_reply_too_large"


def test_a_silent_stream_is_given_up(provider, model, monkeypatch):
    monkeypatch.setattr("onceward.adapters.providers.pydantic_models.model.SILENCE_SECONDS", 0.1)
    provider.script(Reply("Well", hang=True))
    error = failure(model)
    assert is_lost(error)
    assert "sent nothing for 0.1 s" in str(error)


def test_a_reply_that_the_provider_paused_is_no_answer(provider):
    provider.script(Reply("Half", finish="pause_turn"))
    assert failure(resolve_model(MODELS["anthropic"])).code == "provider_paused"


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
