"""Reading a function: the arguments that a model may send it, and how to call it with them.

A function that cannot serve is a `ValueError` here. `tools.py` adds the tool's name.
"""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from inspect import Parameter
from types import SimpleNamespace
from typing import Annotated, Any, Literal, NotRequired, Protocol, get_type_hints

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json
from typing_extensions import TypedDict

from onceward.core.context import Context
from onceward.core.errors import ToolError
from onceward.core.results import clean_text, describe_exception

_CONTEXT_ANNOTATION = re.compile(r"""['"]?(\w+\.)*Context['"]?""")
_PROBLEMS_SHOWN = 20
_HOOK_KEYS = ("function", "default_factory", "post_init", "custom_init", "missing", "discriminator")

Style = Literal["sync", "async", "wraps_async"]
"""How a function was defined. What it returns decides how it is run; this only helps to tell
whether a call has begun."""


class Arguments(Protocol):
    """What a tool accepts."""

    @property
    def schema(self) -> dict[str, Any]: ...

    @property
    def has_validators(self) -> bool:
        """Whether `validate` may run the application's code."""

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]: ...


@dataclass(frozen=True, slots=True)
class Binding:
    """A function, and which of a call's arguments it takes."""

    function: Callable[..., Any]
    takes_context: bool
    is_async: bool
    names: tuple[str, ...] | None = None
    """None means all of them."""

    def call(self, ctx: Context, arguments: Mapping[str, Any]) -> Any:
        if self.names is not None:
            arguments = {name: arguments[name] for name in self.names if name in arguments}
        return self.function(*((ctx,) if self.takes_context else ()), **arguments)

    @property
    def style(self) -> Style:
        if self.is_async:
            return "async"
        wraps_async = inspect.iscoroutinefunction(inspect.unwrap(self.function))
        return "wraps_async" if wraps_async else "sync"


def bind(function: Callable[..., Any], offered: Collection[str] | None = None) -> Binding:
    """Bind a tool's own function, or else a companion that picks from the `offered` arguments."""
    if not callable(function):
        raise ValueError(f"expected a function, not {function!r}")
    bodies = (function, inspect.unwrap(function), type(function).__call__)
    if any(inspect.isgeneratorfunction(f) or inspect.isasyncgenfunction(f) for f in bodies):
        raise ValueError("a generator does nothing when it is called; use return, not yield")
    is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
    parameters = list(inspect.signature(function).parameters.values())
    takes_context = bool(parameters) and _is_context(parameters[0], offered or ())
    own = parameters[takes_context:]
    for parameter in own:
        if _is_context(parameter, offered or ()):
            raise ValueError(f"the Context parameter {parameter.name!r} must come first")
        if parameter.kind in (Parameter.POSITIONAL_ONLY, Parameter.VAR_POSITIONAL):
            raise ValueError(f"parameter {parameter.name!r} cannot be passed by name")
        if parameter.kind is Parameter.VAR_KEYWORD:
            if offered is None:
                raise ValueError(f"**{parameter.name} has no schema; name each parameter")
        elif offered is not None and parameter.name not in offered and _is_required(parameter):
            known = ", ".join(offered) or "none"
            raise ValueError(f"{parameter.name!r} is not among the tool's arguments ({known})")
    if offered is None or any(p.kind is Parameter.VAR_KEYWORD for p in own):
        return Binding(function, takes_context, is_async)
    names = tuple(p.name for p in own if p.name in offered)
    return Binding(function, takes_context, is_async, names)


def _is_required(parameter: Parameter) -> bool:
    return parameter.default is Parameter.empty


def _is_context(parameter: Parameter, offered: Collection[str]) -> bool:
    if parameter.kind not in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD):
        return False
    annotation = parameter.annotation
    if annotation is Parameter.empty:
        return parameter.name in ("ctx", "_ctx", "_") and parameter.name not in offered
    if isinstance(annotation, str):
        return _CONTEXT_ANNOTATION.fullmatch(annotation) is not None
    return annotation is Context


