"""The arguments that a model may send a function, read from its signature and docstring.

A function that cannot serve is a `ValueError` here. `tools.py` adds the tool's name.
"""

import inspect
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from inspect import Parameter
from typing import Annotated, Any, NotRequired, Protocol, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails, to_json, to_jsonable_python
from typing_extensions import TypedDict

from onceward.core.credentials import without_credentials
from onceward.core.definitions.annotations import Names
from onceward.core.definitions.bindings import Binding
from onceward.core.definitions.validators import runs_validators
from onceward.core.definitions.wrappers import layers, namespace_of
from onceward.core.engine.results import clean_text, describe_exception
from onceward.core.errors import ToolError
from onceward.core.numbers import TOO_PRECISE, is_kept_as_text

INVALID_HEADING = "The tool did not run. Correct these arguments and call it again:"
_PROBLEMS_SHOWN = 20
_SENTINEL = re.compile(r"(?i)(sentinel|missing|unset|notgiven|omit|undefined)(_?type)?'>")


class Arguments(Protocol):
    """What a tool accepts."""

    @property
    def schema(self) -> dict[str, Any]: ...

    @property
    def has_validators(self) -> bool:
        """Whether `validate` may run the application's code."""

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]: ...


class AnyArguments:
    """For a tool whose arguments something else validates."""

    has_validators = False

    @property
    def schema(self) -> dict[str, Any]:
        return {}

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        return arguments if isinstance(arguments, dict) else {}


class SignatureArguments:
    """The arguments that a function's signature and docstring describe."""

    def __init__(self, binding: Binding, scope: Mapping[str, Any]) -> None:
        """`scope` holds the names around the definition, which string annotations may use."""
        names = Names(namespace_of(binding.function), scope)
        self.names = tuple(p.name for p in binding.parameters)
        *_, source = layers(binding.function)
        self.description, notes = _read_docstring(source)
        fields, self._shared = {}, {}
        for parameter in binding.parameters:
            name, default, hint = parameter.name, parameter.default, _hint(parameter, names)
            if _is_dependency(hint, default):
                self._shared[name] = default
            # Pydantic would copy it, and what the tool added to the copy would be lost.
            elif _is_mutable(default) and names.include(default):
                self._shared[name], fields[name] = default, NotRequired[hint]
            else:
                fields[name] = _field(hint, default)
        try:
            self._adapter, self.schema = _describe(fields)
        except Exception as error:
            raise _not_json(fields, error) from None
        self.has_validators = runs_validators(self._adapter.core_schema)
        self.schema.pop("title", None)
        for name, entry in self.schema["properties"].items():
            if name in notes:
                entry.setdefault("description", notes[name])
            if name in self._shared and _is_json(default := self._shared[name]):
                entry["default"] = to_jsonable_python(default, bytes_mode="base64")

    @property
    def asks_for_the_future(self) -> bool:
        return "'now_op': 'future'" in repr(self._adapter.core_schema)

    def validate(self, arguments: dict[str, Any] | str) -> dict[str, Any]:
        # Through JSON, so that strict types take their JSON forms and the tool gets its own copy.
        try:
            text = (arguments.strip() or "{}") if isinstance(arguments, str) else to_json(arguments)
            validated: dict[str, Any] = self._adapter.validate_json(text)
        except ValidationError as error:
            found = error.errors(include_url=False, include_context=False)
            raise invalid_arguments([(each["loc"], _problem(each)) for each in found]) from None
        except Exception as error:  # a validator of the user's, which may raise anything
            raise invalid_arguments([((), describe_exception(error))]) from error
        return self._shared | validated


def _problem(error: ErrorDetails) -> str:
    is_precise = error["type"] == "float_type" and is_kept_as_text(error["input"])
    return f"{error['msg']}, not text. It {TOO_PRECISE}" if is_precise else error["msg"]


def invalid_arguments(problems: list[tuple[tuple[str | int, ...], str]]) -> ToolError:
    """What the model reads, given where each problem is and what it is."""
    lines = [
        f"- {'.'.join(map(str, path)) or 'arguments'}: {message}"
        for path, message in problems[:_PROBLEMS_SHOWN]
    ]
    if len(problems) > _PROBLEMS_SHOWN:
        lines.append(f"- and {len(problems) - _PROBLEMS_SHOWN} more")
    message = without_credentials(clean_text("\n".join([INVALID_HEADING, *lines])))
    return ToolError(message, code="invalid_arguments")


class _PlainSchema(GenerateJsonSchema):
    """Leaves out titles, which only repeat the names and cost tokens at every step."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _describe(fields: dict[str, Any]) -> tuple[TypeAdapter[Any], dict[str, Any]]:
    # A TypedDict, unlike a model, has no attribute for a parameter's name to collide with.
    shape = TypedDict("Arguments", fields)  # type: ignore[misc]
    config = ConfigDict(extra="forbid", allow_inf_nan=False)
    adapter: TypeAdapter[Any] = TypeAdapter(with_config(config)(shape))
    return adapter, adapter.json_schema(schema_generator=_PlainSchema)


def _has_schema(hint: Any) -> bool:
    try:
        _describe({"value": hint})
    except Exception:
        return False
    return True


def _not_json(fields: dict[str, Any], error: Exception) -> ValueError:
    name = next((name for name, hint in fields.items() if not _has_schema(hint)), "a parameter")
    if getattr(error, "code", None) == "class-not-fully-defined":
        missing = re.search(r"define `(\w+)`", str(error))
        what = f"{missing[1]}, which" if missing else "a type that"
        return ValueError(f"the type of {name!r} refers to {what} must be defined before the tool")
    reason = re.split(r"\. |\n", str(error))[0]
    return ValueError(
        f"{name!r} must have a type that JSON can hold ({reason}); if it is not the model's to "
        "choose, fix it with functools.partial"
    )


def _hint(parameter: Parameter, names: Names) -> Any:
    name, default = parameter.name, parameter.default
    if type(default).__name__ in ("Depends", "Security"):
        raise ValueError(f"nothing would resolve the Depends of {name!r}; use functools.partial")
    if parameter.annotation is Parameter.empty:
        if name in ("self", "cls"):
            raise ValueError("a method needs its object; use tool(instance.method)")
        return Any
    try:
        hint = names.evaluate(parameter.annotation)
    except Exception as error:
        if _is_dependency(Any, default):
            return Any
        raise ValueError(
            f"the type of {name!r} must be defined before the tool, and imported outside "
            f"`if TYPE_CHECKING` ({error})"
        ) from None
    # Pydantic would validate it lazily and once, so a predicate could leave the tool no items.
    if get_origin(hint) is Iterable or hint is Iterable:
        return list[(get_args(hint) or (Any,))[0]]  # type: ignore[misc]
    return hint


def _is_dependency(hint: Any, default: object) -> bool:
    """Whether the default is a client or the like, which no JSON could stand in for."""
    if default is Parameter.empty or isinstance(default, FieldInfo) or _is_json(default):
        return False
    is_sentinel = type(default) is object or default is ... or _SENTINEL.search(repr(type(default)))
    return not is_sentinel and (hint is Any or not _has_schema(hint))


def _is_json(value: object) -> bool:
    if isinstance(value, Iterator):  # An open file is one, and converting would use it up.
        return False
    try:
        to_jsonable_python(value, bytes_mode="base64")
    except Exception:
        return False
    return True


def _is_mutable(default: object) -> bool:
    return not isinstance(default, Hashable | FieldInfo)


def _field(hint: Any, default: Any) -> Any:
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
