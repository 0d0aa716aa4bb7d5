"""The forms that decide. Each becomes one command, under the key that its page was drawn with."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from onceward.core.api.commands import AnswerCommand, ResolveCommand, StopCommand, build
from onceward.core.engine.events import WaitStart
from onceward.core.errors import (
    ConfigurationError,
    IdempotencyConflict,
    InvalidCommand,
    OncewardError,
)
from onceward.core.plans import commands
from onceward.core.plans.views import Grant
from onceward.service import decisions, inbox, plans, reads, turns
from onceward.service.backend import Backend
from onceward.service.inbox import NEEDS, Case
from onceward.web.console.forms import Form
from onceward.web.console.rendering import render, status_of

Fields = Mapping[str, str]
Decide = Callable[[Backend, Fields, dict[str, object]], None]


def add_routes(routes: APIRouter, backend: Backend) -> None:
    @routes.post("/decide")
    def decide(request: Request, form: Form) -> Response:
        need, choice = form.get("need", ""), form.get("choice", "")
        signed: dict[str, object] = {"key": form.get("key"), "by": request.state.visitor.name}
        try:
            if (act := _CHOICES.get((need, choice))) is None:
                raise InvalidCommand("Choose one of the options.")
            act(backend, form, signed)
        except OncewardError as error:
            return _refused(request, backend, form, error)
        query = {"recorded": f"{need}.{choice}", "run": form.get("run", "")}
        if form.get("back") in NEEDS:
            query["need"] = form["back"]
        path = f"/runs/{query.pop('run')}" if form.get("back") == "run" else "/"
        return RedirectResponse(f"{path}?{urlencode(query)}", 303)


def _refused(request: Request, backend: Backend, form: Fields, error: OncewardError) -> Response:
    """The form comes back as it was typed, under the same key, which a refusal does not use up."""
    message, status, cases = error.message, status_of(error), []
    if isinstance(error, IdempotencyConflict):
        message = "This form was already sent with another decision, and that one stands."
    if status < 500:
        with suppress(OncewardError):
            cases = [case for case in _open_cases(backend, form) if case.id == form.get("id")]
    return render(
        request, "refused", status, message=message, cases=cases, typed=form, retry=status >= 500
    )


def _open_cases(backend: Backend, form: Fields) -> list[Case]:
    if form.get("need") == "plan":
        address = plans.locate(backend, None, "proposal", form.get("id", ""))
        return inbox.of_plan(backend, address)
    return inbox.of_run(backend, reads.get(backend, None, form.get("run", "")))


def _on_run(backend: Backend, form: Fields) -> dict[str, object]:
    run = reads.get(backend, None, form.get("run", ""))
    return {"owner": run.owner, "run_id": run.id, "reason": form.get("reason")}


def _resolve(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    result: object = form.get("result") if form["choice"] == "done" else None
    if isinstance(result, str) and "as_json" in form:
        try:
            result = json.loads(result)
        except (ValueError, RecursionError) as error:
            raise InvalidCommand(f"result: is not JSON: {error}.") from None
    fields = {"held_id": form.get("id"), "decision": form["choice"], "result": result}
    decisions.resolve(backend, build(ResolveCommand, **signed, **_on_run(backend, form), **fields))


def _answer(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    if form["choice"] == "answered" and "answer" not in form:
        raise InvalidCommand("The answer is empty.")
    fields = {"wait_id": form.get("id"), "outcome": form["choice"], "value": form.get("answer")}
    decisions.answer(backend, build(AnswerCommand, **signed, **_on_run(backend, form), **fields))


def _edit(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    """Where the call has text, what is typed is text. Anything else is read as JSON."""
    on_run = _on_run(backend, form)
    events = reads.events(backend, None, str(on_run["run_id"]))
    waits = (it.data for it in events if isinstance(it.data, WaitStart))
    asked = next((it.data.get("arguments") for it in waits if it.id == form.get("id")), None)
    typed = {k.removeprefix("argument."): v for k, v in form.items() if k.startswith("argument.")}
    if not typed:
        raise InvalidCommand("Give at least one new value, or approve the call as it is.")
    changes: dict[str, object] = dict(typed)
    for name, text in typed.items():
        if not (isinstance(asked, dict) and isinstance(asked.get(name), str)):
            with suppress(ValueError, RecursionError):
                changes[name] = json.loads(text)
    fields = {"wait_id": form.get("id"), "outcome": "approved", "arguments": changes}
    decisions.answer(backend, build(AnswerCommand, **signed, **on_run, **fields))


def _stop(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    turns.stop(backend, build(StopCommand, **signed, **_on_run(backend, form)))


def _on_plan(backend: Backend, form: Fields) -> dict[str, object]:
    at = plans.locate(backend, None, "proposal", form.get("id", ""))
    try:
        revision = int(form.get("revision", ""))
    except ValueError:
        raise InvalidCommand("revision: must be a whole number.") from None
    address = {"owner": at.owner, "planner": at.planner, "session": at.session}
    return {**address, "proposal_id": form["id"], "revision": revision}


def _approve_plan(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    tools = form.get("tools", "").replace(",", " ").split()
    try:
        grant = Grant(agent=form.get("agent", ""), tools=tools, model=form.get("model"))
    except ConfigurationError as error:
        raise InvalidCommand(error.message) from None
    fields = {**signed, **_on_plan(backend, form), "grant": grant, "reason": form.get("reason")}
    plans.approve(backend, build(commands.ApproveCommand, **fields))


def _revise_plan(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    fields = {**signed, **_on_plan(backend, form), "feedback": form.get("feedback", "")}
    plans.revise(backend, build(commands.ReviseCommand, **fields))


def _abandon_plan(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    fields = {**signed, **_on_plan(backend, form), "reason": form.get("reason")}
    plans.abandon(backend, build(commands.AbandonCommand, **fields))


_CHOICES: dict[tuple[str, str], Decide] = {
    ("hold", "done"): _resolve,
    ("hold", "not_done"): _resolve,
    ("hold", "abandon"): _resolve,
    ("approval", "approved"): _answer,
    ("approval", "edited"): _edit,
    ("approval", "denied"): _answer,
    ("question", "answered"): _answer,
    ("plan", "approve"): _approve_plan,
    ("plan", "revise"): _revise_plan,
    ("plan", "abandon"): _abandon_plan,
    ("run", "stop"): _stop,
}
