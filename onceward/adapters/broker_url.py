"""Reading the broker's URL. No error from here repeats the URL, which may hold a password."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from redis.connection import parse_url

from onceward.core.errors import ConfigurationError

_TLS_OPTIONS = {
    "ssl_ca_certs",
    "ssl_cert_reqs",
    "ssl_certfile",
    "ssl_check_hostname",
    "ssl_keyfile",
}


@dataclass(frozen=True, slots=True)
class RedisAddress:
    """A Redis database. `tls` holds redis-py's `ssl_*` options, and is None for plain TCP."""

    host: str
    port: int
    db: int
    username: str | None
    password: str | None = field(repr=False)
    tls: Mapping[str, Any] | None

    def __str__(self) -> str:
        return f"{self.host}:{self.port}/{self.db}"


def parse_broker_url(url: str) -> RedisAddress | Path:
    """Give the Redis database, or the folder of a `filesystem://` broker."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise _wrong("has a malformed host or port (percent-encode the password)") from None
    if parts.scheme == "filesystem":
        if parts.netloc or not parts.path.startswith("/"):
            raise _wrong("does not name an absolute folder")
        return Path(unquote(parts.path))
    if parts.scheme not in ("redis", "rediss"):
        raise _wrong("has an unknown scheme")
    if not parts.hostname:
        raise _wrong("names no host")
    db = parts.path.strip("/") or "0"
    if not db.isdecimal():
        raise _wrong("has a database that is not a number")
    secure = parts.scheme == "rediss"
    if not parse_qs(parts.query).keys() <= (_TLS_OPTIONS if secure else set()):
        raise _wrong(f"has an unknown option (rediss:// takes {', '.join(sorted(_TLS_OPTIONS))})")
    options: dict[str, Any] = dict(parse_url(parts.geturl()))  # type: ignore[no-untyped-call]
    tls = {name: options[name] for name in _TLS_OPTIONS & options.keys()}
    # Celery's documentation spells these CERT_REQUIRED and so on, and redis-py's in lower case.
    tls["ssl_cert_reqs"] = tls.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if tls["ssl_cert_reqs"] not in ("required", "optional", "none"):
        raise _wrong("has an ssl_cert_reqs other than required, optional or none")
    return RedisAddress(
        host=parts.hostname,
        port=port or 6379,
        db=int(db),
        username=options.get("username"),
        password=options.get("password"),
        tls=tls if secure else None,
    )


def _wrong(problem: str) -> ConfigurationError:
    return ConfigurationError(
        f"The broker URL {problem}. Set ONCEWARD_BROKER_URL to redis://HOST:6379/0, "
        "rediss://HOST:6379/0 or filesystem:///FOLDER."
    )
