"""From the client, through a worker and the real SDKs, to a provider that checks transcripts."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.cluster import Cluster, key
from tests.support.provider import KEY, MODELS, Provider, Refusal, Reply
from tests.support.waiting import until

SLOTS = 3
each_protocol = pytest.mark.parametrize("protocol", MODELS)


def start_worker(cluster):
    cluster.worker("tests.fleet.provider_app:fleet", "--concurrency", SLOTS)


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def cluster(databases, module_redis_url, tmp_path_factory, provider):
    folder = tmp_path_factory.mktemp("providers")
    with (
        databases.borrow("sqlite") as url,
        Cluster(url, module_redis_url, folder, lease=2, env=provider.env) as cluster,
    ):
        start_worker(cluster)
        yield cluster


@pytest.fixture
def topic():
    return key()


def kinds(request):
    return [kind for kind, _ in request.transcript if kind not in ("reasoning", "other")]


@each_protocol
def test_a_tool_turn_and_the_turn_after_it(cluster, provider, protocol, topic):
    calling = Reply(calls=[("work", {"topic": topic})], thinking="Hmm.")
    provider.script(calling, "All done.", "You are welcome.", when=topic)
    first = cluster.run(protocol, topic, session=topic)
    second = cluster.run(protocol, f"Thanks for {topic}", session=topic)
    assert (first.text, second.text) == ("All done.", "You are welcome.")
    assert (first.usage.input_tokens, first.usage.output_tokens) == (22, 14)
    last = provider.requests_for(topic)[-1]
    assert kinds(last) == ["user", "call", "result", "assistant", "user"]
    assert cluster.world.count(topic) == 1


@each_protocol
def test_after_a_stop_in_the_first_of_three_calls_the_next_turn_is_valid(
    cluster, provider, protocol, topic
):
    provider.script(Reply(calls=[("work", {"topic": topic})] * 3), "Hello again.", when=topic)
    run_id = cluster.submit(protocol, topic, session=topic, metadata={"gated": True})
    cluster.world.wait_for(topic)
    cluster.client.stop(run_id, key=key())
    cluster.world.open(topic)
    assert cluster.run(protocol, topic, session=topic).text == "Hello again."
    statuses = [result.status for result in cluster.data(run_id, "tool/result")]
    assert (statuses, cluster.world.count(topic)) == (["ok", "interrupted", "interrupted"], 1)
    assert kinds(provider.requests_for(topic)[-1]).count("result") == 3


def test_stop_aborts_streams_while_every_slot_is_busy(cluster, provider, topic):
    provider.script(*[Reply("Once upon", hang=True) for _ in MODELS], when=topic)
    run_ids = [cluster.submit(protocol, topic, session=topic + protocol) for protocol in MODELS]
    until(lambda: sum(request.hanging for request in provider.requests_for(topic)) == SLOTS)
    queued = cluster.submit("chat", topic)
    cluster.client.stop(queued, key=key())
    assert cluster.ended(queued).status == "cancelled"
    for run_id in run_ids:
        cluster.client.stop(run_id, key=key())
    assert {cluster.ended(run_id).status for run_id in run_ids} == {"cancelled"}
    until(lambda: all(request.disconnected_at for request in provider.requests_for(topic)))
    for protocol in MODELS:
        provider.script("Going on.", when=topic)
        assert cluster.run(protocol, topic, session=topic + protocol).text == "Going on."


def test_a_refusal_is_sent_again_by_us_alone_and_no_sooner_than_it_says(cluster, provider, topic):
    def submit(protocol):
        busy = Refusal(429, headers={"Retry-After": "1"})
        provider.script(busy, Refusal(503), "At last.", when=topic + protocol)
        return cluster.submit(protocol, topic + protocol)

    for protocol, run_id in [(protocol, submit(protocol)) for protocol in MODELS]:
        run = cluster.ended(run_id)
        first, second, _ = provider.requests_for(topic + protocol)
        assert (run.text, run.usage.requests, second.at - first.at >= 1) == ("At last.", 1, True)
        assert cluster.types(run_id).count("model/request") == 3


@each_protocol
@pytest.mark.parametrize(
    ("refusal", "code"),
    [
        (Refusal(401, f"Incorrect API key {KEY}"), "provider_refused"),
        (Refusal(404, "The model does not exist"), "provider_refused"),
        (
            Refusal(429, "Come back tomorrow", headers={"Retry-After": "86400"}),
            "provider_unavailable",
        ),
    ],
    ids=["key", "model", "too long a wait"],
)
def test_a_hopeless_request_fails_at_once_with_the_providers_reason_and_no_credential(
    cluster, provider, protocol, topic, refusal, code
):
    provider.script(refusal, when=topic)
    error = cluster.run(protocol, topic).error
    assert (error.code, len(provider.requests_for(topic))) == (code, 1)
    assert refusal.message.removesuffix(KEY) in error.message
    with closing(sqlite3.connect(cluster.database_url.removeprefix("sqlite:///"))) as database:
        assert KEY not in "".join(database.iterdump()) + cluster.processes[-1].output()


def test_an_mcp_tool_is_admitted_and_held_like_any_other(cluster, provider, topic):
    calls = [("find", {"order": "7"}), ("refund", {"cents": 5, "then": "die"})]
    provider.script(Reply(calls=calls), "Refunded.", when=topic)
    run = cluster.run("mcp", topic)
    (held,) = run.held
    cluster.client.resolve(run.id, held.id, "done", key=key())
    assert cluster.ended(run.id).text == "Refunded."
    seen = [
        json.loads(line) for line in (cluster.world.folder / "mcp.log").read_text().splitlines()
    ]
    assert ([call["tool"] for call in seen], seen[1]["key"]) == (
        ["find", "refund"],
        held.effect_key,
    )
    assert [each.recovery for each in cluster.data(run.id, "tool/admitted")] == ["reconcile"] * 2


@pytest.mark.long
def test_a_new_worker_retrieves_the_dead_ones_reply_and_honours_its_cool_down(
    cluster, provider, topic
):
    provider.script(Refusal(429, headers={"Retry-After": "800"}), when="too much")
    backing_off = cluster.submit("overloaded", "too much")
    provider.script(Reply("Paid for once.", hang=True), when=topic)
    run_id = cluster.submit("responses", topic)
    until(lambda: "model/accepted" in cluster.types(run_id))
    until(lambda: "wait/start" in cluster.types(backing_off))
    cluster.processes[-1].kill()
    start_worker(cluster)
    run = cluster.ended(run_id)
    assert (run.text, run.usage.lost_requests) == ("Paid for once.", 0)
    spared = cluster.submit("overloaded", "too much")
    until(lambda: "wait/start" in cluster.types(spared))
    assert [len(provider.requests_for(each)) for each in (topic, "too much")] == [1, 1]
