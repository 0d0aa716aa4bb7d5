"""Onceward runs AI agent turns on a worker fleet, and never blindly repeats a side effect."""

from onceward.adapters.mcp import MCPServer
from onceward.client.client import Client
from onceward.core.agents import Agent, Fleet
from onceward.core.artifacts import Artifact
from onceward.core.commands import Attachment, Receipt
from onceward.core.context import Context
from onceward.core.errors import (
    ArtifactReadFailed,
    ConfigurationError,
    Conflict,
    IdempotencyConflict,
    InputTooLarge,
    InvalidCommand,
    NotFound,
    NotMigrated,
    OncewardError,
    OutcomeUnknown,
    RunEnded,
    SessionBusy,
    ToolError,
    Unavailable,
    WaitTimeout,
)
from onceward.core.events import Event
from onceward.core.history import History
from onceward.core.limits import Limits
from onceward.core.messages import Message
from onceward.core.tools import Done, NotDone, tool
from onceward.core.views import Run

__all__ = [
    "Agent",
    "Artifact",
    "ArtifactReadFailed",
    "Attachment",
    "Client",
    "ConfigurationError",
    "Conflict",
    "Context",
    "Done",
    "Event",
    "Fleet",
    "History",
    "IdempotencyConflict",
    "InputTooLarge",
    "InvalidCommand",
    "Limits",
    "MCPServer",
    "Message",
    "NotDone",
    "NotFound",
    "NotMigrated",
    "OncewardError",
    "OutcomeUnknown",
    "Receipt",
    "Run",
    "RunEnded",
    "SessionBusy",
    "ToolError",
    "Unavailable",
    "WaitTimeout",
    "tool",
]
