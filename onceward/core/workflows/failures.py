"""A recorded failure, as the exception that a workflow's code catches."""

from contextlib import suppress
from functools import cache

from onceward.core.engine.events import ToolResulted
from onceward.core.engine.tracebacks import class_name
from onceward.core.errors import OncewardError, ToolError


def exception_for(result: ToolResulted, message: str, code: str) -> ToolError:
    """It is also of the class that was raised, so `except CardDeclined` works at every replay.

    Only the class, the message and the code are kept: not its other attributes.
    """
    found = _loaded_class((result.opaque or {}).get("raised"))
    for raised in found.__mro__[: found.__mro__.index(Exception)] if found else ():
        with suppress(Exception):  # A class may be final, and then its nearest base must do.
            kind = _as_tool_error(raised)
            error = kind.__new__(kind)
            error.args, error.message, error.code = (message,), message, code
            return error
    return ToolError(message, code=code)


def _loaded_class(name: str | None) -> type | None:
    """Nothing is imported. Code that catches a class has loaded it."""
    found: list[type[Exception]] = [Exception] if name else []
    for kind in found:
        found += type.__subclasses__(kind)
    return next((it for it in reversed(found) if class_name(it) == name), None)


@cache
def _as_tool_error(raised: type) -> type[ToolError]:
    if raised is ToolError:
        return ToolError
    bases = (raised,) if issubclass(raised, ToolError) else (ToolError, raised)
    members = {
        "__module__": __name__,
        "__str__": lambda self: self.message,
        "__repr__": OncewardError.__repr__,
        "message": "",
        "code": "",
    }
    return type(raised.__name__, bases, members)
