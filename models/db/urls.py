"""Reading a database URL, and showing it. No error quotes one, since it may hold a password."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

import sqlalchemy as sa

from onceward.core.errors import ConfigurationError

# The password ends at the last @ before the path. Ahead of its first @ it may hold anything.
_POSTGRESQL = re.compile(
    r"postgres(?:ql)?(?:\+\w+)?://"
    r"(?:(?P<user>[^:/]*)(?::(?P<password>[^@]*(?:@[^@/?]*)*))?@)?"
    r"(?P<hosts>[^/?]*)(?P<rest>.*)",
    re.DOTALL,
)
_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:\[\]]*))(?::(?P<port>[0-9]{1,5}))?")
_OPTION_THAT_MAY_HOLD_AT = re.compile(
    r"(?<=[?&])(?:user|password|passfile|host|options|application_name|ssl\w+)=[^&]*"
)


def parse_url(text: str) -> sa.URL:
    try:
        if parts := _POSTGRESQL.fullmatch(text.strip()):
            return _postgresql_url(parts)
        url = sa.make_url(text.strip())
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if url and url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        path = Path(str(url.database)).expanduser().absolute()
        return url.set(drivername="sqlite", database=str(path))
    raise ConfigurationError(
        "ONCEWARD_DATABASE_URL must be postgresql://user:password@host/database or "
        "sqlite:///path/to/file.db."
    )


def show_url(url: sa.URL) -> str:
    """Without its password and its options."""
    shown = url.set(drivername=url.get_backend_name(), query={})
    hosts, ports = url.query.get("host"), url.query.get("port")
    if url.host or not (isinstance(hosts, str) and isinstance(ports, str)):
        return shown.render_as_string()
    addresses = ",".join(
        (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
        for host, port in zip(hosts.split(","), ports.split(","), strict=False)
    )
    return f"{shown._replace(database=None).render_as_string()}{addresses}/{url.database or ''}"


def _postgresql_url(parts: re.Match[str]) -> sa.URL:
    user, password, rest = parts["user"], parts["password"], parts["rest"]
    if password is not None and "@" in _OPTION_THAT_MAY_HOLD_AT.sub("", rest):
        # What looks like the host may be the middle of the password, and errors name the host.
        raise ConfigurationError(
            "ONCEWARD_DATABASE_URL does not show where its password ends. Percent-encode the "
            "password and the database's name: write @ as %40, / as %2F and ? as %3F."
        )
    hosts, ports = zip(*map(_address, parts["hosts"].split(",")), strict=True)
    # A placeholder for the host, so that an @ in the rest is not taken for the end of a password.
    url = sa.make_url(f"postgresql+psycopg://host{rest.replace('@', quote('@'))}")._replace(
        username=user and unquote(user), password=password and unquote(password), host=None
    )
    if len(hosts) == 1:
        return url._replace(host=hosts[0] or None, port=int(ports[0]) if ports[0] else None)
    return url.update_query_dict({"host": ",".join(hosts), "port": ",".join(ports)})


def _address(text: str) -> tuple[str, str]:
    if not (found := _HOST.fullmatch(text)):
        raise ValueError
    return unquote(found["ipv6"] or found["name"]), found["port"] or ""
