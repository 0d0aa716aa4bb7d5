"""Flower, read-only and pointed at Onceward's events."""

import asyncio
import ipaddress
import logging
import signal
import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from celery.events import EventReceiver
from flower.app import Flower
from flower.events import Events
from flower.options import options
from flower.urls import settings
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.web import HTTPError

from onceward.adapters.broker.celery_app import CeleryApp
from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.urls import parse_broker_url
from onceward.core.errors import ConfigurationError
from onceward.core.outages import Outage
from onceward.workers.consumer.task_events import DEALT
from onceward.workers.monitoring.flower_view import Bookkeeper, Templates

log = logging.getLogger("onceward.flower")

_RECONNECT_SECONDS = 1.0
_CHECK_MILLISECONDS = 1000


class _Events(Events):  # type: ignore[misc]
    """Flower's own thread logs every try, and backs off for as long again as the outage."""

    bookkeeper: Bookkeeper

    def on_event(self, event: dict[str, Any]) -> None:
        if event["type"] == DEALT:
            self.io_loop.add_callback(self.bookkeeper.show_dealt, event)
        else:
            super().on_event(event)

    def run(self) -> None:
        outage = Outage(log, f"Listening to the broker at {self.capp.address}")

        class Receiver(EventReceiver):  # type: ignore[misc]
            connect_max_retries = 0

            def on_consume_ready(self, *args: Any, **options: Any) -> None:
                super().on_consume_ready(*args, **options)
                outage.succeeded()

        while True:
            try:
                with self.capp.connection() as connection:
                    Receiver(connection, handlers={"*": self.on_event}, app=self.capp).capture()
            except Exception as error:
                outage.failed(describe(error))
                time.sleep(_RECONNECT_SECONDS)


class _Flower(Flower):  # type: ignore[misc]
    """It reads the lengths of queues by a URL of its own, and would keep the first for ever."""

    @property
    def broker_uri(self) -> str:
        return str(self.capp.address)

    @property
    def broker_uri_with_password(self) -> str:
        if (link := self.capp.link) is None:
            return "filesystem://"
        try:
            master = link.master()
        except FAULTS:
            raise HTTPError(503, "No Sentinel names a master") from None
        address = link.address
        user, password = (quote(it or "", safe="") for it in (address.username, address.password))
        return f"redis://{user}:{password}@{master}/{address.db}"  # TLS is in the app's settings.


def run_flower(
    broker_url: str, *, port: int, address: str = "127.0.0.1", basic_auth: str | None = None
) -> None:
    """Serve in this process until SIGTERM or SIGINT. Call it on the main thread.

    `basic_auth` is "user:password". Flower's own `FLOWER_*` variables and its configuration file
    are not read, so neither can lift these restrictions.
    """
    _check_access(address, basic_auth)
    app = CeleryApp(parse_broker_url(broker_url))
    options.address, options.port = address, port
    options.basic_auth = [basic_auth] if basic_auth else []
    options.read_only = True
    options.tasks_columns = "name,uuid,state,kwargs,result,received,runtime,worker"
    logging.getLogger("tornado.access").setLevel(logging.ERROR)

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    io_loop = IOLoop.current()
    events = _Events(
        app,
        io_loop=io_loop,
        enable_events=False,  # Our workers always send them.
        max_workers_in_memory=options.max_workers,
        max_tasks_in_memory=options.max_tasks,
    )
    flower = _Flower(
        capp=app,
        options=options,
        events=events,
        io_loop=io_loop,
        template_loader=Templates(settings["template_path"]),
        **settings,
    )
    events.bookkeeper = Bookkeeper(events.state, flower.workers)
    PeriodicCallback(events.bookkeeper.check, _CHECK_MILLISECONDS).start()
    try:
        port = flower.start_http_server()
    except (OSError, OverflowError) as error:
        raise ConfigurationError(
            f"Flower cannot listen on {address} port {port}: {error}. "
            "Choose another port or address."
        ) from None
    log.info("Flower is at http://%s:%d", f"[{address}]" if ":" in address else address, port)
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, flower.stop)
    flower.start()


def _check_access(address: str, basic_auth: str | None) -> None:
    if basic_auth:
        user, _, password = basic_auth.partition(":")
        # Flower's comparison fails on anything but ASCII.
        if not (user and password and basic_auth.isascii()):
            raise ConfigurationError("Give Flower's credentials as user:password, in ASCII.")
        return
    with suppress(ValueError):
        if address == "localhost" or ipaddress.ip_address(address).is_loopback:
            return
    raise ConfigurationError(
        f"Flower on {address!r} would be open to other machines. "
        "Give it credentials (user:password), or use 127.0.0.1."
    )
