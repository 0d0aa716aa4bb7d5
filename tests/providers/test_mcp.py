import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import uuid
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import pytest

from onceward.adapters.mcp.arguments import SchemaArguments
from onceward.adapters.mcp.server import MCPServer
from onceward.core.definitions.context import Context
from onceward.core.engine.results import encode_result
from onceward.core.errors import ConfigurationError, ToolError, Unavailable
from tests.support.waiting import until

SCRIPT = Path(__file__).with_name("mcp_shop.py")


class Shop:
    def __init__(self, transport, log):
        self.log = log
        self.process = None
        if transport == "stdio":
            self.connect = partial(MCPServer.stdio, sys.executable, SCRIPT, log, env={"GIVEN": "1"})
        else:
            self.listener = socket.create_server(("127.0.0.1", 0))
            port = self.listener.getsockname()[1]
            self.connect = partial(MCPServer.http, f"http://127.0.0.1:{port}/mcp")
            self.serve()
        self.server = self.connect(recovery={"find": "read_only"})

    def serve(self):
        fd = self.listener.fileno()
        self.process = subprocess.Popen([sys.executable, SCRIPT, self.log, str(fd)], pass_fds=[fd])

    def revive(self):
        """What a supervisor does for an HTTP server. A stdio one is ours to restart."""
        if self.process:
            self.process.wait(60)
            self.serve()

    def close(self):
        self.server.close()
        if self.process:
            self.process.kill()
            self.process.wait()
            self.listener.close()

    def calls(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()]


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NO_PROXY", "127.0.0.1")
        patch.setenv("WORKER_SECRET", "hush")
        made = {
            name: Shop(name, tmp_path_factory.mktemp(name) / "log") for name in ("stdio", "http")
        }
        yield made
        for each in made.values():
            each.close()


@pytest.fixture(params=["stdio", "http"])
def shop(request, shops):
    shops[request.param].log.write_text("")
    return shops[request.param]


@pytest.fixture
def connect(shops):
    made = []
    yield lambda **options: made.append(shops["http"].connect(**options)) or made[-1]
    for each in made:
        each.close()


def context(key=None, seconds=120):
    deadline = datetime.now(UTC) + timedelta(seconds=seconds)
    ids = {"run_id": "r", "owner": "o", "session": "s", "effect_key": key or str(uuid.uuid4())}
    return Context(**ids, metadata={}, epoch=1, deadline=deadline)


def named(server):
    return {tool.name: tool for tool in server.tools()}


def call(server, name, ctx=None, /, **arguments):
    tool = named(server)[name]
    return asyncio.run(tool.invoke(ctx or context(), tool.validate(arguments)))


