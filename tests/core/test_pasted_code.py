"""Functions as people already have them, run as tools, reconcilers and predicates."""

import functools
from collections.abc import Iterable
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Optional

import celery
import click
import pytest
import tenacity
from asgiref.sync import async_to_sync, sync_to_async
from fastapi import Depends
from pydantic import validate_call
from pydantic_ai import RunContext
from typing_extensions import TypeAliasType

from onceward import Agent, ConfigurationError, Context, Done, ToolError, tool
from onceward.core.numbers import parse_exactly
from onceward.testing import Call, Harness, ScriptedModel
from tests.core.test_tools import CTX

if TYPE_CHECKING:
    import onceward as unseen

TASKS = celery.Celery(set_as_current=False, broker="memory://")


class Counted:
    def __init__(self, function):
        functools.update_wrapper(self, function)

    def __call__(self, *args, **kwargs):
        return self.__wrapped__(*args, **kwargs)


@contextmanager
def span():
    yield


def logged(function):
    return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))


def awaitable(function):
    @functools.wraps(function)
    async def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def as_method(function):
    class Shop:
        @logged
        def act(self, ctx: Context, cents: int):
            return function(ctx, cents)

    return Shop().act


def as_object(function):
    class Shop:
        async def __call__(self, ctx: "Context", cents: "int"):
            return function(ctx, cents)

    return Shop()


def as_bound_task(function):
    @TASKS.task(bind=True, name=f"bound.{id(function)}", shared=False)
    def act(self, ctx: Context, cents: int):
        return function(ctx, cents)

    return act


def with_key(fix):
    def wrap(function):
        def act(api_key: str, ctx: Context, cents: int):
            assert api_key == "hush"
            return function(ctx, cents)

        return fix(act)

    return wrap


WRAPPERS = {
    "tenacity": tenacity.retry(stop=tenacity.stop_after_attempt(1), reraise=True),
    "tenacity_async": lambda f: tenacity.retry(stop=tenacity.stop_after_attempt(1))(awaitable(f)),
    "class": Counted,
    "class_async": lambda f: Counted(awaitable(f)),
    "cache": functools.cache,
    "cache_async": lambda f: functools.cache(awaitable(f)),
    "validate_call": validate_call,
    "celery": lambda f: TASKS.task(name=f"plain.{id(f)}", shared=False)(f),
    "celery_bound": as_bound_task,
    "contextmanager": span(),
    "sync_to_async": sync_to_async,
    "async_to_sync": lambda f: async_to_sync(awaitable(f)),
    "method": as_method,
    "object": as_object,
    "by_position": with_key(lambda f: functools.update_wrapper(functools.partial(f, "hush"), f)),
    "by_keyword": with_key(
        lambda f: logged(functools.update_wrapper(functools.partial(f, api_key="hush"), f))
    ),
    "by_wrapper": with_key(lambda f: functools.wraps(f)(lambda ctx, cents: f("hush", ctx, cents))),
}


def test_wrapped_tools_reconcilers_and_predicates_run_at_every_call():
    def agent_for(name, wrap):
        def pay(ctx: Context, cents: int):
            seen.append((name, "pay", ctx.owner, cents))
            raise TimeoutError

        def find(ctx: Context, cents: int):
            seen.append((name, "find", ctx.owner, cents))
            return Done("paid")

        def is_large(ctx: Context, cents: int):
            seen.append((name, "ask", ctx.owner, cents))
            return False

        made = tool(name="pay", approval=wrap(is_large))(wrap(pay))
        made.reconciler(wrap(find))
        assert list(made.schema.parameters["properties"]) == ["cents"], name
        script = ScriptedModel([Call(made, cents=5), Call(made, cents=5), "Done."])
        return Agent(name, model=script, tools=[made])

    seen = []
    with Harness([agent_for(*each) for each in WRAPPERS.items()]) as harness:
        for name in WRAPPERS:
            seen.clear()
            assert harness.run(name, "Pay").status == "completed", name
            assert seen == [(name, step, "tester", 5) for step in ("ask", "pay", "find")] * 2


@pytest.mark.parametrize(("recovery", "runs"), [("read_only", 1), ("reconcile", 2)])
def test_a_cache_beneath_a_decorator_may_answer_only_for_a_read(recovery, runs):
    seen = []
    made = tool(name="act", recovery=recovery)(logged(functools.cache(lambda x: seen.append(x))))
    for _ in range(2):
        made.invoke(CTX, {"x": 1})
    assert len(seen) == runs


