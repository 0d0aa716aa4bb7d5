import json
import signal
import subprocess
import sys
from decimal import Decimal

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from onceward import IdempotencyConflict
from onceward.service import broker_commands
from onceward.workers.monitoring.spans import Spans
from tests.ops.traced import SECRET, provider_for
from tests.support.cluster import Cluster
from tests.support.world import World
from tests.turns.chats import reply
from tests.turns.parts import agent_of


@pytest.fixture(scope="module")
def spans(module_postgres_url, module_redis_url, tmp_path_factory):
    """Of one run, submitted inside a request, whose first worker is killed in its first tool."""
    folder = tmp_path_factory.mktemp("spans")
    with (
        Cluster(module_postgres_url, module_redis_url, folder, lease=2) as cluster,
        pytest.MonkeyPatch.context() as patch,
    ):
        provider = provider_for(cluster.world)
        patch.setattr(trace, "get_tracer_provider", lambda: provider)
        workers = [cluster.worker("tests.ops.traced", wait=False) for _ in range(2)]
        workers[0].wait_until(lambda: "is ready" in workers[0].output())
        with provider.get_tracer("web").start_as_current_span("POST /chat"):
            run_id = cluster.submit("teller", SECRET, session=SECRET, metadata={"a": SECRET})
        assert cluster.ended(run_id).status == "completed"
        [survivor] = [worker for worker in workers if worker.running]
        survivor.send_signal(signal.SIGTERM)
        assert survivor.wait(60) == 0
        provider.shutdown()
        return cluster.world.entries("spans")


def named(spans, name):
    return [span for span in spans if span["name"] == name]


def test_one_trace_runs_from_the_request_through_a_takeover_to_the_tools_own_spans(spans):
    names = {span["context"]["span_id"]: span["name"] for span in spans}
    ordered = sorted(spans, key=lambda span: span["start_time"])
    assert len({span["context"]["trace_id"] for span in spans}) == 1
    assert [(span["name"], names.get(span["parent_id"])) for span in ordered] == [
        ("POST /chat", None),
        ("submit teller", "POST /chat"),
        ("chat tiny", None),  # Its parent was still open when the worker was killed.
        ("invoke_agent teller", "submit teller"),
        ("execute_tool charge", "invoke_agent teller"),
        ("call the bank", "execute_tool charge"),
        ("chat tiny", "invoke_agent teller"),
        ("execute_tool decline", "invoke_agent teller"),
        ("call the other bank", "execute_tool decline"),
        ("chat tiny", "invoke_agent teller"),
    ]


def test_spans_follow_the_genai_conventions(spans):
    from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as conventions

    used = {name for span in spans for name in span["attributes"] if name.startswith("gen_ai.")}
    assert used <= {value for value in vars(conventions).values() if isinstance(value, str)}
    chat, [agent] = named(spans, "chat tiny")[0], named(spans, "invoke_agent teller")
    assert chat["kind"] == "SpanKind.CLIENT"
    assert {k: v for k, v in chat["attributes"].items() if k in used} == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "scripted",
        "gen_ai.request.model": "tiny",
        "gen_ai.usage.input_tokens": 11,
        "gen_ai.usage.output_tokens": 7,
        "gen_ai.response.finish_reasons": ["stop"],
    }
    assert agent["attributes"]["onceward.takeover"] is True
    assert agent["attributes"]["onceward.run.status"] == "completed"
    [charge], [decline] = (named(spans, f"execute_tool {name}") for name in ("charge", "decline"))
    assert charge["attributes"]["onceward.attempt"] == 2
    assert charge["status"] == {"status_code": "UNSET"}
    assert decline["status"] == {"status_code": "ERROR"}
    assert decline["attributes"]["error.type"] == "tool_error"


def test_spans_hold_no_content(spans):
    assert SECRET not in json.dumps(spans)


@pytest.mark.parametrize(
    ("traceparent", "joins"), [(f"00-{'a' * 32}-{'b' * 16}-01", True), ("rubbish", False)]
)
def test_a_command_from_the_broker_may_carry_a_trace(
    traceparent, joins, sqlite_rig, monkeypatch, tmp_path
):
    provider = provider_for(world := World(tmp_path))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    command = {
        "schema_version": 1,
        "action": "turn",
        "owner": "a",
        "key": SECRET,
        "agent": "teller",
    }
    command["trace"] = {"traceparent": traceparent}
    broker_commands.take_in(sqlite_rig.backend, "turn", command | {"text": "one"})
    with pytest.raises(IdempotencyConflict):
        broker_commands.take_in(sqlite_rig.backend, "turn", command | {"text": "two"})
    provider.shutdown()

    accepted, refused = world.entries("spans")
    assert (accepted["context"]["trace_id"] == f"0x{'a' * 32}") == joins
    assert refused["attributes"]["error.type"] == "idempotency_conflict"
    assert SECRET not in json.dumps(refused)


def test_nothing_needs_opentelemetry_unless_it_is_set_up(sqlite_rig, sqlite_url, redis_url):
    program = (
        "import sys; sys.modules['opentelemetry'] = None;"
        "import onceward, onceward.workers.worker;"
        "onceward.Client('alice', database_url=sys.argv[1], broker_url=sys.argv[2])"
        ".submit('teller', 'hello', key='k')"
    )
    subprocess.run([sys.executable, "-c", program, sqlite_url, redis_url], check=True)
    assert [run.agent for run in sqlite_rig.client.runs()] == ["teller"]


def test_a_models_span_has_its_settings_its_kinds_of_token_and_its_cost(sqlite_rig):
    from opentelemetry.semconv._incubating.attributes import gen_ai_attributes as conventions

    used = {"cached_tokens": 8, "cache_write_tokens": 2, "reasoning_tokens": 3}
    answer = reply("7", cost=Decimal("0.25"), **used)
    agent = agent_of(answer, output_type=int, model_settings={"max_tokens": 9, "user": SECRET})
    provider, exporter = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    node = sqlite_rig.node(agent)
    node.runtime.observe(Spans(provider.get_tracer("test")))
    node.execute(sqlite_rig.submit(agent))
    found = dict(exporter.get_finished_spans()[0].attributes)
    assert found.items() >= {
        (conventions.GEN_AI_REQUEST_MAX_TOKENS, 9),
        (conventions.GEN_AI_OUTPUT_TYPE, "json"),
        (conventions.GEN_AI_USAGE_CACHE_READ_INPUT_TOKENS, 8),
        (conventions.GEN_AI_USAGE_CACHE_CREATION_INPUT_TOKENS, 2),
        (conventions.GEN_AI_USAGE_REASONING_OUTPUT_TOKENS, 3),
        ("onceward.cost", 0.25),
    }
    assert SECRET not in repr(found)
