import pytest
import redis

from onceward import InvalidCommand, WaitTimeout
from onceward.client import polling, streams
from tests.client.agents import PLAIN, busy, speaking
from tests.support.waiting import until


def shown(items):
    """What a page would show of a one-step turn."""
    text = ""
    for item in items:
        text = "" if item.type == "text/reset" else text + item.text
    return text


def take_until(stream, text, items):
    while shown(items) != text:
        items.append(next(stream))


def assert_resumes_anywhere(client, run_id, items, text):
    seqs = [event.seq for event in client.events(run_id)]
    for count, item in enumerate(items, 1):
        whole = items[:count] + list(client.stream(run_id, after=item.cursor))
        assert [it.seq for it in whole if it.seq] == seqs
        assert shown(whole) == text


def test_a_stream_resumed_at_any_cursor_has_no_gap_and_no_repeat(rig, no_polling):
    puppet, run_id, _ = speaking(rig)
    stream, items, text = rig.client.stream(run_id), [], ""
    for word in ("Grüße ", "😀\0 ", "world"):
        puppet.say(word)
        take_until(stream, text := text + word, items)
    for count, item in enumerate(items[:-1], 1):  # While the reply is still coming.
        take_until(rig.client.stream(run_id, after=item.cursor, timeout=60), text, items[:count])
    puppet.finish(text + "!")
    items += stream
    assert [it.type for it in items[-3:]] == ["text/delta", "assistant/message", "turn/end"]
    assert "text/reset" not in [it.type for it in items]
    assert_resumes_anywhere(rig.client, run_id, items, text + "!")


def test_when_live_text_is_lost_the_rest_comes_from_the_message(any_rig, redis_url):
    puppet, run_id, node = speaking(any_rig)
    stream, items = any_rig.client.stream(run_id), []
    puppet.say("one ")
    take_until(stream, "one ", items)
    puppet.say("two ")
    node.runtime.backend.broker.flush(60)
    with redis.Redis.from_url(redis_url) as server:
        server.flushdb()
    puppet.say("three")
    node.runtime.backend.broker.flush(60)
    with pytest.raises(WaitTimeout):  # "three" lies beyond a gap.
        next(any_rig.client.stream(run_id, after=items[-1].cursor, timeout=0))
    puppet.finish("one two three")
    assert [item.text for item in stream if item.text] == ["two three"]


def test_a_lost_request_that_is_asked_again_resets_the_text(any_rig):
    puppet, run_id, node = speaking(any_rig)
    stream, items = any_rig.client.stream(run_id), []
    puppet.say("First try")
    take_until(stream, "First try", items)
    puppet.break_off()
    any_rig.until_status(run_id, "waiting")
    any_rig.advance(60)
    any_rig.in_background(node.execute, run_id)
    puppet.await_request()
    puppet.say("Second")
    take_until(stream, "Second", items)
    puppet.finish("Second try")
    items += stream
    assert [it.data.attempt for it in items if it.type == "text/reset"] == [1]
    assert_resumes_anywhere(any_rig.client, run_id, items, "Second try")


def test_live_text_that_the_message_contradicts_is_reset(any_rig):
    puppet, run_id, _ = speaking(any_rig)
    stream, items = any_rig.client.stream(run_id), []
    puppet.say("Yes")
    take_until(stream, "Yes", items)
    puppet.finish("No, sorry")
    items += stream
    assert_resumes_anywhere(any_rig.client, run_id, items, "No, sorry")


def test_text_streamed_before_a_stop_is_there_after_a_reload_marked_partial(rig, redis_url):
    puppet, run_id, node = speaking(rig)
    puppet.say("Half a sen")
    rig.stop(run_id)
    for execution in list(node.runtime.executions.values()):
        execution.request_reload()
    run = rig.client.wait(run_id, timeout=60)
    with redis.Redis.from_url(redis_url) as server:
        server.flushdb()
    assert shown(rig.client.stream(run_id)) == "Half a sen"
    last = rig.client.transcript(run.session)[-1]
    assert (run.status, last.text, last.partial) == ("cancelled", "Half a sen", True)


def test_a_long_journal_is_read_a_page_at_a_time(any_rig, monkeypatch, reads):
    monkeypatch.setattr(streams, "PAGE_EVENTS", 4)
    run = any_rig.run(busy(3))
    events = any_rig.client.events(run.id)
    stream, done = any_rig.client.stream(run.id), reads(any_rig.client)
    items = [next(stream) for _ in range(4)]
    after_one_page = len(done)
    items.append(next(stream))
    assert len(done) > after_one_page
    assert [it.data for it in [*items, *stream] if it.seq] == [event.data for event in events]


def test_a_cursor_that_is_not_this_runs_is_refused(any_rig):
    run, other = any_rig.run(PLAIN), any_rig.run(PLAIN)
    foreign = next(any_rig.client.stream(other.id)).cursor
    for cursor in (foreign, "nonsense", 3, f"{run.id[:8]}-999"):
        with pytest.raises(InvalidCommand, match="cursor"):
            any_rig.client.stream(run.id, after=cursor)


def test_a_dropped_stream_may_be_collected_on_a_thread_that_holds_the_locks(any_rig):
    backend = any_rig.client._scope.backend
    listener, poller = backend.broker._redis.listener, polling.poller_of(backend)
    stream = any_rig.client.stream(any_rig.submit(PLAIN))
    next(stream)
    assert listener._callbacks and poller._watches
    with listener._lock, poller._lock:
        any_rig.in_background(stream.close).result(30)
    with backend.broker.watch("another", lambda: None):
        until(lambda: len(listener._callbacks) == 1)
    assert not poller._watches
