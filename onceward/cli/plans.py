"""`onceward plans`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, By, Key, Owner, Reason, command, emit, key_or_new, table
from onceward.core.errors import ConfigurationError, InvalidCommand, NotFound

if TYPE_CHECKING:
    from onceward.client.plans import Plans
    from onceward.core.plans.views import Grant, Plan
    from onceward.service.plans import Subject

app = typer.Typer(help="Read and decide proposed plans.")

Planner = Annotated[str, typer.Argument(metavar="PLANNER", help="The planning agent.")]
Session = Annotated[str, typer.Option("--session", help="The session that it planned in.")]
ProposalId = Annotated[str, typer.Argument(metavar="PROPOSAL", help="The proposal's id.")]
ExecutionId = Annotated[str, typer.Argument(metavar="EXECUTION", help="The execution's id.")]
Revision = Annotated[int, typer.Option("--revision", help="The revision that you read.")]
Limit = Annotated[int, typer.Option("--limit", help="List at most this many.")]
Executor = Annotated[str, typer.Option("--agent", help="The agent that carries the plan out.")]
Tools = Annotated[
    list[str] | None, typer.Option("--tool", help="A tool to grant. Repeat it, or use commas.")
]
Model = Annotated[str | None, typer.Option("--model", help="In place of the agent's model.")]
Language = Annotated[str | None, typer.Option("--language", help="The language to reply in.")]
RunLimits = Annotated[
    str | None, typer.Option("--limits", metavar="JSON", help='Such as {"steps": 20}.')
]


@command(app)
def pending(owner: AnyOwner = None, limit: Limit = 100) -> None:
    """List the proposals that await a decision, across owners."""
    from onceward.service import plans

    found = plans.pending(common.backend(), owner, limit)
    rows = [
        (it.proposal.id, it.revision, it.owner, it.planner, it.session, it.proposal.title)
        for it in found
    ]
    headings = ("PROPOSAL", "REVISION", "OWNER", "PLANNER", "SESSION", "TITLE")
    emit(found, table(headings, rows) if rows else "No proposal awaits a decision.")


@command(app)
def show(
    planner: Planner,
    session: Session,
    revision: Annotated[int | None, typer.Option(help="As it was at this revision.")] = None,
    owner: Owner = common.DEFAULT_OWNER,
) -> None:
    """Show a plan and how its steps stand."""
    _show(common.client(owner).plans.get(planner, session=session, revision=revision))


@command(app)
def history(
    planner: Planner,
    session: Session,
    after: Annotated[int, typer.Option(help="Start after this revision.")] = 0,
    limit: Limit = 100,
    owner: Owner = common.DEFAULT_OWNER,
) -> None:
    """List a plan's revisions, the oldest first."""
    found = common.client(owner).plans.history(planner, session=session, after=after, limit=limit)
    rows = [
        (it.revision, f"{it.at:%F %T}", it.action, _status(it), it.by, it.reason) for it in found
    ]
    emit(found, table(("REVISION", "AT (UTC)", "ACTION", "STATUS", "BY", "REASON"), rows))


@command(app)
def receipt(
    planner: Planner,
    session: Session,
    key: Annotated[str, typer.Option(help="The command's key.")],
    owner: Owner = common.DEFAULT_OWNER,
) -> None:
    """Show what a command returned, without applying it."""
    found = common.client(owner).plans.receipt(planner, session=session, key=key)
    if found is None:
        raise NotFound("No command with this key has committed on this plan.")
    _show(found)


@command(app)
def approve(
    proposal: ProposalId,
    revision: Revision,
    agent: Executor,
    tools: Tools = None,
    model: Model = None,
    language: Language = None,
    limits: RunLimits = None,
    key: Key = None,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
) -> None:
    """Have an agent carry a proposal out, with only the tools that you name."""
    grant = _grant(agent, tools, model, language, limits)
    send = _plans_of("proposal", proposal, owner).approve
    _show(send(proposal, revision=revision, key=key_or_new(key), grant=grant, by=by, reason=reason))


