"""Steps and tool calls, and what their failures are to the code."""

import asyncio
import functools
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from onceward import Agent, ConfigurationError, Fleet, Flow, Limits, ToolError, tool, workflow
from onceward.testing import ScriptedModel
from tests.support.cluster import key
from tests.workflows.support import Books, execute, send, start


@dataclass
class Quote:
    cents: int


def get_quote(order: str) -> Quote:
    return Quote(500)


def test_the_whole_of_an_order_runs_once_across_three_workers(rig):
    books, quoted = Books(), []
    charge = books.tool()
    support = Agent("support", model=ScriptedModel(["It went well."]))

    @workflow
    async def fulfil(flow: Flow, order: str) -> dict:
        await flow.step(quoted.append, order)
        quote = await flow.step(get_quote, order)
        await flow.call(charge, what=f"{order} {quote.cents}")
        parcel = await flow.event("shipped", timeout=7 * 86400)
        await flow.sleep(timedelta(days=3))
        reply = await flow.child(support, "Ask how it went")
        return {"parcel": parcel, "reply": reply, "at": flow.now(), "id": flow.uuid()}

    run_id = start(rig, fulfil, {"order": "7"})
    (wait,) = execute(rig, run_id, fulfil).waits
    assert (wait.kind, wait.data, wait.answers) == ("event", {"name": "shipped"}, ())
    send(rig.client, run_id, "shipped", {"parcel": 5})
    assert [wait.kind for wait in execute(rig, run_id, fulfil).waits] == ["sleep"]
    assert execute(rig, run_id, fulfil, after=2 * 86400).waits[0].kind == "sleep"
    child_id = execute(rig, run_id, fulfil, after=86401).waits[0].data["child_id"]
    assert execute(rig, child_id, agents=[support]).parent_id == run_id
    run = execute(rig, run_id, fulfil)
    assert (run.output["parcel"], run.output["reply"]) == ({"parcel": 5}, "It went well.")
    assert abs(datetime.fromisoformat(run.output["at"]) - datetime.now(UTC)).total_seconds() < 60
    assert UUID(run.output["id"])
    assert (books.entries, quoted, run.usage.tool_calls) == (["charge 7 500"], ["7"], 1)


def test_a_sync_workflow_makes_the_same_calls(play):
    books = Books()
    charge = books.tool()

    async def double(n: int) -> int:
        await asyncio.sleep(0)
        return 2 * n

    @workflow
    def billing(flow, months: int = 2):
        began = flow.now()
        for month in range(months):
            flow.call(charge, str(flow.step(double, month)))
            flow.sleep(timedelta(days=30))
        return (flow.now() - began).days, flow.event("none", timeout=0)

    assert play(billing).output == [60, None]
    assert books.entries == ["charge 0", "charge 2"]


class CardDeclined(ToolError):
    code = "card_declined"

    def __init__(self, card):
        super().__init__(f"Card {card} was declined.")


class GatewayRefused(Exception):
    def __init__(self, status, *, body):
        super().__init__(status)


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (ToolError("No stock.", code="no_stock"), "no_stock"),
        (CardDeclined(4), "card_declined"),
        (GatewayRefused(402, body=""), "tool_error"),
    ],
)
def test_a_known_failure_is_caught_by_its_class_at_every_replay(play, error, code):
    books = Books()
    release = books.tool("release")

    @tool(fails_with=GatewayRefused)
    def pay():
        raise error

    @workflow
    def order(flow):
        try:
            flow.call(pay)
        except type(error) as caught:
            flow.call(release)
            flow.sleep(60)
            return isinstance(caught, ToolError), caught.code, str(error) in str(caught)

    assert play(order).output == [True, code, True]
    assert books.entries == ["release"]


def test_a_step_that_raises_can_be_caught_and_otherwise_fails_the_run(play):
    @workflow
    async def parse(flow):
        try:
            await flow.step(int, "x")
        except ValueError:
            await flow.step({}.pop, "y")

    run = play(parse)
    assert (run.error.code, run.error.message) == ("step_failed", "KeyError: 'y'")


def test_a_bug_fails_the_run_by_name_even_inside_a_task_group(play):
    @workflow
    async def buggy(flow):
        async def branch():
            return await flow.step(len, "") / 0

        async with asyncio.TaskGroup() as group:
            group.create_task(branch())
            group.create_task(flow.sleep(86400))

    run = play(buggy)
    assert run.error.code == "workflow_failed"
    assert "ZeroDivisionError" in run.error.message


@pytest.mark.parametrize("decision", ["approve", "deny"])
def test_a_call_waits_for_its_approval_and_a_denial_is_caught(play, decision):
    books = Books()
    refund = books.tool("refund", approval=True)

    @workflow
    async def refunding(flow):
        try:
            return await flow.call(refund, what="7")
        except ToolError as error:
            return error.code

    run = play(refunding)
    assert (run.needs_person, books.entries) == (True, [])
    getattr(play.client, decision)(run.id, run.waits[0].id, key=key())
    expected = ("did 7", ["refund 7"]) if decision == "approve" else ("approval_denied", [])
    assert (play.client.wait(run.id).output, books.entries) == expected


def unknown_outcome():
    tries = []

    @tool
    def pay() -> Quote:
        tries.append(1)
        raise ConnectionError("The gateway hung up.")

    @workflow
    def stubborn(flow):
        for _ in range(3):
            try:
                return flow.call(pay).cents
            except BaseException:
                continue
        return None

    return stubborn, tries


