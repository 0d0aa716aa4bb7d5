"""Onceward's Celery app, which shares no name, setting or global with an application's own."""

from pathlib import Path
from typing import Any

import celery
from celery.app import control

from onceward.adapters.broker import channel
from onceward.adapters.broker.channel.control import EVENT_EXCHANGE, EXCHANGE
from onceward.adapters.broker.queues import COMMANDS
from onceward.adapters.broker.redis_link import RedisLink
from onceward.adapters.broker.spool import Spool
from onceward.adapters.broker.urls import RedisAddress, Sentinels

# Longer than a client's: nobody waits on these calls, and a fault costs a reconnection.
_TIMEOUT_SECONDS = 2.0


class _Control(control.Control):  # type: ignore[misc]
    Mailbox = channel.Mailbox


class CeleryApp(celery.Celery):  # type: ignore[misc]
    """The app of a worker or of Flower."""

    def __init__(self, address: RedisAddress | Path) -> None:
        # The backend, loader and fix-ups are named so that none comes from the environment.
        super().__init__(
            "onceward",
            set_as_current=False,
            backend="disabled",
            loader="app",
            fixups=[],
            control=_Control,
        )
        self.address = address
        self.link = (
            None if isinstance(address, Path) else RedisLink(address, timeout=_TIMEOUT_SECONDS)
        )
        self.conf.update(
            accept_content=["json"],
            broker_channel_error_retry=True,
            broker_connection_retry_on_startup=True,
            broker_use_ssl=address.tls if isinstance(address, RedisAddress) else None,
            control_exchange=EXCHANGE,
            event_exchange=EVENT_EXCHANGE,
            event_queue_prefix=EVENT_EXCHANGE,
            task_default_queue=COMMANDS,
            task_publish_retry=False,
            worker_detect_quorum_queues=False,
            worker_send_task_events=True,
        )

    def connection_for_read(self, url: str | None = None, **_: object) -> Any:
        """Connect to our broker. In Celery's settings, CELERY_BROKER_URL would override it."""
        address = self.address
        if isinstance(address, Path):
            Spool(address).prepare()
            folders = {"data_folder_in": str(address), "control_folder": str(address / "control")}
            return channel.Connection(  # type: ignore[no-untyped-call]
                transport=channel.FILE_TRANSPORT, transport_options=folders
            )
        # These are for show. The link says where to connect, and how.
        server = address.server
        host, port = server.endpoints[0] if isinstance(server, Sentinels) else server
        return channel.Connection(  # type: ignore[no-untyped-call]
            transport=channel.REDIS_TRANSPORT,
            hostname=host,
            port=port,
            virtual_host=str(address.db),
            ssl=address.tls and dict(address.tls),
            transport_options={"link": self.link, "max_retries": 0},
        )

    connection_for_write = connection_for_read
