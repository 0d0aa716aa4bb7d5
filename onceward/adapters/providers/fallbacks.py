"""Taking Pydantic AI's `FallbackModel` apart. Left whole, it makes several requests out of one."""

import sys
from copy import copy


def alternatives(model: object) -> list[object]:
    """The models behind this one, in order, each within the wrappers that it had."""
    if "pydantic_ai.models.fallback" not in sys.modules:  # Then nobody has made one.
        return [model]
    from pydantic_ai.models.fallback import FallbackModel
    from pydantic_ai.models.wrapper import WrapperModel

    if isinstance(model, FallbackModel):
        return [each for member in model.models for each in alternatives(member)]
    if isinstance(model, WrapperModel) and len(inner := alternatives(model.wrapped)) > 1:
        wrappers = [copy(model) for _ in inner]
        for wrapper, member in zip(wrappers, inner, strict=True):
            vars(wrapper)["wrapped"] = member
        return [*wrappers]
    return [model]
