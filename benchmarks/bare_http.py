"""The floor: a turn's three requests over httpx, with no SDK and nothing stored.

`python -m benchmarks.bare_http` prints the milliseconds of CPU that a turn took.
"""

import asyncio
import json
import os
import time
from dataclasses import asdict
from typing import Any

import httpx2

from benchmarks import chat_server, shop
from onceward import tool

_TOOLS = [{"type": "function", "function": asdict(it.schema)} for it in map(tool, shop.TOOLS)]


async def _ask(client: httpx2.AsyncClient, messages: list[Any]) -> dict[str, Any]:
    body = {"model": "gpt-4o", "stream": True, "messages": messages, "tools": _TOOLS}
    text, calls = [], []
    async with client.stream("POST", "/chat/completions", json=body) as response:
        async for line in response.aiter_lines():
            for choice in json.loads(line[6:])["choices"] if line.startswith("data: {") else ():
                text.append(choice["delta"].get("content") or "")
                calls += [it for it in choice["delta"].get("tool_calls") or () if it.get("id")]
    return {"role": "assistant", "content": "".join(text), "tool_calls": calls}


async def _session(client: httpx2.AsyncClient, turns: int) -> None:
    messages: list[Any] = [{"role": "system", "content": shop.INSTRUCTIONS}]
    for _ in range(turns):
        messages.append({"role": "user", "content": shop.QUESTION})
        while (reply := await _ask(client, messages))["tool_calls"]:
            result = {"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": "ok"}
            messages += [reply, result]
        if reply["content"] != "".join(chat_server.ANSWER):
            raise RuntimeError("The answer is wrong.")
        messages.append(reply)


async def _cost() -> float:
    async with httpx2.AsyncClient(base_url=os.environ["OPENAI_BASE_URL"]) as client:
        await asyncio.gather(*(_session(client, 1) for _ in range(shop.SESSIONS)))
        before = time.process_time()
        await asyncio.gather(*(_session(client, shop.TURNS) for _ in range(shop.SESSIONS)))
    return (time.process_time() - before) / shop.SESSIONS / shop.TURNS * 1000


if __name__ == "__main__":
    print(asyncio.run(_cost()))
