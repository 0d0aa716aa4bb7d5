"""A stream's connection is read once a tick, with TLS or without, and nothing is left waiting."""

import asyncio
import re
import ssl
from contextlib import closing, suppress

import httpx2
import pytest

from onceward.adapters.providers.pydantic_models import gathering, taps
from tests.providers.test_joined_text import stream
from tests.support.certificates import make_certificate

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
WORDS = [f"w{number} " for number in range(50)]


@pytest.fixture
def tls(tmp_path):
    """The server's and the client's settings."""
    make_certificate(tmp_path)
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    return server, ssl.create_default_context(cafile=tmp_path / "cert")


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("is_cut", [False, True])
def test_what_came_during_a_tick_is_read_together_and_the_connection_serves_again(
    tls, scheme, is_cut
):
    server_tls, trust = tls if scheme == "https" else (None, True)
    events, served = stream("anthropic", ["first ", *WORDS]), []
    after_first = next(index for index, it in enumerate(events) if b"first" in it) + 1
    after_text = after_first + len(WORDS)
    parts = [events[:after_first], events[after_first:after_text], events[after_text:]]

    async def talk():
        heard = asyncio.Queue()

        async def serve(reader, writer):
            served.append(writer)
            for _ in range(2):
                await reader.readuntil(b"\r\n\r\n")
                writer.write(HEAD)
                for part in parts:
                    for event in part:  # Each is a TLS record of its own.
                        writer.write(b"%x\r\n%b\r\n" % (len(event), event))
                    if part is not parts[-1]:
                        await heard.get()
                if is_cut:
                    break
                writer.write(b"0\r\n\r\n")
            writer.close()

        async def fetch(client, pieces):
            async with taps.tapped([], taps.Tap()), client.stream("GET", "/") as response:
                async for piece in response.aiter_bytes():
                    pieces.append(piece)
                    if b"first" in piece or WORDS[-1].encode() in piece:
                        heard.put_nowait(None)

        async with await asyncio.start_server(serve, "127.0.0.1", 0, ssl=server_tls) as server:
            url = f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            async with httpx2.AsyncClient(base_url=url, verify=trust, trust_env=False) as client:
                taps.tap_client(client)
                first, second = [], []
                if is_cut:
                    with pytest.raises(httpx2.RemoteProtocolError):
                        await fetch(client, first)
                    return [first]
                await fetch(client, first)
                await fetch(client, second)
                return [first, second]

    for pieces in asyncio.run(asyncio.wait_for(talk(), 30)):
        assert len(pieces) < len(WORDS) / 4  # TCP's first window may not hold them all.
        assert "".join(WORDS) == "".join(re.findall(r"w\d+ ", b"".join(pieces).decode()))
        assert b"".join(pieces).endswith(events[-1])
    assert len(served) == 1


async def through_proxy(tls, scheme, change):
    """The text of a provider behind a proxy, which may `change` what it passes back."""
    events = stream("anthropic", ["first ", *WORDS])
    cut = next(index for index, it in enumerate(events) if b"first" in it) + 1
    heard = asyncio.Event()

    async def provide(reader, writer):
        with closing(writer):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(HEAD)
            for index, event in enumerate([*events, b""]):
                if index == cut:
                    await heard.wait()
                writer.write(b"%x\r\n%b\r\n" % (len(event), event))

    async def pipe(reader, writer, is_back):
        with closing(writer), suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(change(data) if is_back and heard.is_set() else data)

    async def tunnel(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        back, forth = await asyncio.open_connection("127.0.0.1", port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, forth, False), pipe(back, writer, True))

    outer, trust = tls if scheme == "https" else (None, None)
    async with (
        await asyncio.start_server(provide, "127.0.0.1", 0, ssl=tls[0]) as provider,
        await asyncio.start_server(tunnel, "127.0.0.1", 0, ssl=outer) as proxy,
    ):
        port, proxy_port = (it.sockets[0].getsockname()[1] for it in (provider, proxy))
        by = httpx2.Proxy(f"{scheme}://127.0.0.1:{proxy_port}", ssl_context=trust)
        async with httpx2.AsyncClient(proxy=by, verify=tls[1], trust_env=False) as client:
            taps.tap_client(client)
            url, body = f"https://127.0.0.1:{port}", b""
            async with taps.tapped([], taps.Tap()), client.stream("GET", url) as response:
                async for piece in response.aiter_bytes():
                    body += piece
                    if b"first" in body:
                        heard.set()
    return "".join(re.findall(r"w\d+ ", body.decode()))


def test_inside_a_proxy_s_tls_nothing_waits_for_a_tick(tls, monkeypatch):
    monkeypatch.setattr(gathering, "TICK_SECONDS", 1e9)
    assert asyncio.run(asyncio.wait_for(through_proxy(tls, "https", bytes), 30)) == "".join(WORDS)


def test_a_damaged_record_behind_good_ones_is_a_read_error(tls):
    def damage(data):
        last = int.from_bytes(data[3:5]) + 5 + 10  # Inside the second record.
        return data[:last] + bytes(it ^ 1 for it in data[last : last + 1]) + data[last + 1 :]

    with pytest.raises(httpx2.ReadError, match="BAD_RECORD_MAC"):
        asyncio.run(asyncio.wait_for(through_proxy(tls, "http", damage), 30))
