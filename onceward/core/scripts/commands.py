"""The commands on scripts, and their receipts."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from onceward.core.api.commands import Command, Content, Json, Metadata, Name, Receipt
from onceward.core.scripts.programs import Program


class StartScript(Command):
    action = "script.start"
    program: Program
    metadata: Metadata = Field(default={})


class _Decision(Command):
    by: Name | None = None
    reason: Annotated[Content, Field(max_length=4096)] | None = None


class ResumeScript(_Decision):
    action = "script.resume"
    script_id: str
    program: Program | None = None
    state: Json = None


class CancelScript(_Decision):
    action = "script.cancel"
    script_id: str


class CancelScripts(_Decision):
    action = "script.cancel_all"
    target: Name | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ScriptReceipt(Receipt):
    """A run of the script was queued, at this revision and after this action."""

    script_id: str
    hash: str
    revision: int
    action: int


@dataclass(frozen=True, slots=True, kw_only=True)
class CancelReceipt(Receipt):
    script_id: str
    stop_requested_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class CancelAllReceipt:
    key: str
    script_ids: tuple[str, ...]
    status: Literal["accepted"] = "accepted"