def test_what_a_partial_fixed_is_not_replaced_by_an_argument_of_that_name():
    made = tool(name="act")(lambda account, cents: None)
    made.reconciler(functools.partial(lambda account, **rest: (account, rest), account="ours"))
    assert made.look_up(CTX, {"account": "theirs", "cents": 1}) == ("ours", {"cents": 1})


class ShopContext(Context):
    @property
    def customer(self):
        return self.owner


Alias = Context
SPELLINGS = [
    *(Context, "Alias", Context | None, Optional["Context"], Annotated[Context, "x"]),
    *(TypeAliasType("Named", Context), "unseen.Context", "unseen.Context | None", ShopContext),
]


@pytest.mark.parametrize("hint", SPELLINGS, ids=str)
def test_a_context_is_given_however_it_is_spelt_and_wherever_it_stands(hint):
    def first(c: hint, /, x: int):
        return c

    def last(x: int, c: hint = None):
        return c

    def by_name(x: int, *, c: hint):
        return c

    for function in (first, last, by_name):
        made = tool(approval=function)(function)
        assert list(made.schema.parameters["properties"]) == ["x"]
        for given in (made.invoke(CTX, {"x": 1}), made.needs_approval(CTX, {"x": 1})):
            assert (given.customer if hint is ShopContext else given.owner) == "o"


@dataclass(frozen=True, kw_only=True)
class Needy(Context):
    database: str


def theirs(ctx: RunContext[int], x: int): ...
def theirs_unseen(ctx: "unseen.RunContext[int]"): ...
def clicks(ctx: "click.Context"): ...
def needy(ctx: Needy): ...
def hidden_type(order: "unseen.Run"): ...
def injected(db=Depends(dict)): ...  # noqa: B008
def unwrapped(*args, **kwargs): ...


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (theirs, "another library's pydantic_ai.RunContext.*take an onceward.Context"),
        (theirs_unseen, "another library's RunContext"),
        (clicks, "another library's click.Context"),
        (needy, "needs more than a Context"),
        (hidden_type, "outside `if TYPE_CHECKING`"),
        (injected, "Depends"),
        (unwrapped, "functools.wraps"),
        (functools.wraps(click.echo)(lambda *args: None), "by name"),
        (span, "not yield"),
    ],
)
def test_what_cannot_work_is_refused_with_the_remedy(function, said):
    with pytest.raises(ConfigurationError, match=said):
        tool(function)


def test_a_default_that_outlives_the_call_is_the_object_itself():
    @dataclass
    class Mailer:
        send: object = print
        sent: list = field(default_factory=list)

    outbox, mailers = [], [Mailer()]

    @tool
    def send(to: str, box: list[str] = outbox, mailer=mailers[0]):
        box.append(to)
        mailer.sent.append(to)

    send.invoke(CTX, send.validate({"to": "a"}))
    assert outbox == mailers[0].sent == ["a"]
    with pytest.raises(ToolError, match="mailer: Extra"):
        send.validate({"to": "a", "mailer": 1})


def test_a_predicate_does_not_use_up_an_iterable():
    @tool(approval=lambda cents: sum(cents) > 9)
    def pay(cents: Iterable[int]):
        return list(cents)

    arguments = pay.validate({"cents": [1, 2]})
    assert not pay.needs_approval(CTX, arguments)
    assert pay.invoke(CTX, arguments) == [1, 2]


@pytest.mark.parametrize(
    "digits",
    ["12345678901234567.89", "0.1", "1.2345678901234567e18", "1e-400", "9007199254740993.0"],
)
def test_a_number_is_exact_in_the_approval_and_in_the_tool(digits):
    paid = []

    @tool(approval=True)
    def pay(amount: Decimal, rate: float):
        paid.append((amount, rate))

    call = Call(pay, **parse_exactly(f'{{"amount": {digits}, "rate": {digits}}}'))
    with Harness(Agent("clerk", model=ScriptedModel([call, "Done."]), tools=[pay])) as harness:
        run = harness.run("clerk", "Pay")
        assert Decimal(str(run.waits[0].data["arguments"]["amount"])) == Decimal(digits)
        harness.client.approve(run.id, run.waits[0].id, key="ok")
        harness.settle()
    assert paid == [(Decimal(digits), float(digits))]
