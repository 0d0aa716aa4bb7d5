"""A TCP proxy on loopback that fails as load balancers and NAT gateways do. It needs no pytest."""

import asyncio
import socket
import threading
import time
from urllib.parse import urlsplit

from onceward.workers.servers import LOOPBACK


class Connection:
    """One client's connection through the proxy."""

    def __init__(self, client):
        self.swallowed = False
        """Once set, bytes are still acknowledged both ways, but none is forwarded, nor a close."""
        self.transports = [client]


class Proxy:
    """Forwards to the port `target`. Set that to send new connections to another server.

    `latency` is the seconds added to a round trip, and may be changed at any time.
    """

    def __init__(self, target, *, latency=0.0):
        self.target, self.latency = target, latency
        self._listener = socket.create_server((LOOPBACK, 0), backlog=512)
        self.port = self._listener.getsockname()[1]
        self._connections = []
        self._swallowing_new = False
        self._trigger = None
        self._tasks = set()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            asyncio.start_server(self._serve, sock=self._listener)
        )
        self._thread = threading.Thread(target=self._loop.run_forever, name="proxy", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def url_of(self, url):
        """`url`, with the proxy in place of its host and port."""
        parts = urlsplit(url)
        user, at, _ = parts.netloc.rpartition("@")
        return parts._replace(netloc=f"{user}{at}{LOOPBACK}:{self.port}").geturl()

    @property
    def connections(self):
        """Those that still forward, oldest first."""
        return [connection for connection in list(self._connections) if not connection.swallowed]

    def swallow(self, *connections):
        """Silence these for good, or with none given, all that are open now. New ones work."""
        for connection in connections or self.connections:
            connection.swallowed = True

    def swallow_next(self, containing=b"", *, delivered=False):
        """Silence the next connection whose client sends these bytes. Returns an `Event` for that.

        With `delivered`, the server does get them, and only its reply is lost.
        """
        happened = threading.Event()
        self._trigger = (containing, delivered, happened)
        return happened

    def freeze(self):
        """Silence every connection, and each new one until `thaw`."""
        self._swallowing_new = True
        self.swallow()

    def thaw(self):
        self._swallowing_new = False

    def disconnect(self):
        """Close every connection, at both ends."""
        self._loop.call_soon_threadsafe(self._abort)

    def _abort(self):
        for connection in self._connections:
            for transport in connection.transports:
                transport.abort()

    async def _close(self):
        self._server.close()
        self._abort()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _serve(self, from_client, to_client):
        connection = Connection(to_client.transport)
        connection.swallowed = self._swallowing_new
        self._connections.append(connection)
        self._tasks.add(task := asyncio.current_task())
        try:
            from_server, to_server = await asyncio.open_connection(LOOPBACK, self.target)
            connection.transports.append(to_server.transport)
            await asyncio.gather(
                self._forward(connection, from_client, to_server, from_client=True),
                self._forward(connection, from_server, to_client, from_client=False),
            )
        except (OSError, asyncio.CancelledError):
            pass
        finally:
            for transport in connection.transports:
                transport.abort()
            self._connections.remove(connection)
            self._tasks.discard(task)

    async def _forward(self, connection, reader, writer, *, from_client):
        in_flight = asyncio.Queue()
        delivery = asyncio.create_task(_deliver(in_flight, writer))
        try:
            while data := await _read(reader):
                if not connection.swallowed and (not from_client or self._passes(connection, data)):
                    in_flight.put_nowait((time.monotonic() + self.latency / 2, data))
            in_flight.put_nowait(None)
            await delivery
            if not connection.swallowed:
                writer.close()
        finally:
            delivery.cancel()

    def _passes(self, connection, data):
        if self._trigger is None or self._trigger[0] not in data:
            return True
        (_, delivered, happened), self._trigger = self._trigger, None
        connection.swallowed = True
        happened.set()
        return delivered


async def _read(reader):
    try:
        return await reader.read(1 << 16)
    except OSError:
        return b""


async def _deliver(in_flight, writer):
    while item := await in_flight.get():
        due, data = item
        if (delay := due - time.monotonic()) > 0:
            await asyncio.sleep(delay)
        if not writer.is_closing():
            writer.write(data)
