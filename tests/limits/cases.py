"""Inputs at about ten times a limit, with what the refusal must say, and inputs just within one."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from onceward import Attachment, Message
from onceward.core.conversation.messages import Text, ToolCall, ToolResult
from onceward.core.limits import MIB
from tests.limits import ways_in as to
from tests.limits.ways_in import ID, MAIN, broker, command_line, post

BYTES, VALUES, FIELDS = "4194304 bytes", "250000 JSON values", "at most 64"
MILLION = 10**6


@dataclass(frozen=True)
class Case:
    send: Callable
    make: Callable
    says: str | None
    """None if it is to be accepted."""
    megabytes: int = 150
    seconds: int = 2
    long: bool = False


def unknown(count=300_000):
    return dict.fromkeys(map(str, range(count)), 0)


def body(**fields):
    return json.dumps(fields, separators=(",", ":")).encode()


def empties(start, count=4 * MILLION):
    return start.encode() + b"[" + b"{}," * count + b"{}]}"


def shared():
    """A few kilobytes in memory, and terabytes as JSON."""
    return reduce(lambda inner, _: [inner] * 100, range(6), "x" * 100)


def create(ref="r", contract=(), **fields):
    contract = {"title": "t", "objective": "o", **dict(contract)}
    return {"op": "create", "ref": ref, "contract": contract, **fields}


def script(line):
    return {"source": f"{MAIN}{line}\n"}


def nested_finally(depth):
    return "".join(f"{' ' * n}try: 0\n{' ' * n}finally:\n" for n in range(depth)) + " " * depth


def calls(count):
    return [
        Message("assistant", tuple(ToolCall(str(n), "t", {}) for n in range(count))),
        Message("tool", tuple(ToolResult(str(n), "t", "ok") for n in range(count))),
    ]


TURN, ANSWER, BATCH = post("/runs"), post(f"/runs/{ID}/waits/w/answer"), post("/tickets")
QUEUED, SPILL = broker("turn", agent="a", text="hi"), broker("spill", run_id=ID)
FILE = {"data": "", "media_type": "a/b"}
HELLO = {"role": "user", "content": "hello"}

ROUTES = {
    "a body": Case(TURN, lambda: bytes(130 * MIB), "13631488 bytes", long=True),
    "four million attachments": Case(TURN, lambda: empties('{"attachments":'), VALUES),
    "the same in UTF-16": Case(
        TURN,
        lambda: empties('{"text":"\u2200","a":', 2 * MILLION).decode().encode("utf-16"),
        VALUES,
    ),
    "100,000 attachments": Case(TURN, lambda: empties('{"attachments":', 100_000), "at most 100"),
    "a million unknown fields": Case(TURN, lambda: body(**unknown(MILLION)), VALUES, long=True),
    "100,000 unknown fields": Case(TURN, lambda: body(**unknown(100_000)), FIELDS),
    "an attachment's unknown fields": Case(
        TURN, lambda: body(agent="a", attachments=[unknown(1000)] * 100), FIELDS
    ),
    "base64 full of spaces": Case(
        TURN, lambda: body(agent="a", attachments=[FILE | {"data": "AA " * 4 * MILLION}]), BYTES
    ),
    "a long field name": Case(TURN, lambda: body(**{"x" * 12 * MIB: 0}), "Extra inputs"),
    "deep nesting": Case(TURN, lambda: b"[" * 200_000, "must be JSON"),
    "a long number": Case(TURN, lambda: b"9" * 12 * MIB, "must be JSON"),
    "an answer": Case(ANSWER, lambda: empties('{"value":'), "1500000 JSON values"),
    "an answer's unknown fields": Case(
        ANSWER, lambda: body(**unknown(MILLION)), "1500000 JSON values", long=True
    ),
    "a reason": Case(post(f"/runs/{ID}/stop"), lambda: body(reason="x" * 12 * MIB), "4096"),
    "granted tools": Case(
        post(f"/proposals/{ID}/approve"), lambda: body(revision=1, tools=[0] * 200_000), "1000"
    ),
    "operations": Case(BATCH, lambda: empties('{"session":"s","operations":', 100_000), "100"),
    "an unknown operation": Case(
        BATCH, lambda: body(session="s", operations=[{"op": "x" * 3 * MIB}]), "expected tags"
    ),
    "constraints": Case(
        BATCH,
        lambda: body(session="s", operations=[create(contract={"constraints": [0] * 200_000})]),
        "65536 bytes",
    ),
    "text that looks like JSON": Case(
        TURN, lambda: body(agent="a", text='{"a":[1,2],"b\\\\":{}},' * 190_000), None
    ),
}

CLIENT = {
    "text": Case(to.submit, lambda: {"text": "é" * 40 * MIB}, BYTES),
    "a key": Case(to.submit, lambda: {"key": "k" * 40 * MIB}, "256 bytes"),
    "metadata": Case(to.submit, lambda: {"metadata": unknown()}, "65536 bytes"),
    "shared metadata": Case(to.submit, lambda: {"metadata": {"a": shared()}}, "65536 bytes"),
    "attachments": Case(to.submit, lambda: {"attachments": [{}] * MILLION}, "at most 100"),
    "attached bytes": Case(
        to.submit,
        lambda: {"attachments": [Attachment(data=bytes(40 * MIB), media_type="text/csv")] * 100},
        BYTES,
    ),
    "a codec that is no charset": Case(
        to.submit,
        lambda: {"attachments": [{"data": b"a" * MIB, "media_type": "text/a;charset=punycode"}]},
        "unknown charset",
    ),
    "an answer": Case(to.answer, lambda: [{}] * 10 * MILLION, BYTES),
    "a result": Case(to.resolve, shared, BYTES),
    "messages": Case(to.import_messages, lambda: [HELLO] * 10_000, "at most 1000"),
    "long messages": Case(
        to.import_messages, lambda: [Message("user", (Text("x" * 4 * MIB),))] * 1000, BYTES
    ),
    "parts": Case(
        to.import_messages, lambda: [{"role": "user", "parts": [{}] * 100_000}], "at most 1000"
    ),
    "malformed parts": Case(
        to.import_messages, lambda: [{"role": "user", "parts": [0] * 1000}] * 1000, "parts.0"
    ),
    "a message's unknown fields": Case(to.import_messages, lambda: [unknown()], FIELDS),
    "imported arguments": Case(
        to.import_messages,
        lambda: [HELLO, Message("assistant", (ToolCall("a", "t", {"a": shared()}),))],
        BYTES,
    ),
    "an import of 20,000 calls": Case(
        to.import_messages, lambda: [HELLO, *calls(1000) * 20], None, seconds=8, long=True
    ),
    "steps": Case(to.propose, lambda: [0] * MILLION, "at most 100"),
    "a step": Case(to.propose, lambda: ["x" * 40 * MIB] * 100, "2000 characters"),
    "a grant's tools": Case(to.approve, lambda: {"agent": "a", "tools": [0] * MILLION}, "1000"),
    "a grant's unknown fields": Case(to.approve, unknown, FIELDS),
    "a batch": Case(to.tickets, lambda: [create(contract={"objective": "o" * MIB})] * 100, BYTES),
    "dependencies": Case(to.tickets, lambda: [create(depends_on=[0] * 10_000)] * 100, "1000"),
    "an operation's unknown fields": Case(to.tickets, lambda: [create(**unknown())], FIELDS),
    "a source": Case(to.start, lambda: {"source": "#" * 200 * MIB}, "1048576 bytes"),
    "a source's codec": Case(
        to.start, lambda: {"source": b"# coding: punycode\n-" + b"a" * MILLION}, "not a charset"
    ),
    "a long f-string": Case(
        to.start, lambda: script(f"f'{'{a}' * 340_000}'"), "3 seconds", long=True
    ),
    "nested finally": Case(
        to.start, lambda: script(nested_finally(19) + "a;" * 500), "The source", long=True
    ),
    "a long script": Case(
        to.start, lambda: script("print('a line of it', 1)\n" * 10_000), None, long=True
    ),
    "inputs": Case(to.start, lambda: {"inputs": shared()}, BYTES),
    "permissions": Case(to.start, lambda: {"permissions": [0] * MILLION}, "at most 1000"),
    "replacement state": Case(to.resume, shared, BYTES),
}

BROKER = {
    "unknown fields": Case(QUEUED, unknown, FIELDS),
    "a trace": Case(QUEUED, lambda: {"trace": unknown()}, "at most 8"),
    "limits": Case(QUEUED, lambda: {"limits": unknown()}, FIELDS),
    "a limit": Case(QUEUED, lambda: {"limits": {"steps": 10**5000}}, "1024 bytes"),
    "a payload": Case(SPILL, lambda: {"data": "AA " * 13 * MILLION + "AAAA"}, BYTES),
    "spilled text": Case(SPILL, lambda: {"text": "x" * 40 * MIB}, BYTES),
}

COMMAND_LINE = {
    "a message": Case(
        command_line("submit", "a", "--file", "FILE"), lambda: bytes(40 * MIB), BYTES
    ),
    "attachments": Case(
        command_line("submit", "a", "hi", *["--attach", "FILE"] * 1000), bytes, "at most 100"
    ),
    "attached bytes": Case(
        command_line("submit", "a", "hi", *["--attach", "FILE"] * 100),
        lambda: bytes(4 * MIB),
        BYTES,
    ),
    "operations": Case(
        command_line("tickets", "apply", "FILE", "--session", "s"),
        lambda: b"[" + b"{}," * 1_300_000 + b"{}]",
        VALUES,
    ),
    "a source": Case(command_line("scripts", "start", "FILE"), lambda: bytes(10 * MIB), "1048576"),
}

SCRIPT = {
    "unknown fields": Case(to.from_script, lambda: body(kind="call", **unknown(350_000)), FIELDS),
    "an unknown kind": Case(to.from_script, lambda: body(kind="x" * 4 * MIB), "expected tags"),
    "an error": Case(
        to.from_script, lambda: body(kind="raised", code="script_error", message="x" * MIB), "8192"
    ),
    "a large result": Case(to.from_script, lambda: body(kind="finish", value=[1] * MILLION), None),
}

_WAYS = {
    "route": ROUTES,
    "client": CLIENT,
    "broker": BROKER,
    "command line": COMMAND_LINE,
    "script": SCRIPT,
}
CASES = {f"{way}: {name}": case for way, cases in _WAYS.items() for name, case in cases.items()}
