"""The public surface, one promise a line. `python -m tests.released.surface` adds what is new."""

import dataclasses
import inspect
import re
from pathlib import Path

import typer
from fastapi import FastAPI
from pydantic import BaseModel

import onceward
import onceward.testing
import onceward.web
from onceward.cli import app

PROMISED = Path(__file__).with_name("surface.txt")
FEATURES = ("delegates", "plans", "schedules", "scripts", "tenants", "tickets", "workflows")
UNPROMISED = re.compile(
    r"onceward\.((Rate|Budget|Concurrency)\.(kind|unit)|Concurrency\.per|Pending\.seconds|web\.Staff\.sees)\b"
)
"""These are the engine's, and no page documents them."""


def parameters(name, function):
    """A positional parameter's place is promised, and so is being optional."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name.startswith("_") or parameter.name == "self":
            continue
        by_name = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        optional = "" if parameter.default is parameter.empty else "?"
        yield f"{name}({'' if by_name else f'{place}:'}{parameter.name}{optional})"


def members(name, value):
    yield name
    if inspect.isfunction(value):
        yield from parameters(name, value)
    elif isinstance(value, type) and issubclass(value, onceward.OncewardError):
        yield f"{name}.code = {value.code}"
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-3])
    elif isinstance(value, type) and issubclass(value, BaseModel):
        yield from (f"{name}.{field}" for field in value.model_fields)
    elif isinstance(value, type):
        if dataclasses.is_dataclass(value):
            fields = (field.name for field in dataclasses.fields(value))
            yield from (f"{name}.{field}" for field in fields if not field.startswith("_"))
        yield from parameters(name, value)
        for attribute in (attribute for attribute in vars(value) if not attribute.startswith("_")):
            yield from members(f"{name}.{attribute}", getattr(value, attribute))


def commands(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {option}" for option in parameter.opts if option.startswith("-"))
    for child_name, child in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {child_name}", child)


def surface():
    return {line for line in _reachable() if not UNPROMISED.match(line)}


def _reachable():
    for module in (onceward, onceward.testing, onceward.web):
        for name in module.__all__:
            yield from members(f"{module.__name__}.{name}", getattr(module, name))
    for kind in (onceward.Client, onceward.AsyncClient):
        for feature in FEATURES:
            namespace = type(getattr(kind("owner"), feature))
            lines = members(f"onceward.{kind.__name__}.{feature}", namespace)
            yield from (line for line in lines if f"{feature}(" not in line)
    yield from commands("$ onceward", typer.main.get_command(app))
    web, client, options = FastAPI(), onceward.AsyncClient("o"), {"owner": lambda: "o"}
    extras = ["answer", "edit", "fork", "retry"]
    web.include_router(onceward.web.router(client, agents=["a"], allow=extras, **options))
    web.include_router(
        onceward.web.chat_router(client, agent="a", **options), prefix="/chat_router"
    )
    web.include_router(
        onceward.web.staff_router(client, staff=lambda: None), prefix="/staff_router"
    )
    for path, methods in web.openapi()["paths"].items():
        yield from (f"{method.upper()} {path}" for method in methods)


def promised():
    return set(PROMISED.read_text().splitlines())


if __name__ == "__main__":
    PROMISED.touch()
    PROMISED.write_text("".join(f"{line}\n" for line in sorted(promised() | surface())))