def is_gone(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def test_a_call_is_sent_once_with_its_effect_key(shop):
    assert call(shop.server, "refund", context("key-1"), cents=5) == "Refunded 5"
    assert shop.calls() == [{"tool": "refund", "key": "key-1"}]


def test_large_and_mixed_results_arrive_whole(shop):
    assert call(shop.server, "orders_tag", size=2**21) == "x" * 2**21
    shown = encode_result(call(shop.server, "photo")).for_model
    assert b"The kettle" in shown.data and b'"[Image 1]"' in shown.data
    assert [(it.media_type, it.data[9:15]) for it in shown.images] == [("image/png", b"kettle")]


@pytest.mark.parametrize("arguments", [{}, {"cents": "x"}, {"cents": 1, "dry": True}, "[1]", "{"])
def test_bad_arguments_are_refused_before_anything_is_sent(shop, arguments):
    with pytest.raises(ToolError, match="did not run"):
        named(shop.server)["refund"].validate(arguments)


@pytest.mark.parametrize("then", ["raise", "ask"])
def test_a_failure_after_the_work_is_unknown_and_is_not_sent_again(shop, then):
    with pytest.raises(Exception, match=r"Error executing|further input") as raised:
        call(shop.server, "refund", cents=5, then=then)
    assert not isinstance(raised.value, ToolError)
    assert len(shop.calls()) == 1


def test_a_header_mismatch_is_not_sent_again(shops, connect):
    shops["http"].log.write_text("")
    with pytest.raises(ToolError, match="did not start"):
        call(connect(), "refund", cents=5, then="mismatch")
    assert len(shops["http"].calls()) == 1


def test_the_error_of_a_read_only_or_trusted_tool_goes_to_the_model(shop, connect):
    with pytest.raises(ToolError, match="No such order"):
        call(shop.server, "find", order="8")
    with pytest.raises(ToolError, match="Error executing"):
        call(connect(trust_errors=["refund"]), "refund", cents=5, then="raise")


def test_a_hanging_call_blocks_no_other_and_can_be_cancelled(shop):
    async def scenario():
        refund = named(shop.server)["refund"]
        hanging = asyncio.create_task(refund.invoke(context(), {"cents": 1, "then": "hang"}))
        await asyncio.to_thread(until, shop.calls)
        answers = await asyncio.gather(*(refund.invoke(context(), {"cents": n}) for n in range(9)))
        assert hanging.cancel()
        return answers

    assert asyncio.run(scenario()) == [f"Refunded {n}" for n in range(9)]
    assert len(shop.calls()) == 10


def test_a_server_that_dies_in_a_call_leaves_it_unknown_and_the_next_call_reconnects(shop):
    with pytest.raises(Exception, match=r"(?i)closed|request failed") as raised:
        call(shop.server, "refund", cents=5, then="die")
    assert not isinstance(raised.value, ToolError)
    shop.revive()
    assert call(shop.server, "find", order="7") == "A kettle"
    assert [each["tool"] for each in shop.calls()] == ["refund", "find"]


def test_a_child_that_died_while_idle_is_restarted_and_close_ends_it(shops):
    server = shops["stdio"].server
    first, given, secret = json.loads(call(server, "whoami"))
    assert (given, secret) == ("1", None)
    os.kill(first, signal.SIGKILL)
    until(lambda: is_gone(first))
    second = json.loads(call(server, "whoami"))[0]
    assert not is_gone(second)
    server.close()
    assert is_gone(second)


def test_a_session_of_the_older_protocol_is_replaced_after_a_restart(shops, connect, monkeypatch):
    from onceward.adapters.mcp import connection

    monkeypatch.setattr(connection, "Client", partial(connection.Client, mode="legacy"))
    shop, server = shops["http"], connect()
    shop.log.write_text("")
    assert call(server, "refund", context("before"), cents=1) == "Refunded 1"
    shop.process.kill()
    shop.revive()
    assert call(server, "refund", context("after"), cents=2) == "Refunded 2"
    assert [each["key"] for each in shop.calls()] == ["before", "after"]


def test_hints_count_only_when_trusted_and_overrides_win(connect):
    def policies(**options):
        tools = named(connect(**options))
        return [tools[name].recovery for name in ("find", "orders_tag", "refund")]

    assert policies() == ["reconcile"] * 3
    assert policies(trust_hints=True) == ["read_only", "idempotent", "reconcile"]
    assert policies(trust_hints=True, recovery={"find": "reconcile"})[0] == "reconcile"


def test_options_choose_rename_and_guard_tools(connect):
    approval = {"refund": lambda cents: cents > 10}
    tools = named(connect(prefix="shop_", only=["find", "refund"], approval=approval, timeout=5))
    assert list(tools) == ["shop_find", "shop_refund"]
    find, refund = tools.values()
    assert (find.schema.description, find.timeout) == ("Find an order.", 5)
    assert [refund.needs_approval(context(), {"cents": n}) for n in (10, 11)] == [False, True]
    assert not find.needs_approval(context(), {"order": "7"})
    assert {len(name) for name in named(connect(prefix="p" * 62))} == {64}


def test_a_misspelt_tool_name_is_refused(connect):
    with pytest.raises(ConfigurationError, match="no tool 'refnud', which approval= names"):
        connect(approval=["refnud"]).tools()


@pytest.mark.parametrize(
    "options", [{"only": "find"}, {"recovery": {"a": "safe"}}, {"trust": True}, {"approval": len}]
)
def test_a_malformed_option_is_refused_at_once(options):
    with pytest.raises(ConfigurationError, match=next(iter(options))):
        MCPServer.stdio("server", **options)


def test_an_unreachable_server_is_named_without_its_token(tmp_path, shops):
    with pytest.raises(Unavailable, match=r"'absent' cannot be reached .*No such file"):
        MCPServer.stdio(tmp_path / "absent").tools()
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="cannot be reached") as raised:
            MCPServer.http(f"http://127.0.0.1:{unheard.getsockname()[1]}/mcp?token=hush").tools()
    assert "hush" not in str(raised.value)


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(ConfigurationError, match=r"onceward\[mcp\]"):
        MCPServer.stdio("server")


