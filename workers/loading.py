"""Finding the application's fleet from `module:attribute`."""

import importlib
import sys
import traceback
from pathlib import Path

from onceward.core.agents import Fleet
from onceward.core.errors import ConfigurationError
from onceward.core.results import describe_exception


def load_fleet(app: str) -> Fleet:
    """Takes `shop:fleet`, `shop` (whose attribute is `fleet`), or a path such as `app/shop.py`."""
    target, _, attribute = app.strip().partition(":")
    attribute, folder = attribute or "fleet", Path.cwd()
    if target.endswith(".py"):
        path = Path(target).expanduser().resolve()
        inside = path.is_relative_to(folder)
        folder = folder if inside else path.parent
        target = ".".join(path.relative_to(folder).with_suffix("").parts)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        module = importlib.import_module(target)
    except (Exception, SystemExit) as error:
        raise _invalid(
            f"Cannot import {target!r} from {folder}: {describe_exception(error)}{_place(error)}."
        ) from None
    fleet = getattr(module, attribute, None)
    if not isinstance(fleet, Fleet):
        found = [f"{target}:{name}" for name, it in vars(module).items() if isinstance(it, Fleet)]
        hint = f"Did you mean {found[0]}?" if found else "Define fleet = Fleet([agent, ...])."
        raise _invalid(f"{target}:{attribute} is not a Fleet. {hint}")
    return fleet


def _invalid(problem: str) -> ConfigurationError:
    message = " ".join(f"{problem} APP is module:attribute.".splitlines())
    return ConfigurationError(message, code="app_not_loaded")


def _place(error: BaseException) -> str:
    """The deepest line of the application's own that led to the error."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).is_relative_to(Path.cwd()) and frame.name == "<module>"
    ]
    return f" (at {frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
