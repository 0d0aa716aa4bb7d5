"""Errors. Each has a stable code and a message that names the cause and the remedy."""

from dataclasses import dataclass


class OncewardError(Exception):
    """The base of every error that Onceward raises."""

    code = "error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        if code is not None:
            self.code = code


class ConfigurationError(OncewardError):
    """A setting, an agent or a tool is defined in a way that cannot work."""

    code = "invalid_configuration"


class InvalidCommand(OncewardError):
    """The command is malformed. Nothing was stored."""

    code = "invalid_command"


class InputTooLarge(InvalidCommand):
    """The command is past a size limit. Nothing was stored."""

    code = "input_too_large"


class NotFound(OncewardError):
    """This owner has no such thing."""

    code = "not_found"


class Conflict(OncewardError):
    """The command does not fit the current state. Nothing was stored."""

    code = "conflict"


class IdempotencyConflict(Conflict):
    """The key already names a command with other content."""

    code = "idempotency_conflict"


class RunEnded(Conflict):
    """The run is over."""

    code = "run_ended"


class SessionBusy(Conflict):
    """The session has an unfinished run, and the command asked not to queue."""

    code = "session_busy"


class Unavailable(OncewardError):
    """A server that Onceward needs did not answer. Try again."""

    code = "database_unavailable"


class OutcomeUnknown(Unavailable):
    """The reply to a commit was lost. Send the command again with the same key."""

    code = "outcome_unknown"


class NotMigrated(OncewardError):
    """The database does not have this version's tables."""

    code = "not_migrated"


class ArtifactReadFailed(OncewardError):
    """The range is invalid, or the bytes are missing or altered."""

    code = "artifact_read_failed"


class WaitTimeout(OncewardError, TimeoutError):
    """The wait ran out. The run goes on."""

    code = "wait_timeout"


class ToolError(OncewardError):
    """Raised by a tool to say that it failed and did nothing. The model reads the message."""

    code = "tool_error"


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a run failed: the two fields of an error, as stored."""

    code: str
    message: str
