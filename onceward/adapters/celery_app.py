"""Onceward's Celery app, which shares no name, setting or global with an application's own."""

from pathlib import Path
from typing import Any

import celery
from celery.app import control

from onceward.adapters import channel
from onceward.adapters.broker_url import RedisAddress
from onceward.adapters.queues import COMMANDS
from onceward.adapters.spool import Spool

_REDIS_OPTIONS = {
    "socket_timeout": 3,
    "socket_connect_timeout": 3,
    "socket_keepalive": True,
    "health_check_interval": 5,
    "max_retries": 0,
}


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
        self.conf.update(
            accept_content=["json"],
            broker_channel_error_retry=True,
            broker_connection_retry_on_startup=True,
            broker_use_ssl=address.tls if isinstance(address, RedisAddress) else None,
            control_exchange="onceward",
            event_exchange="onceward.events",
            event_queue_prefix="onceward.events",
            task_default_queue=COMMANDS,
            task_publish_retry=False,
            worker_cancel_long_running_tasks_on_connection_loss=True,
            worker_detect_quorum_queues=False,
            worker_enable_prefetch_count_reduction=False,
            worker_send_task_events=True,
        )

    def connection_for_read(self, url: str | None = None, **_: object) -> Any:
        """Connect to our broker. In Celery's settings, CELERY_BROKER_URL would override it."""
        address = self.address
        if isinstance(address, Path):
            Spool(address).prepare()
            folders = {"data_folder_in": str(address), "control_folder": str(address / "control")}
            return channel.Connection(  # type: ignore[no-untyped-call]
                transport=f"{channel.__name__}:FileTransport", transport_options=folders
            )
        return channel.Connection(  # type: ignore[no-untyped-call]
            transport=f"{channel.__name__}:RedisTransport",
            hostname=address.server.host,
            port=address.server.port,
            virtual_host=str(address.db),
            userid=address.username,
            password=address.password,
            ssl=address.tls and dict(address.tls),
            transport_options=dict(_REDIS_OPTIONS),
        )

    connection_for_write = connection_for_read
