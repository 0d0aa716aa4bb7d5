"""Deciding many holds at once: choose, confirm the exact list, and read what became of each."""

from collections.abc import Mapping
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from onceward.core.api.commands import Id, Name, Strict, build
from onceward.core.errors import InvalidCommand, OncewardError
from onceward.models.reads.inbox import HoldFilter
from onceward.service import holds
from onceward.service.backend import Backend
from onceward.service.holds import Address
from onceward.web.console.forms import Form, read_filters
from onceward.web.console.rendering import render, status_of

_CHOICES = ("look", "done", "not_done", "abandon")
_Minutes = Annotated[float, Field(ge=0, le=10_000_000)]


class _Ages(Strict):
    older: _Minutes | None = None
    newer: _Minutes | None = None


class _Ticked(Strict):
    run: Id
    hold: Name


def add_pages(routes: APIRouter, backend: Backend) -> None:
    @routes.get("/holds")
    def choose(request: Request) -> Response:
        given = read_filters(request)
        ages = build(_Ages, older=given.get("older"), newer=given.get("newer"))
        wanted = HoldFilter(
            tool=given.get("tool"),
            agent=given.get("agent"),
            owner=given.get("owner"),
            older=ages.older and ages.older * 60,
            newer=ages.newer and ages.newer * 60,
        )
        found = holds.matching(backend, wanted, holds.MOST + 1)
        page, more = found[: holds.MOST], len(found) > holds.MOST
        return render(request, "holds", holds=page, more=more, given=given, message=None)


def add_posts(routes: APIRouter, backend: Backend) -> None:
    @routes.post("/holds/review")
    def review_holds(request: Request, form: Form) -> Response:
        return review(request, backend, form)

    @routes.post("/holds/decide")
    def decide_holds(request: Request, form: Form) -> Response:
        addresses, choice, key = _ticked(form), form.get("choice"), form.get("key", "")
        if _problem(form, addresses) or not key:
            return review(request, backend, form)
        try:
            if choice == "look":
                refused = holds.look_again_at(backend, addresses, key)
            else:
                result = form.get("result") if choice == "done" else None
                signed = {"by": request.state.visitor.name, "reason": form["reason"]}
                refused = holds.resolve_all(
                    backend, addresses, key, decision=choice, result=result, **signed
                )
        except OncewardError as error:
            status = status_of(error)
            values = {"message": error.message, "cases": [], "typed": form, "retry": status >= 500}
            return render(request, "refused", status, action="/holds/decide", **values)
        done = [it for it in addresses if it not in refused]
        return render(request, "holds_decided", choice=choice, done=done, refused=refused)


def review(
    request: Request, backend: Backend, form: Mapping[str, str], message: str | None = None
) -> Response:
    addresses = _ticked(form)
    found = holds.still_open(backend, addresses)
    if problem := _problem(form, addresses):
        values = {"holds": found, "more": False, "given": {}, "typed": form}
        return render(request, "holds", 422, message=problem, **values)
    closed = len(addresses) - len(found)
    return render(request, "holds_review", holds=found, closed=closed, typed=form, message=message)


def _ticked(form: Mapping[str, str]) -> list[Address]:
    names = (name.removeprefix("hold.").partition(".") for name in form if name.startswith("hold."))
    ticked = [build(_Ticked, run=run, hold=hold) for run, _, hold in names]
    if len(ticked) > holds.MOST:
        raise InvalidCommand(f"At most {holds.MOST} holds are decided at once.")
    return [(it.run, it.hold) for it in ticked]


def _problem(form: Mapping[str, str], addresses: list[Address]) -> str | None:
    if not addresses:
        return "Tick at least one hold."
    if form.get("choice") not in _CHOICES:
        return "Choose one of the options."
    if form["choice"] != "look" and "reason" not in form:
        return "Say why. It is journalled with each of the holds."
    return None