@command(app)
def revise(
    proposal: ProposalId,
    feedback: Annotated[str, typer.Argument(help="What the planner should change.")],
    revision: Revision,
    key: Key = None,
    by: By = None,
    owner: AnyOwner = None,
) -> None:
    """Send a proposal back to its planner."""
    send = _plans_of("proposal", proposal, owner).revise
    _show(send(proposal, feedback, revision=revision, key=key_or_new(key), by=by))


@command(app)
def abandon(
    proposal: ProposalId,
    revision: Revision,
    key: Key = None,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
) -> None:
    """Drop a proposal."""
    send = _plans_of("proposal", proposal, owner).abandon
    _show(send(proposal, revision=revision, key=key_or_new(key), by=by, reason=reason))


@command(app)
def interrupt(
    execution: ExecutionId,
    revision: Revision,
    key: Key = None,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
) -> None:
    """Stop an execution so that it can be resumed."""
    send = _plans_of("execution", execution, owner).interrupt
    _show(send(execution, revision=revision, key=key_or_new(key), by=by, reason=reason))


@command(app)
def cancel(
    execution: ExecutionId,
    revision: Revision,
    key: Key = None,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
) -> None:
    """Stop an execution for good."""
    send = _plans_of("execution", execution, owner).cancel
    _show(send(execution, revision=revision, key=key_or_new(key), by=by, reason=reason))


@command(app)
def resume(
    execution: ExecutionId,
    revision: Revision,
    agent: Executor,
    tools: Tools = None,
    model: Model = None,
    language: Language = None,
    limits: RunLimits = None,
    key: Key = None,
    by: By = None,
    reason: Reason = None,
    owner: AnyOwner = None,
) -> None:
    """Go on with an interrupted execution, under a grant given anew."""
    grant = _grant(agent, tools, model, language, limits)
    send = _plans_of("execution", execution, owner).resume
    _show(
        send(execution, revision=revision, key=key_or_new(key), grant=grant, by=by, reason=reason)
    )


def _plans_of(what: "Subject", id: str, owner: str | None) -> "Plans":
    from onceward.service import plans

    return common.client(plans.locate(common.backend(), owner, what, id).owner).plans


def _grant(
    agent: str, tools: list[str] | None, model: str | None, language: str | None, limits: str | None
) -> "Grant":
    from onceward.core.limits import Limits
    from onceward.core.plans.views import Grant

    names = [name for given in tools or () for name in given.replace(",", " ").split()]
    try:
        chosen = None if limits is None else Limits(**common.parse_json(limits, "--limits"))
        return Grant(agent=agent, tools=names, model=model, language=language, limits=chosen)
    except TypeError:
        raise InvalidCommand(
            "--limits: must be an object of steps, tool_calls, seconds, tokens or spilled_bytes."
        ) from None
    except ConfigurationError as error:
        raise InvalidCommand(error.message) from None


def _status(plan: "Plan") -> str:
    execution = plan.execution
    if execution is None:
        return plan.proposal.status
    return execution.status + (f", asked to {execution.stopping}" if execution.stopping else "")


def _show(plan: "Plan") -> None:
    emit(plan, _lines(plan))


def _lines(plan: "Plan") -> Iterator[str]:
    proposal, execution = plan.proposal, plan.execution
    facts: list[tuple[str, object]] = [
        ("Revision", plan.revision),
        ("Status", _status(plan)),
        ("Proposal", proposal.id),
        ("Run", plan.run_id),
    ]
    if execution is None:
        steps = table(("STEP", "TEXT"), enumerate(proposal.steps, 1))
    else:
        tools = ", ".join(execution.grant.tools) or "no tools"
        facts += [
            ("Execution", execution.id),
            ("Grant", f"{execution.grant.agent}, with {tools}"),
            ("Reason", execution.reason),
            *(("Unconfirmed", f"{it.tool} {it.arguments}") for it in execution.unconfirmed),
        ]
        rows = [(it.number, it.status, it.text, it.note) for it in execution.steps]
        steps = table(("STEP", "STATUS", "TEXT", "NOTE"), rows)
    yield from table(("Plan", proposal.title), [fact for fact in facts if fact[1] is not None])
    yield ""
    yield from steps
