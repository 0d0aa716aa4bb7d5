"""Artifacts as downloads. Anyone may have chosen their bytes, so no browser may render them."""

import re
from collections.abc import AsyncIterator
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse

from onceward.client.async_client import AsyncClient
from onceward.core.engine.artifacts import CHUNK_BYTES, Artifact, file_name
from onceward.core.errors import ArtifactReadFailed
from onceward.web.common import Access
from onceward.web.problems import problem

_PIECE_BYTES = 4 * CHUNK_BYTES
_ONE_RANGE = re.compile(r"bytes=\s*([0-9]{0,30})-([0-9]{0,30})", re.IGNORECASE)
_MEDIA_TYPE = "application/octet-stream"


def add_routes(routes: APIRouter, access: Access, folder: str = "/artifacts") -> None:
    @routes.get(
        folder + "/{artifact_id}",
        response_class=StreamingResponse,
        responses={status: {"content": {_MEDIA_TYPE: {}}} for status in (200, 206)},
    )
    async def download_artifact(
        artifact_id: str,
        asked: Annotated[str, Header(alias="Range")] = "",
        if_range: Annotated[str | None, Header(alias="If-Range")] = None,
        client: AsyncClient = access.client,
    ) -> Response:
        artifact = await client.artifact(artifact_id)
        size, headers = artifact.size, _headers(artifact)
        part = _part(asked, size) if if_range in (None, headers["ETag"]) else None
        if part is not None and not part:
            detail = f"The range is outside the artifact, which has {size} bytes."
            return problem(
                416, ArtifactReadFailed.code, detail, {"Content-Range": f"bytes */{size}"}
            )
        if part:
            headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
        wanted = part or range(size)
        headers["Content-Length"] = str(len(wanted))

        async def piece(start: int) -> bytes:
            length = min(_PIECE_BYTES, wanted.stop - start)
            return await client.read_artifact(artifact.id, start, length) if length else b""

        async def pieces(opening: bytes) -> AsyncIterator[bytes]:
            yield opening
            for start in wanted[_PIECE_BYTES::_PIECE_BYTES]:
                yield await piece(start)

        # Reading the first piece now lets an absent store show as an error, not a broken download.
        body = pieces(await piece(wanted.start))
        return StreamingResponse(body, 206 if part else 200, headers, _MEDIA_TYPE)


def _part(header: str, size: int) -> range | None:
    """The bytes asked for. HTTP lets a server ignore several ranges, or one that is malformed."""
    found = _ONE_RANGE.fullmatch(header.strip())
    first, last = found.groups() if found else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def _headers(artifact: Artifact) -> dict[str, str]:
    name = file_name(artifact)
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    return {
        "Accept-Ranges": "bytes",
        "ETag": f'"{artifact.sha256}"',
        "Content-Disposition": (
            f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
        ),
        "Content-Security-Policy": "sandbox",
    }
