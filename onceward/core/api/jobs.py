"""Completing a job that a tool has begun."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import model_validator

from onceward.core.api.commands import Command, Content, Id, Json, Name, Receipt

Outcome = Literal["recorded", "repeated", "late"]


class CompleteCommand(Command):
    action = "complete"
    effect_key: Id
    result: Json = None
    error: Content | None = None
    by: Name | None = None

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if self.error is not None and self.result is not None:
            raise ValueError("give a result or an error, not both")
        if self.error is not None and not self.error.strip():
            raise ValueError("error is empty. Say why the job failed, or leave it out")
        return self


@dataclass(frozen=True, slots=True, kw_only=True)
class CompleteReceipt(Receipt):
    outcome: Outcome
    """It became the call's result; the call had this result already; or it is kept as a note."""
