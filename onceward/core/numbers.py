"""Reading a model's JSON without changing any number in it."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from pydantic import BaseModel

TOO_PRECISE = "has more digits than a JSON number carries here. Round it to 15 digits"

_MOST_DIGITS = 40
_FLOAT_DIGITS = 15


def parse_exactly(text: str) -> Any:
    """As `json.loads`, but a number that a float would change is an int, or its digits as text.

    Every reader of the journal keeps those as they are, and Pydantic reads either as a number.
    """
    return json.loads(text, parse_float=_number)


def is_kept_as_text(value: object) -> bool:
    """Whether this is text that `parse_exactly` may have made of a number."""
    try:
        return isinstance(value, str) and value[-1:].isdigit() and parse_exactly(value) == value
    except (ValueError, RecursionError):
        return False


def maybe_rounded(given: object, validated: object) -> float | None:
    """A float too long to be sure of, of which validation made a `Decimal` or an `int`.

    Google's API carries numbers as doubles, so their digits are lost before they can be read.
    """
    for it in _leaves(given):
        if isinstance(it, float) and float(f"{it:.{_FLOAT_DIGITS}g}") != it:
            made = {Decimal(repr(it)), Decimal(it)}
            sent_exactly = {str(each) for each in _leaves(given) if not isinstance(each, float)}
            exact = (each for each in _leaves(validated) if isinstance(each, Decimal | int))
            if any(each in made and str(each) not in sent_exactly for each in exact):
                return it
    return None


def holds_decimal(value: object) -> bool:
    return any(isinstance(each, Decimal) for each in _leaves(value))


def _leaves(value: object) -> Iterator[object]:
    """A validator may have built a value that holds itself."""
    left, seen = [value], set()
    while left:
        if id(it := left.pop()) in seen:
            continue
        seen.add(id(it))
        if isinstance(it, dict):
            left += it.values()
        elif isinstance(it, list | tuple | set | frozenset):
            left += it
        elif isinstance(it, BaseModel):
            left += vars(it).values()
        elif is_dataclass(it):
            left += [getattr(it, field.name, None) for field in fields(it)]
        else:
            yield it


def _number(digits: str) -> float | int | str:
    try:
        meant, near = Decimal(digits), float(digits)
    except InvalidOperation:
        return digits
    # Up there a float can print as it was written, and still become another integer.
    read_back = Decimal(near) if 2**53 <= abs(near) < 2**64 else Decimal(repr(near))
    if read_back == meant:
        return near
    is_whole = meant.adjusted() < _MOST_DIGITS and meant == meant.to_integral_value()
    return int(meant) if is_whole else digits
