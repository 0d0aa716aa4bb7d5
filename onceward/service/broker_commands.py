"""The broker-only way in: the same use cases as the client's, with refusals kept for operators."""

from onceward.core.api.commands import SpillCommand, StopCommand, TurnCommand, parse
from onceward.core.api.jobs import CompleteCommand
from onceward.core.engine.results import clean_text
from onceward.core.errors import InvalidCommand, NotMigrated, OncewardError, Unavailable
from onceward.core.limits import NAME_BYTES
from onceward.core.workflows.commands import SendEvent, StartWorkflow
from onceward.models.engine import commands
from onceward.service import artifacts, jobs, turns, workflows
from onceward.service.backend import Backend

ACTIONS = ("turn", "stop", "spill", "workflow", "event", "complete")
ADVICE = f"Send one of: {', '.join(f'onceward.{action}' for action in ACTIONS)}."


def take_in(backend: Backend, action: str, message: object) -> str:
    """Record the command and return the id of its run. A refusal is stored, then raised."""
    try:
        match action:
            case "turn":
                return turns.submit(backend, parse(TurnCommand, message)).run_id
            case "stop":
                return turns.stop(backend, parse(StopCommand, message), may_be_early=True).run_id
            case "spill":
                return artifacts.attach(backend, parse(SpillCommand, message)).run_id
            case "workflow":
                return workflows.start(backend, parse(StartWorkflow, message)).run_id
            case "event":
                return workflows.send(backend, parse(SendEvent, message), may_be_early=True).run_id
            case "complete":
                return jobs.complete(backend, parse(CompleteCommand, message)).run_id
        raise InvalidCommand(ADVICE)
    except (Unavailable, NotMigrated):
        raise
    except OncewardError as error:
        refuse(backend, action, message, error)
        raise
    except Exception as error:  # The message is about to be acknowledged, so leave a trace.
        cause = f"Recording the command raised {type(error).__name__}. See the worker's log."
        refuse(backend, action, message, OncewardError(cause, code="internal_error"))
        raise


def refuse(backend: Backend, action: str, message: object, error: OncewardError) -> None:
    # Recording who sent an erased command again would bring back what the erasure removed.
    fields = message if isinstance(message, dict) and error.code != "erased" else {}
    owner, key, run_id = (_label(fields.get(name)) for name in ("owner", "key", "run_id"))
    rejection = commands.Rejection(
        _label(action) or "", owner, key, run_id, error.code, _storable(error.message)
    )
    backend.commit("refusal", lambda tx: commands.store_refusal(tx, rejection))


def _label(value: object) -> str | None:
    return _storable(value[:NAME_BYTES]) if isinstance(value, str) else None


def _storable(text: str) -> str:
    return clean_text(text).replace("\0", "\\0")
