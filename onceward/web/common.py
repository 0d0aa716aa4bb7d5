"""What the routes of every feature share.

A route takes `client: AsyncClient = access.client`, and a command also `key: Key` and a `Body`.
It returns a typed value and lets an `OncewardError` pass, which becomes problem+json.
"""

from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, ClassVar, Literal, Self

from fastapi import Header
from pydantic import BaseModel, ConfigDict, model_validator

from onceward.core.api.sizes import JSON_VALUES, check_field_count
from onceward.core.api.views import Held, Run, Usage, Wait
from onceward.core.engine.artifacts import Artifact
from onceward.core.engine.runs import Status
from onceward.core.errors import Failure
from onceward.core.plans.views import Grant
from onceward.service.access import no_such

Key = Annotated[
    str, Header(alias="Idempotency-Key", description="Send the same key when you retry.")
]


Extra = Literal["answer", "edit", "retry", "fork"]
"""What a router offers only if the application says so."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """What the application allows. Use each of the dependencies as a parameter's default."""

    client: Any
    """Depends: the `AsyncClient` of the request's owner."""
    decider: Any
    """Depends: the name to journal as `by`. It refuses whoever may not approve or answer."""
    metadata: Any
    """Depends: the metadata for a run that this request starts."""
    agents: Container[str]
    """The agents that a browser may address."""
    grants: Mapping[str, Grant]
    """By planner: the most that a browser's approval of its plan may grant."""
    allowed: Collection[Extra] = ()
    answerer: Any = None
    """Depends: like `decider`, for answering questions, if that is for others."""

    def check_agent(self, agent: str) -> None:
        if agent not in self.agents:
            raise no_such("agent", agent)


class Body(BaseModel):
    """A request's JSON. A field that the route does not know is refused, not ignored."""

    model_config = ConfigDict(extra="forbid")
    most_values: ClassVar[int] = JSON_VALUES

    _check_field_count = model_validator(mode="before")(check_field_count)


class Reasoned(Body):
    reason: str | None = None


class RunView(BaseModel):
    """A run, without the owner and the metadata, which are the application's own."""

    id: str
    session: str
    agent: str
    kind: str
    status: Status
    parent_id: str | None
    text: str | None
    output: Any
    error: Failure | None
    held: list[Held]
    waits: list[Wait]
    blocked_by: list[str]
    artifacts: list[Artifact]
    usage: Usage
    created_at: datetime
    stop_requested_at: datetime | None
    ended_at: datetime | None
    finish_reason: str | None
    model: str | None
    priority: str

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls.model_validate(run, from_attributes=True)