@pytest.fixture
def gateway(shops):
    shops["http"].log.write_text("")
    rule = shops["http"].log.with_suffix(".gateway")
    yield rule
    rule.unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("method", "status"), [("tools/call", 401), ("tools/call", 429), ("*", 401), ("*", 429)]
)
def test_a_call_that_is_turned_away_did_nothing(shops, connect, gateway, method, status):
    server = connect()
    server.tools()
    gateway.write_text(f"{method} {status}")
    with pytest.raises(ToolError, match=f"HTTP {status} .*try again in 7 s"):
        call(server, "refund", cents=5)
    gateway.unlink()
    assert call(server, "refund", cents=6) == "Refunded 6"
    assert len(shops["http"].calls()) == 1


@pytest.mark.parametrize("status", [500, 502, 503, 504])
def test_a_gateways_failure_proves_nothing(connect, gateway, status):
    gateway.write_text(f"tools/call {status}")
    with pytest.raises(Exception, match="error response") as raised:
        call(connect(), "refund", cents=5)
    assert not isinstance(raised.value, ToolError)


def test_unicode_patterns_and_names_that_differ_by_a_dot_are_callable(shop):
    (dotted,) = [name for name in named(shop.server) if name.startswith("greet_guest_")]
    assert call(shop.server, dotted, name="Zoë") == "Hello Zoë"
    assert call(shop.server, "greet_guest") == "Hello stranger"
    with pytest.raises(ToolError, match="does not match"):
        call(shop.server, dotted, name="R2")


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"pattern": r"^(?!x)\w+$"}, "a", "x"),
        ({"pattern": r"^(a+)+$"}, "aa", "a" * 99 + "!"),
        ({"type": "string", "pattern": r"^(?=\p{L})"}, "left to the server", 1),
        (
            {"patternProperties": {r"^\p{L}$": {}}, "additionalProperties": False},
            {"é": 1},
            {"1": 1},
        ),
        ({"patternProperties": {r"^\p{L}$": {"type": "null"}}}, {"é": None}, {"é": 1}),
        ({"type": "number"}, 1.5, "12345678901234567.89"),
    ],
)
def test_schemas_are_checked_as_far_as_they_can_be(schema, good, bad):
    arguments = SchemaArguments({"properties": {"x": schema}})
    assert arguments.validate({"x": good}) == {"x": good}
    with pytest.raises(ToolError, match="- x"):
        arguments.validate({"x": bad})


def test_a_server_that_never_answers_keeps_no_thread_that_is_wanted(monkeypatch):
    monkeypatch.setattr("onceward.adapters.mcp.server._PATIENCE_SECONDS", 0)
    server = MCPServer.stdio(sys.executable, "-c", "import sys; sys.stdin.read()")
    try:
        for draining in (True, False):  # The second caller did not start the listing.
            with pytest.raises(Unavailable, match="has not listed its tools yet"):
                server._tools_unless(lambda draining=draining: draining)
    finally:
        server.close()