@pytest.mark.parametrize("result", [{"cents": 4}, '{"cents": 4}'])
def test_an_unknown_outcome_holds_the_run_and_the_operators_result_has_its_type(play, result):
    stubborn, tries = unknown_outcome()
    run = play(stubborn)
    assert (run.status, run.held[0].tool) == ("reconciling", "pay")
    play.client.resolve(run.id, run.held[0].id, "done", result=result, key=key())
    assert (play.client.wait(run.id).output, tries) == (4, [1])


@pytest.mark.parametrize("nested", [False, True])
def test_an_abandoned_call_is_no_exception_that_code_could_retry(play, nested):
    stubborn, tries = unknown_outcome()

    @workflow
    def parent(flow):
        while True:
            try:
                return flow.child(stubborn)
            except Exception:
                continue

    run = play(parent, beside=[stubborn]) if nested else play(stubborn)
    held = play.client.get(run.blocked_by[0]) if nested else run
    play.client.resolve(held.id, held.held[0].id, "abandon", key=key())
    assert (play.client.wait(run.id).error.code, tries) == ("outcome_unknown", [1])


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda flow, t: t(), "called as a plain function in workflow careless"),
        (lambda flow, t: flow.step(t), "Use flow.call(charge"),
        (lambda flow, t: flow.step(functools.partial(t, what="x")), "Use flow.call(charge"),
        (lambda flow, t: flow.step(lambda: t()), "called as a plain function in step"),
        (lambda flow, t: flow.step(lambda: flow.call(t)), "not one of its steps"),
        (lambda flow, t: flow.call(get_quote, order="7"), "Decorate it with @tool"),
        (lambda flow, t: flow.call(t, "a", "b"), "too many arguments"),
        (lambda flow, t: flow.call(t, what=object()), "what is of type object"),
        (lambda flow, t: flow.call(t, what=5), "what: Input should be a valid string"),
        (lambda flow, t: flow.step(5), "takes a function"),
        (lambda flow, t: flow.sleep("3d"), "seconds or a timedelta"),
        (lambda flow, t: flow.sleep(datetime.now()), "time zone"),  # noqa: DTZ005
        (lambda flow, t: flow.event(""), "name of an event"),
        (lambda flow, t: flow.child(get_quote), "an agent, a workflow"),
    ],
)
def test_a_call_that_would_lose_its_protection_is_refused_with_the_remedy(play, misuse, said):
    books = Books()
    charge = books.tool()

    @workflow
    def careless(flow):
        misuse(flow, charge)

    assert said in play(careless).error.message
    assert books.entries == []


def test_a_forgotten_await_is_no_silent_success(play):
    charge = Books().tool()

    @workflow
    async def forgetful(flow):
        flow.call(charge)
        return "charged"

    error = play(forgetful).error
    assert (error.code, "charge()" in error.message) == ("never_awaited", True)


def test_a_step_cannot_change_what_the_workflow_holds(play):
    @workflow
    def sharing(flow):
        items = [1]
        flow.step(list.append, items, 2)
        return items

    assert play(sharing).output == [1]


@pytest.mark.parametrize(
    ("limits", "code"), [(Limits(tool_calls=2), "tool_call_limit"), (Limits(steps=2), "step_limit")]
)
def test_limits_end_a_workflow_whatever_it_catches(play, limits, code):
    books = Books()
    charge = books.tool()

    @workflow
    def endless(flow):
        while True:
            try:
                flow.step(len, "")
                flow.call(charge)
            except Exception:
                continue

    assert (play(endless, limits=limits).error.code, len(books.entries)) == (code, 2)


def test_a_body_that_hangs_fails_by_name(any_rig):
    object.__setattr__(any_rig.settings, "hook_seconds", 0.2)

    @workflow
    def slow(flow):
        time.sleep(1)

    error = execute(any_rig, start(any_rig, slow), slow).error
    assert (error.code, "Move slow work into a step" in error.message) == ("hook_timeout", True)


def test_bad_arguments_fail_the_run_and_name_each_field(play):
    @workflow
    def typed(flow, order: str, cents: int):
        raise AssertionError

    error = play(typed, {"cents": "many", "colour": 1}).error
    assert error.code == "invalid_arguments"
    assert all(name in error.message for name in ("order:", "cents:", "colour:"))


def test_a_run_that_no_worker_can_execute_says_why(any_rig):
    @workflow
    def only(flow): ...

    agent, client = Agent("chat", model=ScriptedModel(["hi"])), any_rig.client
    unknown = client.get(start(any_rig, "missing"))
    assert "No worker serves the workflow 'missing'" in unknown.waits[0].summary
    for run_id, said in [
        (start(any_rig, "chat"), "'chat' is an agent"),
        (any_rig.submit("only"), "'only' is a workflow"),
        (start(any_rig, only, version=3), "version 3 of workflow 'only'"),
    ]:
        assert said in execute(any_rig, run_id, only, agents=[agent]).waits[0].summary


def test_a_definition_that_cannot_work_is_refused():
    def fine(flow): ...

    def no_flow(order: str): ...

    def generator(flow):
        yield

    for define, said in [
        (lambda: workflow(no_flow), "first parameter must be the flow"),
        (lambda: workflow(generator), "generator"),
        (lambda: workflow(version="2")(fine), "version must be"),
        (lambda: workflow(functools.cache(fine)), "cache"),
        (lambda: Fleet(workflows=[fine]), "@workflow"),
        (lambda: Fleet(workflows=[workflow(fine), workflow(fine)]), "both with version 1"),
        (lambda: Fleet([Agent("fine", model="x")], workflows=[workflow(fine)]), "both named"),
    ]:
        with pytest.raises(ConfigurationError, match=said):
            define()
