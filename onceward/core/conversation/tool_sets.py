"""The tool definitions that a request offers. Each distinct list is stored once, by digest."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from pydantic_core import to_json

from onceward.core import codec
from onceward.core.conversation.inference import ToolSchema


@dataclass(frozen=True, slots=True)
class ToolSet:
    digest: str
    text: str


def encode(schemas: Sequence[ToolSchema]) -> ToolSet:
    data = to_json(schemas)
    return ToolSet(sha256(data).hexdigest()[:32], data.decode())


def decode(text: str) -> list[ToolSchema]:
    return codec.decode(list[ToolSchema], text)
