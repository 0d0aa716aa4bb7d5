"""The forms that decide. Each becomes one command, under the key that its page was drawn with."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from onceward.core.api.commands import (
    AnswerCommand,
    LookAgainCommand,
    ResolveCommand,
    StopCommand,
    build,
)
from onceward.core.engine.events import WaitStart
from onceward.core.errors import (
    ConfigurationError,
    Conflict,
    IdempotencyConflict,
    InvalidCommand,
    OncewardError,
)
from onceward.core.plans import commands
from onceward.core.plans.views import Grant
from onceward.core.quoting import first_few
from onceward.models.engine import workers
from onceward.service import decisions, inbox, plans, reads, turns, verdicts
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
        effect_key = form.get("effect_key")
        try:
            if (act := _CHOICES.get((need, choice))) is None:
                raise InvalidCommand("Choose one of the options.")
            act(backend, form, signed)
        except OncewardError as error:
            return _refused(request, backend, form, error)
        query = {"recorded": f"{need}.{choice}", "run": form.get("run", "")}
        if effect_key:
            query["effect_key"] = effect_key
        if form.get("back") in NEEDS:
            query["need"] = form["back"]
        path = f"/runs/{query.pop('run')}" if form.get("back") == "run" else "/"
        return RedirectResponse(f"{path}?{urlencode(query)}", 303)


def _refused(request: Request, backend: Backend, form: Fields, error: OncewardError) -> Response:
    message = error.message
    if isinstance(error, Conflict):
        with suppress(OncewardError):
            message = _verdict(backend, form) or message
    if isinstance(error, IdempotencyConflict):
        message = "This form was already sent with another decision, and that one stands."
    return shown_again(request, backend, form, message, status_of(error))


def shown_again(
    request: Request, backend: Backend, form: Fields, message: str, status: int
) -> Response:
    """The form comes back as it was typed, under the same key, which a refusal does not use up."""
    cases, served = [], None
    if status < 500:
        with suppress(OncewardError):
            cases = [case for case in _open_cases(backend, form) if case.id == form.get("id")]
            served = backend.read(workers.offers)
    values = {"message": message, "cases": cases, "offers": served, "typed": form}
    return render(request, "refused", status, retry=status >= 500, action="/decide", **values)


def _verdict(backend: Backend, form: Fields) -> str | None:
    run_id, id = form.get("run", ""), form.get("id", "")
    if form["need"] == "plan":
        address = plans.locate(backend, None, "proposal", id)
        return verdicts.on_plan(backend, address, int(form["revision"]))
    tell = verdicts.on_hold if form["need"] == "hold" else verdicts.on_wait
    return tell(backend, run_id, id)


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


def _look_again(backend: Backend, form: Fields, signed: dict[str, object]) -> None:
    run = reads.get(backend, None, form.get("run", ""))
    command = build(LookAgainCommand, owner=run.owner, run_id=run.id, key=signed["key"])
    decisions.look_again(backend, command)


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
    ticked = f"tool.{form.get('agent')}:"
    tools = [name.removeprefix(ticked) for name in form if name.startswith(ticked)]
    tools += form.get("tools", "").replace(",", " ").split()
    try:
        grant = Grant(agent=form.get("agent", ""), tools=tools, model=form.get("model"))
    except ConfigurationError as error:
        raise InvalidCommand(error.message) from None
    _check_served(grant, backend.read(workers.offers))
    fields = {**signed, **_on_plan(backend, form), "grant": grant, "reason": form.get("reason")}
    plans.approve(backend, build(commands.ApproveCommand, **fields))


def _check_served(grant: Grant, served: workers.Offers | None) -> None:
    """Its run would wait for a worker that never comes, and hold up the session."""
    if served is None:
        return
    if (offer := served.get(grant.agent)) is None:
        raise InvalidCommand(
            f"No worker has an agent {grant.agent!r} that can carry out a plan. "
            f"They have: {first_few(list(served)) or 'none'}."
        )
    unknown = [name for name in grant.tools if name not in offer.tools]
    if unknown and not offer.has_more:
        raise InvalidCommand(
            f"Agent {grant.agent!r} has no tool {unknown[0]!r}. "
            f"It has: {first_few(offer.tools) or 'none'}."
        )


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
    ("hold", "look"): _look_again,
    ("approval", "approved"): _answer,
    ("approval", "edited"): _edit,
    ("approval", "denied"): _answer,
    ("question", "answered"): _answer,
    ("plan", "approve"): _approve_plan,
    ("plan", "revise"): _revise_plan,
    ("plan", "abandon"): _abandon_plan,
    ("run", "stop"): _stop,
}
