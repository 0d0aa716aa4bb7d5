"""Commands on plans. The receipt of each is the revision that it made."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from onceward.core.api.commands import AgentName, Command, Id, Metadata, Name, Strict
from onceward.core.api.sizes import check_count, check_field_count
from onceward.core.plans.views import GRANTED_TOOLS, Grant, PlanAddress

STEPS = 100
LAST_REVISION = 2**31 - 1


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    return text


def _check_counts(grant: object) -> object:
    """For one that comes as a mapping. A `Grant` checked itself when it was made."""
    if isinstance(grant, Mapping):
        check_field_count(grant)
        check_field_count(grant.get("limits"))
        check_count(grant.get("tools"), GRANTED_TOOLS)
    return grant


Title = Annotated[str, Field(max_length=200), AfterValidator(_not_blank)]
StepText = Annotated[str, Field(max_length=2000), AfterValidator(_not_blank)]
Note = Annotated[str, Field(max_length=2000)]
Reason = Annotated[str, Field(max_length=4096)]
Feedback = Annotated[str, Field(max_length=16384), AfterValidator(_not_blank)]
_Grant = Annotated[Grant, BeforeValidator(_check_counts)]
Revision = Annotated[int, Field(strict=True, ge=0, le=LAST_REVISION)]


class Outline(Strict):
    title: Title = Field(description="What the plan achieves, in one line.")
    steps: list[StepText] = Field(
        min_length=1, max_length=STEPS, description="What is to be done, in order."
    )


class PlanName(Strict):
    owner: Name
    planner: AgentName
    session: Name

    @property
    def address(self) -> PlanAddress:
        return PlanAddress(self.owner, self.planner, self.session)


class PlanKey(Command, PlanName):
    """All that is needed to find a receipt."""

    @property
    def scope(self) -> tuple[str, ...]:
        return ("plan", self.planner, self.session)


class PlanCommand(PlanKey):
    revision: Revision
    by: Name | None = None
    reason: Reason | None = None


class ProposeCommand(PlanCommand, Outline):
    action = "plan.propose"
    metadata: Metadata = Field(default={})


class ApproveCommand(PlanCommand):
    action = "plan.approve"
    proposal_id: Id
    grant: _Grant


class ReviseCommand(PlanCommand):
    action = "plan.revise"
    proposal_id: Id
    feedback: Feedback


class AbandonCommand(PlanCommand):
    action = "plan.abandon"
    proposal_id: Id


class InterruptCommand(PlanCommand):
    action = "plan.interrupt"
    execution_id: Id


class CancelCommand(PlanCommand):
    action = "plan.cancel"
    execution_id: Id


class ResumeCommand(PlanCommand):
    action = "plan.resume"
    execution_id: Id
    grant: _Grant
