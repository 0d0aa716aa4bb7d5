"""What the runs that a plan starts are given."""

import json
from dataclasses import dataclass

from onceward.core.conversation.messages import Message, Text
from onceward.core.plans.views import (
    Grant,
    PlanExecution,
    Proposal,
    UnconfirmedCall,
    digest_of,
    document,
)

PROPOSE_TOOL = "propose_plan"
REPORT_TOOL = "report_step"


@dataclass(frozen=True, slots=True, kw_only=True)
class Mandate:
    """Frozen in the spec of a run that carries a plan out."""

    planner: str
    grant: Grant
    unconfirmed: tuple[UnconfirmedCall, ...]


def briefing(proposal: Proposal, execution: PlanExecution, *, resumed: bool) -> Message:
    lines = [
        f"\n\nCarry out only these steps. Call {REPORT_TOOL} as you start and finish each. "
        "The plan is complete only when every step is reported as done or skipped."
    ]
    if resumed:
        lines.append(
            "An earlier run was interrupted. Do not repeat what it did: a step that is not done "
            "may be partly done, so check first. The steps stand as follows."
        )
        lines += [
            f"Step {step.number}: {step.status}" + (f" ({step.note})" if step.note else "")
            for step in execution.steps
        ]
    lines += [
        f"It is unknown whether this call took effect. Do not repeat it: {call.tool} "
        + json.dumps(call.arguments, ensure_ascii=False)
        for call in execution.unconfirmed
    ]
    parts = (
        "This plan has been approved.\n\n",
        document(proposal.title, proposal.steps),
        "\n".join(lines),
    )
    return Message("user", tuple(map(Text, parts)))


def briefed_digest(message: Message) -> str:
    """The digest of the plan that a model given this briefing would read."""
    return digest_of("".join(part.text for part in message.parts[1:2] if isinstance(part, Text)))


def revision_request(proposal: Proposal, feedback: str) -> Message:
    """It repeats the plan, since the proposing turn may have left the model's history."""
    text = (
        f"This plan was sent back for revision.\n\n{document(proposal.title, proposal.steps)}\n\n"
        f"Call {PROPOSE_TOOL} with a new one that answers this feedback:\n\n{feedback}"
    )
    return Message("user", (Text(text),))
