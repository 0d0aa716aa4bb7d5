"""A provider that streams at a model's pace: `python -m benchmarks.chat_server PORT`.

The latest prompt's first word says what to do. "Chat" calls two tools in turn and then answers,
"Stamp" answers with the time at which each chunk left, "Linger" goes on for as many seconds as
its second word says, "Steps" makes as many requests as that word says, and "Quick" answers in one
chunk.
"""

import asyncio
import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from tests.support.provider import KEY, Reply
from tests.support.provider_rules import entries
from tests.support.provider_wire import EVENTS, frame

CHUNKS = 200
CHUNK_SECONDS = 0.01
ANSWER = [f"w{number} " for number in range(CHUNKS)]
_CALLS = [("find_order", {"order": "7"}), ("track_parcel", {"order": "7", "carrier": "post"})]
_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
_STAMP = "STAMP"
_ids = count()


def environment(port: int) -> dict[str, str]:
    url = f"http://127.0.0.1:{port}"
    return {
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": KEY,
        "NO_PROXY": "127.0.0.1",
    }


def _reply(protocol: str, body: dict[str, Any]) -> tuple[Reply, float]:
    """With the seconds between its chunks."""
    said = list(entries(protocol, body))
    asked = max(index for index, (kind, _) in enumerate(said) if kind == "user")
    results = sum(kind == "result" for kind, _ in said[asked:])
    match said[asked][1].split():
        case ["Quick", *_]:
            return Reply(["done"]), 0
        case ["Steps", steps, *_]:
            return Reply(calls=[_CALLS[0]]) if results + 1 < int(steps) else Reply(["done"]), 0
        case ["Linger", seconds, *_]:
            return Reply(["more "] * (int(seconds) // 5)), 5
        case ["Stamp", *_]:
            return Reply([f"{_STAMP} "] * CHUNKS), CHUNK_SECONDS
    if results < len(_CALLS):
        return Reply(calls=[_CALLS[results]]), CHUNK_SECONDS
    return Reply(ANSWER), CHUNK_SECONDS


def _frames(protocol: str, events: Iterable[Any]) -> Iterator[tuple[bytes, bool]]:
    """Each with whether it holds text."""
    for event in events:
        data = frame(protocol, event)
        yield data, b'"content": "' in data or b'"text_delta"' in data


async def _serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        while not writer.is_closing():
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            length = int(head.partition("content-length:")[2].split()[0])
            body = json.loads(await reader.readexactly(length))
            protocol = "chat" if "/chat/completions" in head else "anthropic"
            reply, pause = _reply(protocol, body)
            content, ending = EVENTS[protocol](reply, next(_ids), body["model"], "")
            writer.write(_HEAD)
            for data, is_text in _frames(protocol, [*content, *ending]):
                data = data.replace(_STAMP.encode(), b"%.4f" % time.monotonic())
                writer.write(b"%x\r\n%b\r\n" % (len(data), data))
                if is_text:
                    await writer.drain()
                    await asyncio.sleep(pause)
            writer.write(b"0\r\n\r\n")
    writer.close()


async def _main(port: int) -> None:
    server = await asyncio.start_server(_serve, "127.0.0.1", port, backlog=4096)
    print("The provider is ready", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(_main(int(sys.argv[1])))
