"""Turning whatever a tool returned or raised into something that can be stored.

Nothing here raises. The effect has already happened, so a result that failed to encode would
make a known outcome unknown.
"""

import dataclasses
from collections import UserList, deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from onceward.core.conversation.images import image_type, take_images
from onceward.core.credentials import without_credentials
from onceward.core.engine.rows import load_rows


@dataclass(frozen=True, slots=True)
class Encoded:
    data: bytes = field(repr=False)
    media_type: str
    is_text: bool
    images: tuple["Encoded", ...] = ()
    """Those that the text refers to as "[Image 1]" and so on."""
    for_model: "Encoded | None" = None
    """Where the result is or holds an image, the form in which a model is given it."""
    opaque: dict[str, Any] | None = None
    """Plain JSON that is journalled with the result, and that no model is shown."""


def encode_result(value: object) -> Encoded:
    """Encode a result whole: text as UTF-8, bytes as they are, and the rest as JSON.

    NUL is kept, and a lone surrogate becomes its backslash escape. Inside JSON, decimals, NaN and
    infinities are strings, sets are arrays, rows are objects, and bytes are URL-safe base64. Any
    other value that JSON cannot hold is replaced by its `repr`, as a string, or by `<TypeName>` if
    that raises too. A container inside itself is `<cycle>`.
    """
    if type(value) is Encoded:
        return value
    try:
        if isinstance(value, str):
            data = str.encode(value, "utf-8", "backslashreplace")
            return Encoded(data, "text/plain; charset=utf-8", True)
        if isinstance(value, bytes | bytearray | memoryview):
            data = bytes(value)
            image = Encoded(data, kind, False) if (kind := image_type(data)) else None
            return Encoded(data, "application/octet-stream", False, for_model=image)
        try:
            data = _json(value)
        except BaseException:
            data = _json_by_pieces(value, set())
    except BaseException:
        data = _json(_repr(value))
    text, found = take_images(data)
    images = tuple(Encoded(image, media_type, False) for image, media_type in found)
    shown = Encoded(text, "application/json", True, images) if images else None
    return Encoded(data, "application/json", True, for_model=shown)


def clean_text(text: str) -> str:
    """The text with each lone surrogate, which UTF-8 cannot hold, as a backslash escape."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def describe_exception(error: BaseException) -> str:
    """`TypeName: message`, or the name alone if there is no message to be had."""
    try:
        message = without_credentials(clean_text(str(error)))
    except BaseException:
        message = ""
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _json(value: object) -> bytes:
    return to_json(value, fallback=_as_data, inf_nan_mode="strings", bytes_mode="base64")


def _as_data(value: Any) -> object:
    """What a value holds, where Pydantic does not know its type."""
    try:
        if (rows := load_rows(value)) is not value:
            return rows
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, KeysView | ValuesView | ItemsView | UserList | deque):
            return list(value)
        if isinstance(value, SimpleNamespace):
            return vars(value)
        if hasattr(type(value), "tolist"):  # NumPy's arrays and numbers, whose repr is abridged
            return value.tolist()
        if hasattr(type(value), "to_image_content"):  # the MCP SDK's Image
            return value.to_image_content()
        if hasattr(type(value), "_repr_png_") and (png := value._repr_png_()):  # Pillow's
            return png
    except BaseException:
        pass
    return _repr(value)


def fields_of(value: object) -> dict[str, object] | None:
    """Those of a dataclass, or those that a Pydantic model does not exclude."""
    if isinstance(value, BaseModel):
        hidden = {name for name, it in type(value).model_fields.items() if it.exclude}
        return {name: item for name, item in value if name not in hidden}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {it.name: getattr(value, it.name, None) for it in dataclasses.fields(value)}
    return None


def _json_by_pieces(value: object, ancestors: set[int]) -> bytes:
    """The slow way, in which one bad item does not cost the rest its structure."""
    if isinstance(value, str):
        return _json(clean_text(value))
    pieces: Any = value
    if not isinstance(value, dict | list | tuple | set | frozenset):
        try:
            return _json(value)
        except BaseException:
            # A model takes its bytes for UTF-8, and so fails on an image.
            if (pieces := fields_of(value)) is None:
                return _json(_repr(value))
    if id(value) in ancestors:
        return b'"<cycle>"'
    ancestors.add(id(value))
    if isinstance(pieces, dict):
        data = b"{%b}" % b",".join(
            _json(clean_text(key) if isinstance(key, str) else _repr(key))
            + b":"
            + _json_by_pieces(item, ancestors)
            for key, item in pieces.items()
        )
    else:
        data = b"[%b]" % b",".join(_json_by_pieces(item, ancestors) for item in pieces)
    ancestors.remove(id(value))
    return data


def _repr(value: object) -> str:
    try:
        return clean_text(repr(value))
    except BaseException:
        return f"<{type(value).__name__}>"
