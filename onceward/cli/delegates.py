"""`onceward delegates`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, RunId, command, emit, table

if TYPE_CHECKING:
    from onceward.core.delegates.launches import Delegate

app = typer.Typer(help="Read what child agents handed back.")

ChildId = Annotated[str, typer.Argument(metavar="CHILD", help="The id of the child's run.")]
Delivery = Annotated[
    Literal["auto", "inline", "artifact"], typer.Option(help="By default, inline if it fits.")
]


@command(app, "list")
def list_(run_id: RunId, owner: AnyOwner = None) -> None:
    """List a run's children."""
    from onceward.service import delegates

    found = delegates.children(common.backend(), owner, run_id)
    rows = [(it.id, it.launch.directive.agent, it.status, _verdict(it)) for it in found]
    emit(found, table(("CHILD", "AGENT", "STATUS", "VERDICT"), rows) if rows else "No children.")


@command(app)
def show(child_id: ChildId, owner: AnyOwner = None) -> None:
    """Show a child's terms, its package and its parent's verdict."""
    from onceward.service import delegates

    child = delegates.get(common.backend(), owner, child_id)
    emit(child, _describe(child))


@command(app)
def result(child_id: ChildId, delivery: Delivery = "auto", owner: AnyOwner = None) -> None:
    """Print a child's verified answer, or the artifact that holds it."""
    from onceward.service import delegates

    found = delegates.result(common.backend(), owner, child_id, delivery)
    if found.artifact:
        emit(found, f"Artifact {found.artifact.id}: {found.size} bytes, SHA-256 {found.sha256}")
    else:
        emit(found, found.text or "")


def _verdict(child: "Delegate") -> str | None:
    verdict = child.verdict
    if verdict is None:
        return None
    return f"{verdict.outcome} ({verdict.error.code})" if verdict.error else verdict.outcome


def _describe(child: "Delegate") -> Iterator[str]:
    launch, directive = child.launch, child.launch.directive
    yield f"child     {child.id} ({directive.agent}), {child.status}"
    if launch.parent_id:
        yield f"parent    {launch.parent_id}"
    if route := directive.route:
        yield f"route     {route.name}{', from the parent' if route.inherited else ''}"
    granted = directive.tools
    yield f"tools     {'its own' if granted is None else ', '.join(granted) or 'none'}"
    if directive.deadline:
        yield f"deadline  {directive.deadline.isoformat(timespec='seconds')}"
    yield f"seed      {launch.seed_size} bytes, SHA-256 {launch.seed_sha256}"
    if package := child.package:
        counts = f"steps: {package.counts.steps}, tool calls: {package.counts.tool_calls}"
        yield f"package   {package.stop_reason}; {counts}"
    if child.verdict:
        yield f"verdict   {_verdict(child)}"
        if child.verdict.error:
            yield f"error     {' '.join(child.verdict.error.message.split())}"
