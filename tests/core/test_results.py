import json
import tracemalloc
from dataclasses import make_dataclass
from decimal import Decimal
from functools import reduce

import pytest
from pydantic import create_model

from onceward.core.engine.results import Encoded, clean_text, describe_exception, encode_result


class Hostile(Exception):
    def __repr__(self):
        raise SystemExit

    __str__ = __repr__


def test_text_and_bytes_are_kept_whole():
    assert encode_result("é\0\ud800").data == b"\xc3\xa9\0\\ud800"
    assert encode_result(bytearray(b"\xff")) == Encoded(b"\xff", "application/octet-stream", False)
    assert clean_text("é\0\ud800") == "é\0\\ud800"


def test_other_values_follow_the_stated_rule():
    cycle = [1]
    cycle.append(cycle)
    for value, expected in [
        (None, None),
        (create_model("M", a=int)(a=1), {"a": 1}),
        (make_dataclass("D", ["a"])(Decimal("1.10")), {"a": "1.10"}),
        ([float("nan"), {1}, b"\xff"], ["NaN", [1], "_w=="]),
        ({"a": KeyError(1), "b": Hostile()}, {"a": "KeyError(1)", "b": "<Hostile>"}),
        ({"\ud800": ["\udfff", 1], 2: None}, {"\\ud800": ["\\udfff", 1], "2": None}),
        ({"a": cycle, "b": cycle}, {"a": [1, "<cycle>"], "b": [1, "<cycle>"]}),
    ]:
        encoded = encode_result(value)
        assert (json.loads(encoded.data), encoded.media_type) == (expected, "application/json")


def test_a_huge_number_is_whole_and_endless_nesting_does_not_raise():
    assert encode_result(10**5000).data == b"1" + b"0" * 5000
    assert encode_result(reduce(lambda inner, _: [inner], range(50_000), [])).data == b'"<list>"'


@pytest.mark.parametrize(("unit", "copies"), [(b"x", 0), ("x", 1)])
def test_a_large_value_is_not_copied_needlessly(unit, copies):
    value = unit * 2**23
    tracemalloc.start()
    try:
        assert len(encode_result(value).data) == len(value)
        assert tracemalloc.get_traced_memory()[1] < (copies + 0.5) * len(value)
    finally:
        tracemalloc.stop()


def test_any_exception_can_be_described():
    assert describe_exception(ValueError("bad \ud800")) == "ValueError: bad \\ud800"
    assert describe_exception(Hostile()) == "Hostile"
