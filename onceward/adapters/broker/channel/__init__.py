"""Every override of something private to kombu. tests/broker pins each one."""

# kombu has few annotations, and the types inferred for its attributes are too narrow.
# mypy: allow-untyped-calls, disable-error-code="assignment,override"

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kombu import connection as kombu_connection
from kombu import pidbox
from kombu.exceptions import OperationalError

from onceward.adapters.broker.channel.fetching import Intake
from onceward.adapters.broker.redis_faults import FAULTS

FILE_TRANSPORT = f"{__name__}.files:FileTransport"
REDIS_TRANSPORT = f"{__name__}.fetching:RedisTransport"


def attach(connection: Any, intakes: Sequence[Intake]) -> list[Any]:
    """Make the connection fetch for these lanes, in place of Celery's own task consumer."""
    channels = [connection.default_channel, *(connection.channel() for _ in intakes[1:])]
    for channel, intake in zip(channels, intakes, strict=True):
        channel.intake = intake
    return channels


def abandon(connection: Any) -> None:
    """Close a connection after a fault, with no wait for the replies that it is owed."""
    if "link" in connection.transport_options:
        for channel in connection.transport.channels:
            channel.hang_up()
    with suppress(*FAULTS):
        connection.close()


class Connection(kombu_connection.Connection):
    """On Redis, the transport option `link` is the `RedisLink` that makes its sockets."""

    def info(self) -> dict[str, Any]:
        """`inspect` sends this as JSON."""
        return {**super().info(), "transport_options": {}}

    def as_uri(self, *args: Any, **kwargs: Any) -> str:
        """Shows the usual scheme, from which Flower tells the kind of broker."""
        scheme = "rediss" if self.ssl else self.transport.driver_type
        return f"{scheme}://{super().as_uri(*args, **kwargs).partition('://')[2]}"


class Mailbox(pidbox.Mailbox):
    @property
    def oid(self) -> str:
        """Starts the name of the key on which replies to Flower arrive."""
        return f"onceward.{super().oid}"

    def _publish_reply(self, *args: Any, **options: Any) -> None:
        # kombu would try for ever, on the thread that fetches.
        with suppress(OperationalError, *FAULTS):
            super()._publish_reply(*args, **options, retry_policy={"max_retries": 0})
