"""Reading the broker's URL. No error from here repeats the URL, which may hold a password."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from redis.connection import to_bool

from onceward.core.errors import ConfigurationError

_TLS_OPTIONS = {
    "ssl_ca_certs",
    "ssl_cert_reqs",
    "ssl_certfile",
    "ssl_check_hostname",
    "ssl_keyfile",
}
_SENTINEL_OPTIONS = {"master_name", "sentinel_password", "sentinel_username"}
_OPTIONS = {
    "redis": set[str](),
    "rediss": _TLS_OPTIONS,
    "sentinel": _SENTINEL_OPTIONS,
    "sentinels": _SENTINEL_OPTIONS | _TLS_OPTIONS,
}
_MALFORMED = "has a malformed host or port (percent-encode the password)"


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True, slots=True)
class Sentinels:
    """The servers that say where the master is, with credentials of their own."""

    endpoints: tuple[Endpoint, ...]
    master_name: str
    username: str | None
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.master_name}@{','.join(map(str, self.endpoints))}"


@dataclass(frozen=True, slots=True)
class RedisAddress:
    """A Redis database. `tls` holds redis-py's `ssl_*` options, and is None for plain TCP."""

    server: Endpoint | Sentinels
    db: int
    username: str | None
    password: str | None = field(repr=False)
    tls: Mapping[str, Any] | None

    def __str__(self) -> str:
        return f"{self.server}/{self.db}"


def parse_broker_url(url: str) -> RedisAddress | Path:
    """Give the Redis database, or the folder of a `filesystem://` broker."""
    url = url.strip()
    if re.search(r";\s*sentinels?://", url):  # As Celery writes it.
        raise _wrong("has a URL for each Sentinel (give one, with commas between the hosts)")
    scheme, _, rest = url.partition("://")
    # urlsplit refuses a list of IPv6 hosts, so it gets the hosts one at a time.
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    parts = _split(f"{scheme}://{rest.removeprefix(authority)}" if rest else url)
    if parts.scheme == "filesystem":
        if authority or not parts.path.startswith("/"):
            raise _wrong("does not name an absolute folder")
        return Path(unquote(parts.path))
    if parts.scheme not in _OPTIONS:
        raise _wrong("has an unknown scheme")
    options = _options(parts)
    db = parts.path.strip("/") or "0"
    if not db.isdecimal():
        raise _wrong("has a database that is not a number")
    credentials, _, hosts = authority.rpartition("@")
    username, _, password = credentials.partition(":")
    by_sentinel = parts.scheme.startswith("sentinel")
    return RedisAddress(
        server=_sentinels(hosts, options) if by_sentinel else _endpoint(hosts, 6379),
        db=int(db),
        username=unquote(username) or None,
        password=unquote(password) or None,
        tls=_tls(options) if parts.scheme in ("rediss", "sentinels") else None,
    )


def _split(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise _wrong(_MALFORMED) from None
    return parts


def _options(parts: SplitResult) -> dict[str, str]:
    given = dict(parse_qsl(parts.query.replace("+", "%2B"), keep_blank_values=True))
    # A raw /, ? or # ends the password early, and its start would be shown as the host.
    if any("@" in it for it in (parts.path, parts.fragment, *given)):
        raise _wrong("has an @ after its host (percent-encode the password)")
    if parts.fragment and "sentinel_password" in given:
        raise _wrong("has a # among its options (percent-encode the password)")
    options = {name: value for name, value in given.items() if value}
    if not options.keys() <= (known := _OPTIONS[parts.scheme]):
        takes = ", ".join(sorted(known)) or "none"
        raise _wrong(f"has an unknown option ({parts.scheme}:// takes {takes})")
    return options


def _endpoint(text: str, default_port: int) -> Endpoint:
    parts = _split(f"//{text}")
    if not parts.hostname:
        raise _wrong("names no host")
    if "," in parts.hostname:
        raise _wrong("has several hosts, which only sentinel:// takes")
    try:
        parts.hostname.encode("idna")  # As connecting would, where the error is no OSError.
    except UnicodeError:
        raise _wrong(_MALFORMED) from None
    return Endpoint(parts.hostname, parts.port or default_port)


def _sentinels(hosts: str, options: Mapping[str, str]) -> Sentinels:
    if "master_name" not in options:
        raise _wrong("has no master_name")
    return Sentinels(
        tuple(dict.fromkeys(_endpoint(it.strip(), 26379) for it in hosts.split(","))),
        options["master_name"],
        options.get("sentinel_username"),
        options.get("sentinel_password"),
    )


def _tls(options: Mapping[str, str]) -> dict[str, Any]:
    tls: dict[str, Any] = {name: options[name] for name in _TLS_OPTIONS & options.keys()}
    # Celery's documentation spells these CERT_REQUIRED and so on, and redis-py's in lower case.
    tls["ssl_cert_reqs"] = tls.get("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if tls["ssl_cert_reqs"] not in ("required", "optional", "none"):
        raise _wrong("has an ssl_cert_reqs other than required, optional or none")
    if "ssl_check_hostname" in tls:
        tls["ssl_check_hostname"] = to_bool(tls["ssl_check_hostname"])  # type: ignore[no-untyped-call]
    return tls


def _wrong(problem: str) -> ConfigurationError:
    return ConfigurationError(
        f"The broker URL {problem}. Set ONCEWARD_BROKER_URL to redis://HOST:6379/0, "
        "rediss://HOST:6379/0, sentinel://HOST:26379,HOST:26379/0?master_name=NAME "
        "or filesystem:///FOLDER."
    )
