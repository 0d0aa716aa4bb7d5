"""`ask_user`."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any

from pydantic import Field

from onceward.core.definitions.bindings import bind
from onceward.core.definitions.signatures import SignatureArguments
from onceward.core.definitions.waiting_tools import WaitingTool
from onceward.core.engine.events import WaitEnd
from onceward.core.errors import ConfigurationError, ToolError
from onceward.core.limits import LONGEST_WAIT_SECONDS, wait_seconds
from onceward.core.questions.waits import ASK_USER, QuestionWait

_Words = Annotated[str, Field(pattern=r"\S")]


def _signature(
    question: _Words,
    choices: Annotated[list[_Words] | None, Field(max_length=100)] = None,
    expires_in: Annotated[float | None, Field(gt=0, le=LONGEST_WAIT_SECONDS)] = None,
) -> Any:
    """Ask the user a question, and wait for the answer. Ask only what you cannot find out.

    Args:
        question: One question, which makes sense by itself.
        choices: The only answers that may be given. Leave it out to allow any answer.
        expires_in: Seconds after which to stop waiting. Leave it out unless the answer is urgent.
    """
    raise ConfigurationError(
        "ask_user cannot be called as a function. List it among an agent's tools, or give it to "
        "flow.call."
    )


_signature.__name__ = _signature.__qualname__ = "ask_user"


class AskUser(WaitingTool):
    need = ASK_USER

    def __init__(self, longest: float | None = None) -> None:
        binding = bind(_signature, {})
        arguments = SignatureArguments(binding, {})
        super().__init__(
            binding,
            arguments,
            name=_signature.__name__,
            description=arguments.description,
            recovery="read_only",
            approval=False,
            timeout=120,
            argument_names=arguments.names,
        )
        self._longest = longest

    def within(self, expiry: float | timedelta) -> "AskUser":
        """The same tool, whose questions expire after this long at the latest."""
        return AskUser(wait_seconds("The expiry of ask_user", expiry))

    def begin(self, arguments: Mapping[str, Any]) -> QuestionWait:
        limits = filter(None, (self._longest, arguments["expires_in"]))
        choices = list(dict.fromkeys(arguments["choices"] or ())) or None
        return QuestionWait(
            arguments["question"], choices=choices, expires_in=min(limits, default=None)
        )

    def finish(self, end: WaitEnd) -> object:
        if end.outcome == "elapsed":
            raise ToolError("Nobody answered the question in time.", code="question_expired")
        return end.value


ask_user = AskUser()
