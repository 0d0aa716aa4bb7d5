"""Finding the application's fleet from `module:attribute`."""

import importlib
import sys
import sysconfig
import traceback
from pathlib import Path

import onceward
from onceward.core.definitions.agents import Fleet
from onceward.core.engine.results import describe_exception
from onceward.core.errors import ConfigurationError

_FORMS = "APP is module:attribute, or the path of a .py file."
_LIBRARIES = tuple(
    f"{folder}/" for folder in (*onceward.__path__, *map(sysconfig.get_path, ("stdlib", "purelib")))
)


def load_fleet(app: str) -> Fleet:
    """Takes `shop:fleet`, `shop` (whose attribute is `fleet`), or a path such as `app/shop.py`."""
    target, _, attribute = app.strip().partition(":")
    attribute, folder, path = attribute or "fleet", Path.cwd(), None
    if target.endswith(".py"):
        path = Path(target).expanduser().resolve()
        if not path.is_file():
            raise _invalid(f"Cannot import {target!r}: there is no file {path}. {_FORMS}")
        folder, target = locate(path)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    try:
        if path and path.parent != folder:
            _reach_neighbours(path, target.partition(".")[0])
        module = importlib.import_module(target)
    except (Exception, SystemExit) as error:
        raise _not_imported(target, folder, error) from None
    if path and Path(module.__file__ or "").resolve() != path:
        raise _invalid(f"The name {target!r} is already another module's. Rename {path}.")
    fleet = getattr(module, attribute, None)
    if not isinstance(fleet, Fleet):
        found = [f"{target}:{name}" for name, it in vars(module).items() if isinstance(it, Fleet)]
        hint = f"Did you mean {found[0]}?" if found else "Define fleet = Fleet([agent, ...])."
        raise _invalid(f"{target}:{attribute} is not a Fleet. {hint} {_FORMS}")
    return fleet


def locate(path: Path) -> tuple[Path, str]:
    """The folder that a file is imported from, and its module's name there."""
    path, folder = path.with_suffix(""), Path.cwd()
    if not path.is_relative_to(folder) or any("." in it for it in path.relative_to(folder).parts):
        folder = path.parent
        while (folder / "__init__.py").is_file() and folder.name.isidentifier():
            folder = folder.parent
    return folder, ".".join(path.relative_to(folder).parts)


def _reach_neighbours(path: Path, package: str) -> None:
    """Let the file import its neighbours, as a script may.

    They come last, so that an `email.py` or `celery.py` hides no library from the worker. One named
    like a package with no `__init__.py` would hide that even so, unless it is imported first.
    """
    neighbours = str(path.parent)
    if (path.parent / f"{package}.py").is_file():
        sys.path[:] = [it for it in sys.path if it != neighbours]
        importlib.import_module(package)
    if neighbours not in sys.path:
        sys.path.append(neighbours)


def _not_imported(target: str, folder: Path, error: BaseException) -> ConfigurationError:
    cause = describe_exception(error).rstrip(".")
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    is_itself = missing is not None and f"{target}.".startswith(f"{missing}.")
    if is_itself or not target or target.startswith("."):
        return _invalid(f"Cannot import {target!r} from {folder}: {cause}. {_FORMS}")
    remedy = f" Install it for {sys.executable}, or correct the import." if missing else ""
    return _invalid(f"Importing {target!r} raised {cause}{_place(error)}.{remedy}")


def _invalid(problem: str) -> ConfigurationError:
    return ConfigurationError(" ".join(problem.splitlines()), code="app_not_loaded")


def _place(error: BaseException) -> str:
    """The deepest line of the application's own that led to the error, or else of any module."""
    frames = [it for it in traceback.extract_tb(error.__traceback__) if it.filename[:1] != "<"]
    own = [it for it in frames[1:] if not it.filename.startswith(_LIBRARIES)]
    frames = own or [it for it in frames if it.name == "<module>"]
    return f" (at {frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
