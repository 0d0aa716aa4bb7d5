"""Users' values on one line of text. Whoever shows the line must still escape it."""

import json
from collections.abc import Sequence

from pydantic_core import to_jsonable_python

QUOTE_CHARACTERS = 100
_MOST_NAMES = 20


def quote(value: object, width: int | None = QUOTE_CHARACTERS) -> str:
    """As JSON, so that it stays on one line and its end is plain to see."""
    shortened = value[:width] if isinstance(value, str) else value
    text = json.dumps(shortened, ensure_ascii=False)
    return text if width is None or len(text) <= width else f"{text[:width]}…"


def fields(data: object, width: int | None = QUOTE_CHARACTERS) -> str:
    """The fields of a dataclass or a dict, as `name=value`."""
    plain = to_jsonable_python(data, bytes_mode="base64")
    pairs = (
        f"{name if name.isidentifier() else quote(name, width)}={quote(value, width)}"
        for name, value in plain.items()
    )
    return ", ".join(pairs)


def call(tool: str, arguments: object, width: int | None = QUOTE_CHARACTERS) -> str:
    shown = fields(arguments, width) if isinstance(arguments, dict) else quote(arguments, width)
    return f"{tool_name(tool, width)}({shown})"


def tool_name(tool: str, width: int | None) -> str:
    """A model may ask for a tool by any name, even one with a line break."""
    return tool if tool.isprintable() else quote(tool, width)


def credit(by: str | None, reason: str | None, width: int | None) -> str:
    who = f" by {quote(by, width)}" if by else ""
    return who + (f": {quote(reason, width)}" if reason else "")


def first_few(names: Sequence[str]) -> str:
    """A fleet may have thousands of agents."""
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more
