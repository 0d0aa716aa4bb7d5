"""Where application code failed or is stuck, as text."""

import traceback
from collections.abc import Iterable, Iterator
from itertools import dropwhile
from types import FrameType

from onceward.core.credentials import without_credentials
from onceward.core.engine.results import clean_text
from onceward.core.limits import KIB

_LONGEST = 16 * KIB
_MOST_FRAMES = 50
_MOST_CAUSES = 8
_OURS = ("onceward.tasks.", "onceward.core.", "concurrent.futures.", "threading", "contextlib")

Frames = Iterable[tuple[FrameType, int]]


def full_traceback(error: BaseException) -> str:
    """With source lines and messages, which may quote the run's content. Not for logs."""
    try:
        summary = traceback.TracebackException.from_exception(error, limit=-_MOST_FRAMES)
        if theirs := _theirs(traceback.walk_tb(error.__traceback__)):
            summary.stack = traceback.StackSummary.extract(theirs)
        text = "".join(summary.format())
    except Exception:  # An exception's own attributes may raise.
        text = frames_only(error)
    return _storable(text)


def frames_only(error: BaseException) -> str:
    """Files, lines and the types of the error and its causes. It is fit for logs."""
    return "\n".join(
        f"{places(traceback.walk_tb(each.__traceback__))}{type(each).__name__}"
        for each in reversed(list(_with_causes(error)))
    )


def places(frames: Frames) -> str:
    return "".join(
        f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}\n'
        for frame, line in _theirs(frames)
    )


def stack_text(heading: str, frames: Frames) -> str:
    lines = traceback.StackSummary.extract(_theirs(frames)).format()
    return _storable("".join([f"{heading} (most recent call last):\n", *lines]))


def _theirs(frames: Frames) -> list[tuple[FrameType, int]]:
    """Without the frames by which Onceward called the code, unless there are no others."""
    listed = list(frames)
    theirs = list(dropwhile(lambda it: _module(it[0]).startswith(_OURS), listed))
    return (theirs or listed)[-_MOST_FRAMES:]


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    pending = [error]
    for _ in range(_MOST_CAUSES):
        if not pending:
            return
        yield (each := pending.pop())
        if cause := each.__cause__ or (None if each.__suppress_context__ else each.__context__):
            pending.append(cause)
        if isinstance(each, BaseExceptionGroup):
            pending += each.exceptions


def _storable(text: str) -> str:
    text = without_credentials(clean_text(text))
    if len(text) <= _LONGEST:
        return text
    return f"{text[: _LONGEST // 2]}\n[...]\n{text[-_LONGEST // 2 :]}"


def class_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
