"""Reading a model's JSON without changing any number in it."""

import json
from decimal import Decimal, InvalidOperation
from typing import Any

TOO_PRECISE = "has more digits than a JSON number carries here. Round it to 15 digits"

_MOST_DIGITS = 40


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
