"""The wait for a person's answer."""

from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from onceward.core.engine import needs
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import InvalidCommand
from onceward.core.quoting import quote

ASK_USER = needs.declare("ask-user")


@dataclass(frozen=True)
class QuestionWait(WaitFor):
    """From `ask_user`, or with a `ticket_id` from an assignee, whose supervisor may answer."""

    kind = "question"
    answers = ("answered",)

    question: str
    ticket_id: str | None = None
    choices: list[str] | None = None

    def describe(self) -> str:
        ticket = f", on ticket {self.ticket_id}" if self.ticket_id else ""
        choices = f", one of {quote(self.choices, None)}" if self.choices else ""
        return quote(self.question, None) + ticket + choices

    def accept(self, value: Any) -> Any:
        """A choice may be typed in any case, and with stray spaces."""
        if not self.choices or value in self.choices:
            return value
        typed = _plain(value if isinstance(value, str) else quote(value, None))
        matches = {choice for choice in self.choices if _plain(choice) == typed}
        if len(matches) != 1:
            raise InvalidCommand(f"value: must be one of {quote(self.choices, 1000)}.")
        return matches.pop()


def _plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())
