"""What a workflow is given is what was returned, or else an error names the value."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, Field, FutureDatetime, SecretStr

from onceward import ConfigurationError, InputTooLarge, InvalidCommand, Limits, tool, workflow
from onceward.core.workflows import values
from onceward.core.workflows.plain import as_plain
from tests.workflows.support import start


class Colour(Enum):
    RED = "red"


class Line(BaseModel):
    sku: str = Field(alias="SKU")
    price: Decimal = Decimal("1.10")


@dataclass(eq=False)
class Order:
    lines: list[Line]
    colour: Colour


class Special(Line):
    extra: int = 1


class Login(BaseModel):
    password: SecretStr


class Hidden(BaseModel):
    note: str = Field(default="", exclude=True)


class Point(NamedTuple):
    x: int


def stored(value, hint):
    encoded = values.encode(value, hint)
    assert encoded.media_type != values.UNSTORABLE, encoded.data
    return values.decode(encoded.data, encoded.media_type, hint)


@pytest.mark.parametrize(
    ("value", "hint"),
    [
        *((it, Any) for it in (None, "", "a\0b", "\ud800", b"\xff", 2**80, -0.0, math.inf)),
        ({"a": (1, {2}), 3: frozenset(), (1, 2): [date.min], "$": ["uuid", "x"]}, dict),
        ([Decimal("1.10"), UUID(int=7), timedelta(days=-1, microseconds=1)], Any),
        (datetime(2031, 10, 26, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Berlin")), Any),
        (datetime(2031, 1, 1, tzinfo=UTC).replace(tzinfo=None), datetime),
        ({1: [Line(SKU="a")]}, dict[int, list[Line]]),
        (Point(1), Point),
        (Colour.RED, Colour),
        ([b"\xff"], list[bytes]),
        (None, Line),
    ],
    ids=ascii,
)
def test_a_value_reads_back_as_it_was(value, hint):
    back = stored(value, hint)
    assert (back, type(back)) == (value, type(value))
    assert repr(back) == repr(value)


@pytest.mark.parametrize(
    ("value", "hint", "said"),
    [
        ({"rows": [1, object()]}, Any, "rows[1] is of type object"),
        (Line(SKU="a"), Any, "of type Line"),
        (Special(SKU="a"), Line, "of type Special"),
        (Login(password="hunter2"), Login, "of type Login"),
        (Hidden(note="x"), Hidden, "of type Hidden"),
    ],
)
def test_a_value_that_would_change_is_named_and_never_shown(value, hint, said):
    encoded = values.encode(value, hint)
    assert encoded.media_type == values.UNSTORABLE
    assert said in encoded.data.decode()
    assert b"hunter2" not in encoded.data


def test_arguments_and_results_have_their_types_first_and_at_a_replay(play):
    seen = []

    @dataclass
    class Local:
        n: int

    def make() -> Local:
        return Local(1)

    @tool
    def place(order: Order) -> Order:
        return order

    @workflow
    def child(flow, line: Line) -> tuple[Line, date]:
        return line, date.min

    @workflow
    def typed(flow, order: Order, on: date):
        placed = flow.call(place, order)
        seen.append((placed.lines, placed.colour, on, flow.step(make), flow.step(divmod, 7, 2)))
        seen.append(flow.child(child, line=placed.lines[0]))

    line = Line(SKU="a")
    run = play(typed, {"order": Order([line], Colour.RED), "on": date.max}, beside=[child])
    assert run.status == "completed", run.error
    assert seen == [([line], Colour.RED, date.max, Local(1), (3, 1))] * 2 + [(line, date.min)]


def test_a_result_that_cannot_be_kept_fails_the_run_and_is_not_asked_for_again(play):
    calls = []

    @tool
    def pay():
        calls.append(1)
        return {"charge": object()}

    @workflow
    def retrying(flow):
        while True:
            try:
                return flow.call(pay)
            except Exception:
                continue

    error = play(retrying).error
    assert (error.code, calls) == ("value_not_storable", [1])
    assert "pay, which did run, charge is of type object" in error.message


def test_an_output_that_cannot_be_kept_is_named(play):
    @workflow
    def leaking(flow):
        return {"ok": [SecretStr("hunter2")]}

    assert "ok[0] is of type SecretStr" in play(leaking).error.message


def test_a_large_result_spills_and_the_code_gets_all_of_it(play):
    def fetch() -> list[str]:
        return ["x" * 1000] * 200

    @workflow
    def report(flow):
        rows = flow.step(fetch)
        flow.sleep(60)
        return flow.step(len, rows), len(flow.step(bytes, 5))

    run = play(report)
    assert (run.output, len(run.artifacts)) == ([200, 5], 2)
    assert max(len(str(event.data)) for event in play.client.events(run.id)) < 5000
    assert play(report, limits=Limits(spilled_bytes=9)).error.code == "aggregate_tool_output_cap"


def test_a_set_is_the_same_argument_in_every_process():
    assert as_plain({"tags": {"b", "c", "a"}}) == {"tags": ["a", "b", "c"]}


@pytest.mark.parametrize(
    ("arguments", "error", "said"),
    [
        ({"a": [object()]}, InvalidCommand, r"a\[0\] is of type object"),
        ({"a": math.nan}, InvalidCommand, "a is nan"),
        ({"a": iter([1])}, InvalidCommand, "list_iterator"),
        (["7"], InvalidCommand, "arguments"),
        ({"a": "x" * 5_000_000}, InputTooLarge, "limit"),
    ],
    ids=lambda it: type(it).__name__,
)
def test_arguments_that_cannot_be_stored_are_refused_at_once(sqlite_rig, arguments, error, said):
    with pytest.raises(error, match=said):
        start(sqlite_rig, "any", arguments)
    assert sqlite_rig.client.runs() == []


class Basket(BaseModel):
    id: str = Field(default_factory=lambda: uuid4().hex)


def test_what_a_default_factory_made_is_kept(play):
    @workflow
    def buy(flow, baskets: list[Basket]):
        first = flow.step(str, baskets[1].id)
        flow.sleep(60)
        return [baskets[0].id, first == baskets[1].id]

    assert play(buy, {"baskets": [{"id": "mine"}, {}]}).output == ["mine", True]


def test_an_argument_that_must_be_in_the_future_is_refused():
    def remind(flow, at: FutureDatetime): ...

    with pytest.raises(ConfigurationError, match="has passed"):
        workflow(remind)


def test_the_next_run_is_not_given_changed_arguments(play):
    def loose(flow, paid: dict):
        return list(paid) or flow.continue_as_new(paid={7: True})

    def typed(flow, paid: dict[int, bool]):
        return loose(flow, paid)

    assert "a changed 'paid'" in play(workflow(loose), {"paid": {}}).error.message
    first = play(workflow(typed), {"paid": {}})
    assert play.client.wait(first.output["continued_as"]).output == [7]


def test_a_zone_is_kept_and_a_step_takes_any_bytes_and_raises_a_final_class(play):
    def eve(_) -> datetime:
        return datetime(2027, 3, 27, 8, tzinfo=ZoneInfo("Europe/Berlin"))

    @workflow
    def odd(flow):
        try:
            flow.step(lambda: Basket(id=1))
        except ValueError:
            return str(flow.step(eve, [b"\x89PNG"]) + timedelta(days=1))

    assert play(odd).output == "2027-03-28 08:00:00+02:00"