class SignatureArguments:
    """The arguments that a function's signature and docstring describe."""

    def __init__(self, binding: Binding, scope: Mapping[str, Any]) -> None:
        """`scope` holds the names around the definition, which string annotations may use."""
        signature = inspect.signature(binding.function)
        parameters = list(signature.parameters.values())[binding.takes_context :]
        source = inspect.unwrap(binding.function)
        while isinstance(source, functools.partial):
            # What the partial fixed, an API key perhaps, is not the model's to see or change.
            parameters = [p for p in parameters if p.name not in source.keywords]
            source = inspect.unwrap(source.func)
        self.names = tuple(p.name for p in parameters)
        self.description, notes = _read_docstring(source)
        namespace = getattr(source, "__globals__", None) or vars(inspect.getmodule(source))
        fields = {p.name: _field(p, namespace, scope) for p in parameters}
        # A TypedDict, unlike a model, has no attribute for a parameter's name to collide with.
        shape = TypedDict("Arguments", fields)  # type: ignore[misc]
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        try:
            self._adapter: TypeAdapter[Any] = TypeAdapter(with_config(config)(shape))
            self.schema = self._adapter.json_schema(schema_generator=_PlainSchema)
        except Exception as error:
            reason = re.split(r"\. |\n", str(error))[0]
            raise ValueError(
                f"its parameters must have types that JSON can hold: {reason}"
            ) from None
        self.has_validators = runs_validators(self._adapter.core_schema)
        self.schema.pop("title", None)
        for name, entry in self.schema["properties"].items():
            if name in notes:
                entry.setdefault("description", notes[name])

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        # Through JSON, so that strict types take their JSON forms and the tool gets its own copy.
        try:
            text = (arguments.strip() or "{}") if isinstance(arguments, str) else to_json(arguments)
            validated: dict[str, Any] = self._adapter.validate_json(text)
        except ValidationError as error:
            found = error.errors(include_url=False, include_input=False, include_context=False)
            raise invalid_arguments([(each["loc"], each["msg"]) for each in found]) from None
        except Exception as error:  # a validator of the user's, which may raise anything
            raise invalid_arguments([((), describe_exception(error))]) from error
        return validated


def runs_validators(schema: object) -> bool:
    """Whether validating by a Pydantic core schema may run code that is not Pydantic's own."""
    if isinstance(schema, list | tuple):
        return any(map(runs_validators, schema))
    if not isinstance(schema, dict):
        return False
    if str(schema.get("type")).startswith("function-") or schema.get("type") == "call":
        return True
    hooks = [schema[key] for key in _HOOK_KEYS if schema.get(key)]
    if any(hook not in (list, dict, set) and not isinstance(hook, dict) for hook in hooks):
        return True
    return any(runs_validators(item) for key, item in schema.items() if key != "metadata")


def invalid_arguments(problems: list[tuple[tuple[str | int, ...], str]]) -> ToolError:
    """What the model reads, given where each problem is and what it is."""
    lines = [
        f"- {'.'.join(map(str, path)) or 'arguments'}: {message}"
        for path, message in problems[:_PROBLEMS_SHOWN]
    ]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"- and {len(problems) - _PROBLEMS_SHOWN} more")
    heading = "The tool did not run. Correct these arguments and call it again:"
    return ToolError(clean_text("\n".join([heading, *lines])), code="invalid_arguments")


class _PlainSchema(GenerateJsonSchema):
    """Leaves out titles, which only repeat the names and cost tokens at every step."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _field(parameter: Parameter, namespace: dict[str, Any], scope: Mapping[str, Any]) -> Any:
    hint: Any = parameter.annotation
    if hint is Parameter.empty:
        if parameter.name in ("self", "cls"):
            raise ValueError("a method needs its object; use tool(instance.method)")
        hint = Any
    holder = SimpleNamespace(__annotations__={"hint": hint})
    try:
        hint = get_type_hints(holder, namespace, dict(scope), include_extras=True)["hint"]
    except Exception as error:
        raise ValueError(
            f"the type of {parameter.name!r} must be defined before the tool ({error})"
        ) from None
    default = parameter.default
    if default is Parameter.empty:
        return hint
    info = default if isinstance(default, FieldInfo) else Field(default=default)
    return Annotated[hint, info] if info.is_required() else NotRequired[Annotated[hint, info]]


def _read_docstring(function: Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """The description, and each parameter's, in the Google, NumPy or Sphinx style."""
    text = inspect.getdoc(function)
    if not text:
        return "", {}
    import docstring_parser  # a web backend imports this module too, and defines no tools

    # The parser drops some prose, such as a paragraph after the sections. It may be a warning that
    # the model must read, so the description is the docstring whole.
    parsed = docstring_parser.parse("\n" + text)
    return text, {p.arg_name: p.description for p in parsed.params if p.description}
