"""Which attachments are text, and what that text is."""

import codecs
from email.message import Message

_TEXT_SUBTYPES = ("json", "xml", "yaml", "toml", "javascript", "sql")
# Python has these codecs, but they are not charsets, and some take quadratic time.
_NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined")


def is_text(media_type: str) -> bool:
    essence = media_type.partition(";")[0].strip().lower()
    subtype = essence.replace("+", "/").replace("/x-", "/").rpartition("/")[2]
    return essence.startswith("text/") or subtype in _TEXT_SUBTYPES


def known_charset(name: str) -> str:
    if codecs.lookup(name).name in _NOT_CHARSETS:
        raise LookupError(f"{name} is not a charset")
    return name


def _charset(media_type: str) -> str:
    header = Message()
    header["Content-Type"] = media_type
    try:
        return header.get_content_charset() or "utf-8"
    except (TypeError, ValueError):
        raise ValueError("has a malformed media type. Write 'text/plain; charset=utf-8'") from None


def decode_text(data: bytes, media_type: str) -> str:
    """By the media type's `charset`, else as UTF-8. The `ValueError` gives cause and remedy."""
    charset = _charset(media_type)
    try:
        text = data.decode(known_charset(charset))
        text.encode()  # UTF-7 can spell a lone surrogate, which no provider takes.
    except LookupError:
        raise ValueError(
            f"has the unknown charset {charset!r}. Name one such as utf-8, utf-16 or windows-1252"
        ) from None
    except UnicodeError as error:
        where = f" (at byte {error.start})" if isinstance(error, UnicodeDecodeError) else ""
        raise ValueError(
            f"is not {charset} text{where}. Save it as UTF-8, or name its charset: in the "
            "media type, as in 'text/plain; charset=windows-1252', or with `submit --charset`"
        ) from None
    return text.removeprefix("\ufeff")
