"""No turn, however it ended, breaks a later one or hides an effect from the model."""

import pytest

from onceward import Attachment, History, Limits
from onceward.core.conversation.inference import ContextOverflow, ModelRefused, PromptFiltered
from onceward.core.conversation.messages import File
from onceward.testing import Call
from tests.turns.chats import Chat, Session, failing, reply, sent
from tests.turns.parts import KIB, Act

PNG = b"\x89PNG\r\n\x1a\n...IEND"


def window_of(tokens, *, stated=True):
    def check(request):
        if (used := len(sent(request)) // 4) > tokens:
            raise ContextOverflow("too long", window=tokens if stated else None, tokens=used)

    return check


def banning(word, how="error"):
    def check(request):
        if word not in sent(request):
            return None
        if how == "reply":
            return reply(finish="content_filter")(request)
        raise PromptFiltered("filtered") if how == "error" else ModelRefused("400")

    return check


def overflows(rig):
    return sum(len(rig.data(run.id, "model/turned-away")) for run in rig.client.runs())


@pytest.mark.parametrize("stated", [True, False])
def test_a_small_window_is_learned_once_and_outlives_the_worker(rig, stated):
    model = Chat(window_of(2000, stated=stated))
    for first in range(0, 16, 4):
        chat = Session(rig, model)
        chat.talk(*(f"turn {n} " + "x" * KIB for n in range(first, first + 4)))
    assert (overflows(rig), "turn 14" in chat.last) == (1, True)


def test_a_window_that_the_provider_stated_serves_the_workers_other_sessions(any_rig):
    chat = Session(any_rig, Chat(window_of(2000)))
    for session in "st":
        for _ in range(10):
            run_id = any_rig.submit(chat.agent, "x" * KIB, session=session)
            assert chat.node.execute(run_id) == "completed"
    assert overflows(any_rig) == 1


@pytest.mark.parametrize("stated", [True, False])
def test_only_a_turn_that_cannot_fit_alone_fails(any_rig, stated):
    chat = Session(any_rig, Chat(window_of(8000, stated=stated)), tools=[Act().tool])
    chat.talk("My name is Ada.", "act 7")
    run = chat.say("y" * 50 * KIB)
    assert run.error.code == "provider_context_budget_exhausted"
    assert len(any_rig.data(run.id, "model/request")) <= 4
    chat.talk("And my name?")
    assert ("Ada" in chat.last, "acted" in chat.last) == (True, True)


def test_history_that_made_room_for_a_large_turn_shows_its_effects_and_comes_back(any_rig):
    chat = Session(any_rig, Chat(window_of(8000)), tools=[Act().tool])
    chat.talk("act 7 for Ada " + "x" * 3 * KIB, "y" * 30 * KIB)
    assert ("Ada" in chat.last, 'act({\\"n\\": 7}) done' in chat.last) == (False, True)
    chat.talk("And my name?")
    assert "Ada" in chat.last


def test_attachments_count_toward_the_budget(rig):
    chat = Session(rig, Chat(), tools=[Act().tool])
    paste = Attachment(data=b"z" * 770 * KIB, media_type="text/plain")
    assert chat.say("act 7", attachments=[paste]).status == "completed"
    chat.talk("next")
    assert (len(chat.last) < 4 * KIB, 'act({\\"n\\": 7}) done' in chat.last) == (True, True)


def test_turns_that_leave_the_window_still_show_their_effects_before_their_reads(any_rig):
    look = Act("r" * 300, name="look", recovery="read_only")

    def looking(request):
        return Call("look") if request.messages[-1].text == "look" else None

    chat = Session(
        any_rig, Chat(looking), tools=[Act().tool, look.tool], history=History(tokens=1500)
    )
    chat.talk("act 7", *["look"] * 12)
    assert ("act 7" in chat.last, 'act({\\"n\\": 7}) done' in chat.last) == (False, True)


@pytest.mark.parametrize("how", ["error", "reply"])
def test_a_message_that_the_filter_refuses_is_left_out_of_later_turns(rig, how):
    chat = Session(rig, Chat(banning("BAD", how)))
    chat.talk("My name is Ada.")
    assert chat.say("BAD").error.code == "provider_content_filter"
    run = chat.talk("And my name?")
    assert (len(rig.data(run.id, "model/request")), "Ada" in chat.last) == (1, True)


@pytest.mark.parametrize("how", ["error", "reply"])
def test_a_turn_whose_result_the_filter_refuses_still_shows_what_its_tool_did(any_rig, how):
    chat = Session(any_rig, Chat(banning("BAD", how)), tools=[Act("BAD").tool])
    assert chat.say("act 7").error.code == "provider_content_filter"
    run = chat.talk("next")
    assert (run.usage.requests, 'act({\\"n\\": 7}) done' in chat.last) == (1, True)


@pytest.mark.parametrize("how", ["error", "reply"])
def test_a_message_that_was_stopped_before_the_filter_saw_it_breaks_no_later_turn(any_rig, how):
    rig = any_rig
    chat = Session(rig, Chat(banning("BAD", how)))
    chat.talk("My name is Ada.")
    rig.stop(stopped := rig.submit(chat.agent, "BAD", session="s"))
    chat.node.execute(stopped)
    run = chat.talk("one", "two")
    assert (len(rig.data(run.id, "model/request")), "Ada" in chat.last) == (1, True)


def test_a_session_that_the_first_release_wedged_goes_on(any_rig):
    """It took a filter's refusal for any other, and so failed each turn after it."""
    wedged = Session(any_rig, Chat(banning("BAD", "plain refusal")), tools=[Act("BAD").tool])
    wedged.talk("My name is Ada.")
    assert {wedged.say(text).error.code for text in ("act 7", "Hello?")} == {"provider_refused"}
    chat = Session(any_rig, Chat(banning("BAD")))
    chat.talk("one", "two")
    assert ("Ada" in chat.last, "act(...) done" in chat.last) == (True, True)


def test_a_new_providers_filter_may_object_to_any_earlier_turn(any_rig):
    options = {"tools": [Act().tool], "history": History(turns=6, summary=True)}
    Session(any_rig, Chat(summary="BAD"), **options).talk("act 7", *["BAD"] * 7)
    chat = Session(any_rig, Chat(banning("BAD")), **options)
    chat.talk(*"abcdefgh")
    assert "act(...) done" in chat.last


def no_files(request):
    if any(isinstance(part, File) for message in request.messages for part in message.parts):
        raise ModelRefused("400: could not process image")


def test_a_file_that_the_provider_cannot_read_is_left_out_whatever_became_of_its_turn(any_rig):
    photo = Attachment(data=PNG, media_type="image/png")
    assert Session(any_rig, Chat()).say("look", attachments=[photo]).status == "completed"
    Session(any_rig, Chat(no_files)).talk("one", "two")
    assert overflows(any_rig) == 1


def test_a_model_that_takes_no_images_still_hears_of_a_tools_result(any_rig):
    act = Act(PNG)
    chat = Session(any_rig, Chat(no_files), tools=[act.tool])
    chat.talk("act 1", "act 2")
    assert (act.calls, chat.last.count("is no longer shown")) == ([1, 2], 2)


def test_shortening_ends_even_where_the_list_of_calls_outweighs_the_turns(any_rig):
    def check(request):
        if request.messages[-1].text == "!":
            raise ContextOverflow("too long")

    chat = Session(any_rig, Chat(check), tools=[Act("r" * 200).tool], history=History(tokens=2500))
    chat.talk(*(f"act {n}" for n in range(9)), "a")
    run = chat.say("!", limits=Limits(seconds=5))
    assert run.error.code == "provider_context_budget_exhausted"
    note, _ = chat.model.requests[-1].messages
    assert note.text.endswith("- act: 9 earlier, not listed]")


@pytest.mark.parametrize("error", [ContextOverflow("too long"), ModelRefused("401")])
def test_a_fallback_is_shown_what_was_left_out_in_vain_for_the_model_before_it(any_rig, error):
    photo, standby = Attachment(data=PNG, media_type="image/png"), Chat(name="standby")
    Session(any_rig, Chat()).say("My name is Ada.", attachments=[photo])
    Session(any_rig, Chat(failing(*[error] * 9)), fallback_models=[standby]).talk("one")
    (later := Session(any_rig, Chat())).talk("two")
    assert all("Ada" in text and "IEND" in text for text in (sent(standby.requests[0]), later.last))


def test_slightly_wider_bounds_lose_no_call_from_the_list(any_rig):
    for tokens, texts in ((2000, ["act 7", *["x" * KIB] * 5]), (2001, ["a"])):
        chat = Session(any_rig, Chat(), tools=[Act().tool], history=History(tokens=tokens))
        chat.talk(*texts)
        assert 'act({\\"n\\": 7}) done' in chat.last
