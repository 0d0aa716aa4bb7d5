"""The pages that only read."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain
from typing import Annotated, cast, get_args
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse

from onceward.core.api.commands import canonical_uuid
from onceward.core.api.timeline import timeline
from onceward.core.api.views import Run
from onceward.core.engine.artifacts import file_name
from onceward.core.engine.runs import Status
from onceward.core.workflows.runs import WORKFLOW
from onceward.core.workflows.steps import SHOWN, StepView, steps_of
from onceward.models.engine import journal, notes
from onceward.models.engine.workers import list_workers, offers
from onceward.models.reads.inbox import Need
from onceward.models.reads.runs import RunFilter
from onceward.models.scripts import effect_keys
from onceward.service import artifacts, inbox, reads, schedules, tenants
from onceward.service.access import known_id, owned_run
from onceward.service.backend import Backend
from onceward.service.inbox import DEEPEST, NEEDS
from onceward.web.console import condition, timelines
from onceward.web.console.forms import read_filters
from onceward.web.console.rendering import render

CASES_PER_PAGE = 10
RUNS_PER_PAGE = 50
EVENTS_PER_PAGE = 500
STEPS_PER_PAGE = 100
_QUOTE_CHARACTERS = 300
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def add_routes(routes: APIRouter, backend: Backend) -> None:
    fleet = condition.Recent(lambda: condition.of_fleet(backend))

    @routes.get("/")
    def first_page(
        request: Request,
        need: Need | None = None,
        skip: Annotated[int, Query(ge=0, lt=DEEPEST)] = 0,
        recorded: str = "",
        run: str = "",
        effect_key: str = "",
    ) -> Response:
        shown = [need] if need else NEEDS
        return render(
            request,
            "inbox",
            counts=inbox.counts(backend),
            sections={it: inbox.oldest(backend, it, skip, CASES_PER_PAGE) for it in shown},
            offers=backend.read(offers),
            fleet=fleet(),
            only=need,
            skip=skip,
            page_size=CASES_PER_PAGE,
            deepest=DEEPEST,
            recorded=recorded,
            decided=_uuid(run),
            effect_key=_uuid(effect_key),
        )

    @routes.get("/runs")
    def runs(request: Request) -> Response:
        given = read_filters(request)
        wanted = RunFilter(
            owner=given.get("owner"),
            session=given.get("session"),
            agent=given.get("agent"),
            status=cast("Status | None", given.get("status")),
            parent_id=known_id("run", given["parent"]) if "parent" in given else None,
            before=given.get("before"),
        )
        found = reads.search_runs(backend, wanted, given.get("id"), RUNS_PER_PAGE + 1)
        if "id" in given and "before" not in given and len(found) == 1:
            return RedirectResponse(f"/runs/{found[0].id}", 303)
        page, more = found[:RUNS_PER_PAGE], len(found) > RUNS_PER_PAGE
        return render(request, "runs", runs=page, more=more, given=given, statuses=get_args(Status))

    @routes.get("/runs/{run_id}")
    def run(
        request: Request,
        run_id: str,
        after: Annotated[int, Query(ge=0, lt=journal.LAST_SEQ - EVENTS_PER_PAGE)] = 0,
        full: bool = False,
        recorded: str = "",
    ) -> Response:
        run = reads.get(backend, None, run_id)
        through = after + EVENTS_PER_PAGE
        events = backend.read(lambda tx: journal.read(tx, run.id, after, through + 1))
        admissions = reads.admissions_of(backend, None, run.id)
        children = reads.list_runs(backend, RunFilter(parent_id=run.id), RUNS_PER_PAGE + 1)
        shown, width = events[:EVENTS_PER_PAGE], None if full else _QUOTE_CHARACTERS
        lines, other_notes = timelines.lines(
            shown,
            timeline(shown, admissions, width=width),
            backend.read(lambda tx: notes.of_run(tx, run.id)),
            backend.read(lambda tx: effect_keys(tx, owned_run(tx, None, run.id))),
        )
        return render(
            request,
            "run",
            run=run,
            cases=inbox.of_run(backend, run),
            offers=backend.read(offers),
            lines=lines,
            steps=_steps(backend, run),
            after=after,
            later=through if len(events) > EVENTS_PER_PAGE else None,
            full=full,
            admissions=admissions,
            notes=other_notes,
            children=children[:RUNS_PER_PAGE],
            more_children=len(children) > RUNS_PER_PAGE,
            recorded=recorded,
        )

    @routes.get("/artifacts/{artifact_id}")
    def download(artifact_id: str) -> Response:
        """Anyone may have chosen the bytes, so the browser saves them and never renders them."""
        artifact = artifacts.describe(backend, None, artifact_id)
        pieces = artifacts.read_in_pieces(backend, None, artifact.id)
        name = quote(file_name(artifact), safe="")
        headers = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
            "Content-Length": str(artifact.size),
        }
        # Reading the first piece now lets an absent store show as an error page.
        body = chain([next(pieces, b"")], pieces)
        return StreamingResponse(body, headers=headers, media_type="application/octet-stream")

    @routes.get("/schedules")
    def list_schedules(request: Request, owner: str = "", name: str = "") -> Response:
        found = schedules.list_schedules(backend, None, (owner, name), RUNS_PER_PAGE + 1)
        page, more = found[:RUNS_PER_PAGE], len(found) > RUNS_PER_PAGE
        return render(request, "schedules", schedules=page, more=more)

    @routes.get("/tenants")
    def show_tenants(request: Request, key: str = "", earlier: bool = False) -> Response:
        tenant, since = key.strip() or None, _LONG_AGO if earlier else None
        return render(
            request,
            "tenants",
            backlog=tenants.backlog(backend),
            queues=tenants.queues(backend, None, tenant, RUNS_PER_PAGE),
            spend=tenants.spend(backend, None, tenant, since, RUNS_PER_PAGE),
            key=tenant,
            earlier=earlier,
            most=RUNS_PER_PAGE,
        )

    @routes.get("/workers")
    def workers(request: Request) -> Response:
        return render(request, "workers", workers=backend.read(list_workers))


def _uuid(text: str) -> str | None:
    """A link can put nothing but an id into a notice."""
    with suppress(ValueError):
        return canonical_uuid(text)
    return None


def _steps(backend: Backend, run: Run) -> list[StepView]:
    """The latest, with all that are still open."""
    if run.kind != WORKFLOW:
        return []
    steps = steps_of(backend.read(lambda tx: journal.read_kinds(tx, [run.id], SHOWN))[run.id])
    earlier = [step for step in steps[:-STEPS_PER_PAGE] if not step.ended_at]
    return earlier[:STEPS_PER_PAGE] + steps[-STEPS_PER_PAGE:]
