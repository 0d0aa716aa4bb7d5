import threading

import pytest

from onceward.core.conversation.inference import ModelBusy, ModelRefused
from onceward.core.errors import ConfigurationError
from onceward.testing.scripted import Call, ScriptedModel
from tests.providers.asking import Heard, ask, results, start, user
from tests.support.waiting import until


def test_the_step_picks_the_reply_and_it_is_ready_at_once():
    model = ScriptedModel([[Call("a", tool=1, self=2), Call("b")], "All done."], name="x")
    calls = ask(model).message.calls
    assert [(c.tool, c.arguments) for c in calls] == [("a", {"tool": 1, "self": 2}), ("b", {})]
    heard = Heard()
    reply = start(model, step=2, heard=heard).result(0)
    assert (heard.deltas, reply.input_tokens, model.name) == (["All done."], None, "scripted:x")
    with pytest.raises(ModelRefused, match="step 3"):
        ask(model, step=3)


def test_call_ids_repeat_for_the_same_request_but_not_in_a_session_with_a_trimmed_history():
    model = ScriptedModel([[Call("a"), Call("a")]])
    assert ask(model) == ask(model)
    history, ids = [], set()
    for _ in range(5):
        message = ask(model, *history, user("Hi")).message
        history = [user("Hi"), message, results(message)]
        ids |= {call.id for call in message.calls}
    assert len(ids) == 10


def test_a_function_may_answer_or_raise():
    def busy(_):
        raise ModelBusy("Later")

    model = ScriptedModel([lambda request: request.messages[-1].text.upper(), busy])
    assert ask(model).message.text == "HI"
    assert isinstance(start(model, step=2).exception(0), ModelBusy)


def test_a_delay_streams_words_and_cancelling_ends_the_stream():
    heard = Heard()
    assert ask(ScriptedModel(["a b  c"], delay=0.001), heard=heard).message.text == "a b  c"
    assert heard.deltas == ["a ", "b  ", "c"]
    assert start(ScriptedModel(["a b"], delay=3600)).cancel()
    until(lambda: "onceward-scripted" not in [thread.name for thread in threading.enumerate()])


@pytest.mark.parametrize("replies", ["Hello", [7], [[None]]])
def test_a_malformed_script_is_refused(replies):
    with pytest.raises(ConfigurationError):
        ScriptedModel(replies)
