"""Turning whatever a tool returned or raised into something that can be stored.

Nothing here raises. The effect has already happened, so a result that failed to encode would
make a known outcome unknown.
"""

import re
from dataclasses import dataclass, field

from pydantic_core import to_json

_USER_INFO = re.compile(r"(?<=://)[^\s/?#]*@")
_QUERY_VALUE = re.compile(r"([?&][\w.%\[\]-]{1,100}=)[^\s&'\"<>)]+")


@dataclass(frozen=True, slots=True)
class Encoded:
    data: bytes = field(repr=False)
    media_type: str
    is_text: bool


def encode_result(value: object) -> Encoded:
    """Encode a result whole: text as UTF-8, bytes as they are, and the rest as JSON.

    NUL is kept, and a lone surrogate becomes its backslash escape. Inside JSON, decimals, NaN and
    infinities are strings, sets are arrays, and bytes are URL-safe base64. Any other value that
    JSON cannot hold is replaced by its `repr`, as a string, or by `<TypeName>` if that raises
    too. A container inside itself is `<cycle>`.
    """
    try:
        if isinstance(value, str):
            data = str.encode(value, "utf-8", "backslashreplace")
            return Encoded(data, "text/plain; charset=utf-8", True)
        if isinstance(value, bytes | bytearray | memoryview):
            return Encoded(bytes(value), "application/octet-stream", False)
        try:
            data = _json(value)
        except BaseException:
            data = _json_by_pieces(value, set())
    except BaseException:
        data = _json(_repr(value))
    return Encoded(data, "application/json", True)


def clean_text(text: str) -> str:
    """The text with each lone surrogate, which UTF-8 cannot hold, as a backslash escape."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def without_credentials(text: str) -> str:
    """The text without the user, password and query values of any URL in it."""
    return _QUERY_VALUE.sub(r"\1***", _USER_INFO.sub("***@", text))


def describe_exception(error: BaseException) -> str:
    """`TypeName: message`, or the name alone if there is no message to be had."""
    try:
        message = without_credentials(clean_text(str(error)))
    except BaseException:
        message = ""
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _json(value: object) -> bytes:
    return to_json(value, fallback=_repr, inf_nan_mode="strings", bytes_mode="base64")


def _json_by_pieces(value: object, ancestors: set[int]) -> bytes:
    """The slow way, in which one bad item does not cost the rest its structure."""
    if isinstance(value, str):
        return _json(clean_text(value))
    if not isinstance(value, dict | list | tuple | set | frozenset):
        try:
            return _json(value)
        except BaseException:
            return _json(_repr(value))
    if id(value) in ancestors:
        return b'"<cycle>"'
    ancestors.add(id(value))
    if isinstance(value, dict):
        data = b"{%b}" % b",".join(
            _json(clean_text(key) if isinstance(key, str) else _repr(key))
            + b":"
            + _json_by_pieces(item, ancestors)
            for key, item in value.items()
        )
    else:
        data = b"[%b]" % b",".join(_json_by_pieces(item, ancestors) for item in value)
    ancestors.remove(id(value))
    return data


def _repr(value: object) -> str:
    try:
        return clean_text(repr(value))
    except BaseException:
        return f"<{type(value).__name__}>"
