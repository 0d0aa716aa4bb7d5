"""Reading a Celery message. Anyone who can reach Redis may have sent it, in any state."""

import json
import re
import uuid
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pkgutil import resolve_name
from typing import Any

from celery.utils.time import maybe_iso8601, maybe_make_aware
from kombu.compression import decompress
from kombu.utils import json as kombu_json

from onceward.core.api.sizes import check_json_text, check_size
from onceward.core.errors import InvalidCommand
from onceward.core.limits import MIB

MESSAGE_BYTES = 64 * MIB
"""Room for the largest command, even where JSON's escapes and base64 make it eight times larger."""

# Kombu's own `decompress` takes no limit. Python may have been built without one of these.
_DECOMPRESSORS = {
    "application/x-gzip": "zlib:decompressobj",
    "application/x-bz2": "bz2:BZ2Decompressor",
    "application/x-lzma": "lzma:LZMADecompressor",
}
_PLAIN = re.compile(r"[A-Za-z0-9_.:-]{1,100}")


@dataclass(frozen=True, slots=True)
class TaskMessage:
    """`id`, `name` and `shown` are fit for logs and Flower. A `problem` means: do not run it."""

    id: str
    name: str
    shown: str = "{}"
    args: Sequence[object] = field(default=(), repr=False)
    kwargs: Mapping[str, object] = field(default_factory=dict, repr=False)
    problem: InvalidCommand | None = None
    urgent: bool = False

    @property
    def command(self) -> object:
        return self.kwargs.get("command", self.args[0] if self.args else None)


def read_message(envelope: bytes, *, urgent: bool = False) -> TaskMessage:
    """Never raises. Callbacks, chains and time limits in a message are ignored."""
    task_id, name = None, None
    try:
        outer = json.loads(_checked_text(envelope))
        headers = outer["headers"]
        task_id, name = _plain(headers.get("id")), _plain(headers.get("task"))
        _check_timing(headers)
        args, kwargs = _arguments(outer)
    except InvalidCommand as error:
        problem = error
    except Exception:
        # The cause is left out: decoders quote their input.
        problem = InvalidCommand(
            "The message is not a Celery task of protocol 2. Send it with `send_task`.",
            code="malformed_message",
        )
    else:
        shown = _shown(args, kwargs)
        return TaskMessage(
            task_id or str(uuid.uuid4()), name or "unknown", shown, args, kwargs, urgent=urgent
        )
    return TaskMessage(task_id or str(uuid.uuid4()), name or "unknown", problem=problem)


def _checked_text(data: bytes | str) -> str:
    check_size(len(data), MESSAGE_BYTES, "The message")
    text = data if isinstance(data, str) else data.decode()
    check_json_text(text, "The message")
    return text


def _check_timing(headers: Mapping[str, Any]) -> None:
    if headers.get("eta"):
        raise InvalidCommand(
            "A task cannot have an eta or a countdown. Send it when it is due.",
            code="countdown_unsupported",
        )
    expires = headers.get("expires")
    if expires and maybe_make_aware(maybe_iso8601(expires)) < datetime.now(UTC):
        raise InvalidCommand(
            "The task expired in the queue. Send it again, without `expires`.",
            code="message_expired",
        )


def _arguments(outer: Mapping[str, Any]) -> tuple[list[object], dict[str, object]]:
    if outer["content-type"] != "application/json":
        raise InvalidCommand(
            'The message is not JSON. Send it with serializer="json".', code="json_required"
        )
    body = outer["body"]
    if outer["properties"].get("body_encoding") == "base64":
        body = b64decode(body)
    compression = outer["headers"].get("compression")
    if compression in _DECOMPRESSORS:
        body = resolve_name(_DECOMPRESSORS[compression])().decompress(body, MESSAGE_BYTES + 1)
    elif compression:
        body = decompress(body, compression)  # type: ignore[no-untyped-call]
    args, kwargs, _ = kombu_json.loads(_checked_text(body))  # type: ignore[no-untyped-call]
    if not isinstance(args, list) or not isinstance(kwargs, dict):
        raise TypeError
    return args, kwargs


def _shown(args: Sequence[object], kwargs: Mapping[str, object]) -> str:
    """Ids alone, whatever the sender put in `kwargsrepr`."""
    command = kwargs.get("command", args[0] if args else None)
    source = command if isinstance(command, dict) else kwargs
    ids = {name: _plain(source.get(name)) for name in ("run_id", "ref")}
    return repr({name: value for name, value in ids.items() if value})


def _plain(value: object) -> str | None:
    text = str(value) if isinstance(value, str | uuid.UUID) else ""
    return text if _PLAIN.fullmatch(text) else None
