"""Onceward runs AI agent turns on a worker fleet, and never blindly repeats a side effect."""

from importlib import import_module
from typing import TYPE_CHECKING

import onceward.core.kinds  # noqa: F401
from onceward.adapters.frameworks.adopting import adopt
from onceward.core.adopted.policies import Policy
from onceward.core.api.commands import Attachment, Receipt
from onceward.core.api.removal import Removed
from onceward.core.api.streaming import StreamItem
from onceward.core.api.views import Run, Usage
from onceward.core.conversation.history import History
from onceward.core.conversation.messages import Message, Text, ToolCall, ToolResult
from onceward.core.definitions.agents import Agent, Fleet
from onceward.core.definitions.context import Context
from onceward.core.definitions.current import current_context
from onceward.core.definitions.gates import Budget, Concurrency, Rate
from onceward.core.definitions.pending import Pending
from onceward.core.definitions.tools import Done, NotDone, tool
from onceward.core.definitions.workflows import workflow
from onceward.core.delegates.launches import Delegate, DelegateError
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.events import Event, Notification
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
from onceward.core.limits import Limits
from onceward.core.plans.views import Grant, Plan
from onceward.core.schedules.views import Schedule
from onceward.core.scripts.errors import ScriptError
from onceward.core.scripts.programs import Script
from onceward.core.scripts.views import ScriptStatus
from onceward.core.tickets.commands import (
    Accept,
    Answer,
    Cancel,
    Create,
    Ready,
    Reject,
    Reopen,
    Revise,
    Start,
)
from onceward.core.tickets.views import Contract, Ticket
from onceward.core.workflows.flow import Flow
from onceward.models.alembic_filter import alembic_include_name

if TYPE_CHECKING:
    from onceward.adapters.mcp.server import MCPServer
    from onceward.client.async_client import AsyncClient
    from onceward.client.client import Client
    from onceward.core.questions.tool import ask_user
else:
    # These load the database and broker libraries, which `onceward --help` does not need.
    _LAZY = {
        "AsyncClient": "client.async_client",
        "Client": "client.client",
        "MCPServer": "adapters.mcp.server",
        "ask_user": "core.questions.tool",
    }

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'onceward' has no attribute {name!r}")
        return getattr(import_module(f"onceward.{_LAZY[name]}"), name)


__all__ = [
    "Accept",
    "Agent",
    "Answer",
    "Artifact",
    "ArtifactReadFailed",
    "AsyncClient",
    "Attachment",
    "Budget",
    "Cancel",
    "Client",
    "Concurrency",
    "ConfigurationError",
    "Conflict",
    "Context",
    "Contract",
    "Create",
    "Delegate",
    "DelegateError",
    "Done",
    "Event",
    "Fleet",
    "Flow",
    "Grant",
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
    "Notification",
    "OncewardError",
    "OutcomeUnknown",
    "Pending",
    "Plan",
    "Policy",
    "Rate",
    "Ready",
    "Receipt",
    "Reject",
    "Removed",
    "Reopen",
    "Revise",
    "Run",
    "RunEnded",
    "Schedule",
    "Script",
    "ScriptError",
    "ScriptStatus",
    "SessionBusy",
    "Start",
    "StreamItem",
    "Text",
    "Ticket",
    "ToolCall",
    "ToolError",
    "ToolResult",
    "Unavailable",
    "Usage",
    "WaitTimeout",
    "adopt",
    "alembic_include_name",
    "ask_user",
    "current_context",
    "tool",
    "workflow",
]
