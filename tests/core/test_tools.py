from __future__ import annotations

import asyncio
import functools
import threading
from datetime import UTC, date, datetime, timedelta
from typing import Annotated

import pytest
from pydantic import BaseModel, Field, Strict, field_validator

from onceward.core.definitions.context import Context
from onceward.core.definitions.tools import Done, tool
from onceward.core.errors import ConfigurationError, ToolError

IDS = {"run_id": "r", "owner": "o", "session": "s", "effect_key": "k", "epoch": 1}
CTX = Context(**IDS, metadata={"token": "hush"}, deadline=datetime.now(UTC))


class Address(BaseModel):
    city: str

    @field_validator("city")
    @classmethod
    def known(cls, city):
        return {"Oslo": "Oslo"}[city]


@tool
def ship(ctx: Context, to: Address, kilos: float = 1, tags: list[str] = []):  # noqa: B006
    """Ship a parcel.

    Args:
        to: Where it goes.

    Never ship twice.
    """
    return ctx.effect_key, to.city, kilos


def test_the_schema_comes_from_the_signature_and_the_docstring():
    parameters = ship.schema.parameters
    assert list(parameters["properties"]) == ["to", "kilos", "tags"]
    assert parameters["required"] == ["to"]
    assert parameters["properties"]["to"]["description"].startswith("Where it goes.")
    assert "Never ship twice." in ship.schema.description
    assert (ship.name, ship.recovery, ship.timeout) == ("ship", "reconcile", 120.0)


@pytest.mark.parametrize(
    "doc", ["Do.\n\n:param x: The x.", "Do.\n\nParameters\n----------\nx : int\n    The x."]
)
def test_other_docstring_styles_describe_parameters(doc):
    def act(x: int): ...

    act.__doc__ = doc
    assert tool(act).schema.parameters["properties"]["x"]["description"] == "The x."


def test_a_tool_is_invoked_with_typed_arguments_and_stays_a_plain_function():
    assert ship.invoke(CTX, ship.validate('{"to": {"city": "Oslo"}}')) == ("k", "Oslo", 1)
    assert ship(CTX, Address(city="Oslo"), 2) == ("k", "Oslo", 2)
    assert ship.__name__ == "ship"


def test_calls_share_no_mutable_default():
    ship.validate({"to": {"city": "Oslo"}})["tags"].append("x")
    assert ship.validate({"to": {"city": "Oslo"}})["tags"] == []


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({}, "to: Field required"),
        ({"to": {"city": "Oslo"}, "ctx": 1}, "ctx: Extra"),
        ({"to": {"city": "Oslo"}, "kilos": "NaN"}, "kilos: .*finite"),
        ({"to": {"city": "Ys"}}, "KeyError"),
        ({"to": {"city": "\ud800"}}, "surrogates"),
        ({str(n): n for n in range(99)}, "and 80 more"),
        ('{"to": ', "Invalid JSON"),
        ("[]", "object"),
    ],
)
def test_invalid_arguments_are_explained_to_the_model(arguments, said):
    with pytest.raises(ToolError, match=said):
        ship.validate(arguments)


def test_awkward_names_local_types_and_fields_work():
    class Local(BaseModel):
        day: Annotated[date, Strict()]

    @tool(timeout=timedelta(minutes=1), fails_with=KeyError)
    def odd(schema: Local, json, model_x: int = Field(2, gt=0), _p: str = "") -> Undefined:  # noqa: F821
        ...

    assert odd.validate({"schema": {"day": "2020-01-02"}, "json": [1]}) == {
        "schema": Local(day=date(2020, 1, 2)),
        "json": [1],
        "model_x": 2,
        "_p": "",
    }
    assert (odd.timeout, odd.fails_with) == (60.0, (KeyError,))


def test_what_a_partial_fixed_is_hidden_from_the_model():
    def send(to: str, api_key: str):
        return to, api_key

    made = tool(name="send")(functools.partial(send, api_key="hush"))
    assert "hush" not in repr(made.schema)
    assert made.invoke(CTX, made.validate({"to": "a"})) == ("a", "hush")


def test_async_tools_run_even_behind_a_plain_decorator():
    async def double(x: int):
        return x * 2

    assert tool(double).is_async
    assert asyncio.run(tool(double).invoke(CTX, {"x": 2})) == 4
    disguised = tool(functools.wraps(double)(lambda **arguments: double(**arguments)))
    assert disguised.style == "wraps_async"


def test_a_reconciler_takes_the_arguments_that_it_names():
    @tool
    def send(to: str, body: str): ...

    assert send.look_up(CTX, {}) is None and not send.has_reconciler

    @send.reconciler
    async def find(ctx: Context, to: str):
        return Done(ctx.effect_key + to)

    assert send.has_reconciler and send.reconciler_is_async
    assert asyncio.run(send.look_up(CTX, {"to": "a", "body": "b"})) == Done("ka")
    assert asyncio.run(find(CTX, "b")) == Done("kb")
    with pytest.raises(ConfigurationError, match="one already"):
        send.reconciler(find)


@pytest.mark.parametrize(
    ("approval", "needed"),
    [
        (True, True),
        (False, False),
        (lambda cents: cents > 4, True),
        (lambda ctx, order: ctx.owner != "o" or order != "7", False),
        (lambda **arguments: len(arguments) != 2, False),
    ],
)
def test_approval_follows_its_predicate(approval, needed):
    @tool(approval=approval)
    def refund(order: str, cents: int): ...

    assert refund.needs_approval(CTX, {"order": "7", "cents": 5}) is needed


def plain(x: int): ...
def starred(*x: int): ...
def anything(**x: int): ...
def unknown_type(x: Missing): ...  # noqa: F821
def not_json(x: threading.Thread): ...
def method(self, x: int): ...
def generator(x: int):
    yield x


@pytest.mark.parametrize(
    ("function", "options", "said"),
    [
        (plain, {"recovery": "readonly"}, "recovery must be"),
        (plain, {"timeout": 0}, "timeout must be"),
        (plain, {"timeout": "30"}, "timeout must be"),
        (plain, {"timeout": float("inf")}, "timeout must be"),
        (plain, {"fails_with": ["KeyError"]}, "exception classes"),
        (plain, {"approval": "yes"}, "True, False or a function"),
        (plain, {"approval": lambda y: y}, "'y' is not among"),
        (plain, {"approval_expires": 5}, "without approval"),
        (lambda: 1, {}, "name="),
        (starred, {}, "by name"),
        (anything, {}, "name each"),
        (unknown_type, {}, "Missing"),
        (not_json, {}, "JSON can hold"),
        (method, {}, "needs its object"),
        (generator, {}, "not yield"),
        (ship, {}, "a tool already"),
    ],
)
def test_a_bad_definition_names_the_tool_and_the_cause(function, options, said):
    with pytest.raises(ConfigurationError, match=f"Tool '{function.__name__}': .*{said}"):
        tool(**options)(function)


def test_a_context_sees_a_stop_and_keeps_metadata_out_of_its_repr():
    stop = threading.Event()
    ctx = Context(**IDS, metadata=CTX.metadata, deadline=CTX.deadline, _stop=stop)
    assert not ctx.stopping
    stop.set()
    assert ctx.stopping
    assert "hush" not in repr(ctx)
