"""The tool with which a model reads a spilled result."""

from base64 import b64encode
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from onceward.core.conversation.messages import Message, ToolResult
from onceward.core.definitions.context import Context
from onceward.core.definitions.tools import Tool, tool
from onceward.core.engine.outcomes import SPILL_NOTICE
from onceward.core.errors import OncewardError, ToolError
from onceward.core.limits import KIB
from onceward.service import artifacts
from onceward.service.backend import Backend

READER_NAME = "read_artifact"
LONGEST_READ = 16 * KIB
"""Small enough that the answer, however it is escaped, never spills in its turn."""


@lru_cache(maxsize=8)
def artifact_reader(backend: Backend) -> Tool[..., Any]:
    @tool(recovery="read_only", name=READER_NAME)
    def read(ctx: Context, artifact_id: str, offset: int = 0, length: int | None = None) -> str:
        """Read part of a result that was too large to show. Binary data comes as base64.

        Args:
            artifact_id: The id that the result's receipt gives.
            offset: The first byte to read.
            length: How many bytes to read, at most 16384. By default, as many as possible.
        """
        if length is not None and length > LONGEST_READ:
            raise ToolError(f"Read at most {LONGEST_READ} bytes at a time.")
        try:
            receipt = artifacts.describe(backend, ctx.owner, artifact_id)
            if length is None:
                length = max(min(LONGEST_READ, receipt.size - offset), 1)
            data = artifacts.read(backend, ctx.owner, artifact_id, offset, length)
        except OncewardError as error:
            raise ToolError(error.message, code=error.code) from None
        is_text = receipt.media_type.startswith(("text/", "application/json"))
        body = data.decode(errors="replace") if is_text else b64encode(data).decode()
        return f"[Bytes {offset} to {offset + length - 1} of {receipt.size}]\n{body}"

    return read


def mentions_artifact(messages: Sequence[Message]) -> bool:
    return any(
        isinstance(part, ToolResult) and part.content.startswith(SPILL_NOTICE)
        for message in messages
        for part in message.parts
    )
