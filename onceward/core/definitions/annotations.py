"""Reading one parameter's annotation: what it names, and whether that is a `Context`."""

import dataclasses
import inspect
import re
from collections.abc import Mapping
from inspect import Parameter
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from onceward.core.definitions.context import Context

# For an annotation that cannot be evaluated, as when it was imported under TYPE_CHECKING.
_OPENING = r"""(?:[\w.]*(?:Optional|Annotated|Union)\[|ForwardRef\(|None ?[|,]|['"\s])*(?:\w+\.)*"""
_OURS = re.compile(_OPENING + r"Context\b(?!\[)")
_THEIRS = re.compile(_OPENING + r"(RunContext(?:Wrapper)?|ToolContext|ToolRuntime|Context(?=\[))")
_THEIR_NAMES = re.compile(r"\w*Context(Wrapper)?|ToolRuntime|RunnableConfig")
_THEIR_PACKAGES = re.compile(
    r"(pydantic_ai|mcp|fastmcp|agents\.(run|tool)_context|lang(chain|graph)\w*|llama_index"
    r"|google\.adk|click|typer|celery|_?contextvars|opentelemetry)\b"
)


@dataclasses.dataclass(frozen=True, slots=True)
class Names:
    """The names around a definition, which an annotation that is a string may use."""

    namespace: dict[str, Any]
    scope: Mapping[str, Any]

    def evaluate(self, annotation: Any) -> Any:
        holder = SimpleNamespace(__annotations__={"hint": annotation})
        return get_type_hints(holder, self.namespace, dict(self.scope), include_extras=True)["hint"]

    def include(self, value: object) -> bool:
        return any(it is value for it in (*self.namespace.values(), *self.scope.values()))


def context_type(parameter: Parameter, names: Names) -> type[Context] | None:
    """The kind of `Context` that the annotation asks for, if any. Another library's is refused."""
    try:
        hint = _bare(names.evaluate(parameter.annotation))
    except Exception:
        text = str(parameter.annotation)
        if theirs := _THEIRS.match(text):
            raise _foreign(parameter, theirs[1]) from None
        return Context if _OURS.match(text) else None
    kind = get_origin(hint) or hint
    if not isinstance(kind, type):
        return None
    if issubclass(kind, Context):
        try:
            inspect.signature(kind).bind(**dict.fromkeys(_FIELDS))
        except TypeError:
            raise ValueError(
                f"{parameter.name!r} is a {kind.__name__}, which needs more than a Context has; "
                "give its own fields defaults, or take a Context and read ctx.metadata"
            ) from None
        return kind
    for base in kind.__mro__:
        name, package = base.__name__.partition("[")[0], _THEIR_PACKAGES.match(base.__module__)
        if package and _THEIR_NAMES.fullmatch(name):
            raise _foreign(parameter, f"{package[0]}.{name}")
    return None


def as_kind(ctx: Context, kind: type[Context]) -> Context:
    return ctx if isinstance(ctx, kind) else kind(**{it: getattr(ctx, it) for it in _FIELDS})


_FIELDS = tuple(it.name for it in dataclasses.fields(Context) if it.init)


def _bare(hint: Any) -> Any:
    """Without `Annotated`, `Optional`, a `type` alias or a `NewType` around it."""
    origin, inside = get_origin(hint), [it for it in get_args(hint) if it is not NoneType]
    if origin is Annotated or (origin in (Union, UnionType) and len(inside) == 1):
        return _bare(inside[0])
    if type(hint).__name__ == "TypeAliasType":
        return _bare(hint.__value__)
    return _bare(hint.__supertype__) if hasattr(hint, "__supertype__") else hint


def _foreign(parameter: Parameter, kind: str) -> ValueError:
    return ValueError(
        f"{parameter.name!r} is another library's {kind}, which Onceward cannot give; take an "
        "onceward.Context, and get your dependencies from ctx.metadata or a module's variables"
    )
