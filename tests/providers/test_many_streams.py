"""Many requests at once: no cap on connections, and starts at the pace of the event loops."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from onceward.adapters.event_loop import Loop
from onceward.adapters.providers.pydantic_models import pools
from onceward.workers import pacing
from tests.support.waiting import until


def test_the_sdks_limit_is_lifted_and_spare_connections_are_closed(monkeypatch):
    monkeypatch.setattr(pools, "_SDK_DEFAULT", 40)
    monkeypatch.setattr(pools, "TIDY_SECONDS", 0)

    async def play():
        together, connected = asyncio.Barrier(100), set()

        async def serve(reader, writer):
            connected.add(writer)
            if b"/wait" in await reader.readuntil(b"\r\n\r\n"):
                await together.wait()
            writer.write(b"HTTP/1.1 204 OK\r\n\r\n")
            await reader.read()
            connected.remove(writer), writer.close()

        limits = httpx2.Limits(max_connections=40, keepalive_expiry=0.2)
        async with await asyncio.start_server(serve, "127.0.0.1") as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            async with httpx2.AsyncClient(limits=limits, trust_env=False, timeout=30) as client:
                pools.widen(client)
                await asyncio.gather(*(client.get(f"{url}/wait") for _ in range(100)))
                await asyncio.sleep(0.3)
                await client.get(url)
                while len(connected) > 1:
                    await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(play(), 60))


def test_a_limit_that_the_application_chose_stays():
    client = httpx2.AsyncClient(limits=httpx2.Limits(max_connections=5))
    pools.widen(client)
    assert client._transport._pool._max_connections == 5


@pytest.mark.parametrize("ends_by", ["the loop", "patience"])
def test_a_start_waits_for_a_busy_loop_but_only_once_for_a_blocked_one(monkeypatch, ends_by):
    monkeypatch.setattr(pacing, "BLOCKED_SECONDS", 100 if ends_by == "the loop" else 1)
    loop, free = Loop("test"), threading.Event()
    loop.running().call_soon_threadsafe(free.wait)
    pacing.Pacer([], threading.Event()).await_turn()
    pacer = pacing.Pacer(range(pacing.UNPACED_RUNS), threading.Event())
    with ThreadPoolExecutor(200) as threads:
        try:
            starts = [threads.submit(pacer.await_turn) for _ in range(200)]
            if ends_by == "the loop":
                assert not any(it.done() for it in starts)
                free.set()
            until(lambda: all(it.done() for it in starts))
        finally:
            free.set()
