"""The built-in tools with which a planner proposes, and an executing agent reports."""

from typing import Literal
from uuid import uuid4

from pydantic import Field

from onceward.core.api.commands import Strict
from onceward.core.engine.runs import RunSpec
from onceward.core.plans.changes import Propose, Report
from onceward.core.plans.commands import Note, Outline
from onceward.core.plans.messages import PROPOSE_TOOL, REPORT_TOOL
from onceward.core.plans.views import PlanAddress
from onceward.models import plans
from onceward.models.db.tx import Tx
from onceward.tasks.engine.builtins import Builtin, Invocation, Result


class ProposePlan(Builtin[Outline]):
    name = PROPOSE_TOOL
    description = (
        "Propose a plan for a person to approve. This ends your turn, and replaces any earlier "
        "proposal. Nothing in the plan is done until it is approved."
    )
    arguments = Outline

    def call(self, tx: Tx, invocation: Invocation, arguments: Outline) -> Result:
        run = invocation.run
        change = Propose(
            run_id=run.id,
            proposal_id=str(uuid4()),
            title=arguments.title,
            steps=tuple(arguments.steps),
        )
        spec = RunSpec(
            metadata=run.spec.metadata, limits=run.spec.limits, priority=run.spec.priority
        )
        plan = plans.propose(tx, PlanAddress(run.owner, run.agent, run.session), change, spec)
        answer = {"proposal_id": plan.proposal.id, "revision": plan.revision, "status": "pending"}
        return Result(answer, ends_turn=True)


class StepReport(Strict):
    step: int = Field(description="The step's number in the plan, from 1.")
    status: Literal["in_progress", "done", "skipped", "failed"]
    note: Note | None = Field(None, description="What came of it, or why it was not done.")


class ReportStep(Builtin[StepReport]):
    name = REPORT_TOOL
    description = "Record how one step of the approved plan stands."
    arguments = StepReport

    def __init__(self, address: PlanAddress) -> None:
        self._address = address

    def call(self, tx: Tx, invocation: Invocation, arguments: StepReport) -> Result:
        change = Report(
            run_id=invocation.run.id,
            step=arguments.step,
            status=arguments.status,
            note=arguments.note,
        )
        execution = plans.apply(tx, self._address, change).execution
        assert execution is not None
        return Result({"steps_left": [s.number for s in execution.steps if not s.finished]})
