"""Telling an image that every provider can read by its bytes, whatever it was declared to be."""

import re
from base64 import b64decode
from binascii import Error as NotBase64

from onceward.core.limits import KIB, MIB

MOST_IMAGES = 20
"""In one result. Any more stay in its text."""

# How each format begins, in either base64 alphabet.
_BEGINNINGS = (b"iVBORw0KGg", b"/9j/", b"_9j_", b"R0lGOD", b"UklGR")
_IN_JSON = re.compile(rb'"(?<!\\")((?:%b)[\w+/-]++=*+)"' % b"|".join(_BEGINNINGS))
LARGEST_IMAGE = 3 * MIB + 768 * KIB
"""Of a tool's. In base64 that is the 5 MiB that Anthropic and Bedrock take."""


def image_type(data: bytes) -> str | None:
    """None for an image that is cut short too, since a provider would refuse the whole request."""
    if data.startswith(b"\x89PNG\r\n\x1a\n") and data.rfind(b"IEND") > 0:
        return "image/png"
    if data.startswith(b"\xff\xd8\xff") and data.rfind(b"\xff\xd9") > 0:
        return "image/jpeg"
    if data.startswith((b"GIF87a", b"GIF89a")) and data.endswith(b"\0;"):
        return "image/gif"
    is_webp = data.startswith(b"RIFF") and data[8:12] == b"WEBP"
    return "image/webp" if is_webp and int.from_bytes(data[4:8], "little") < len(data) else None


def take_images(json: bytes) -> tuple[bytes, list[tuple[bytes, str]]]:
    """The JSON with "[Image N]" for each image in it, and the images with their media types.

    Bytes, attachments and MCP's content blocks all come to base64 in JSON, however they nest.
    """
    if not any(map(json.__contains__, _BEGINNINGS)):  # Many times quicker than the pattern.
        return json, []
    images: list[tuple[bytes, str]] = []

    def take(found: re.Match[bytes]) -> bytes:
        try:
            data = b64decode(found[1], altchars=b"-_")
        except NotBase64:
            return found[0]
        if len(images) == MOST_IMAGES or not (media_type := image_type(data)):
            return found[0]
        images.append((data, media_type))
        return b'"[Image %d]"' % len(images)

    return _IN_JSON.sub(take, json), images
