"""From what a user wrote as `model=` to a `Model`. Pydantic AI is imported only if it is needed."""

import os
import threading

from onceward.core.conversation.inference import Model

_named: dict[str, Model] = {}
_lock = threading.Lock()


def resolve_model(model: object) -> Model:
    """Takes a Pydantic AI model name or object, or a `Model`. Raises `ModelRefused`.

    The first call for a name blocks for seconds, to import its SDK. Later ones share its client.
    """
    if isinstance(model, Model):
        return model
    if isinstance(model, str) and model in _named:
        return _named[model]
    with _lock:  # or every turn that starts during the import builds a client of its own
        from onceward.adapters.providers.pydantic_models.model import adapt

        if not isinstance(model, str):
            return adapt(model)
        if model not in _named:
            _named[model] = adapt(model)
        return _named[model]


def _after_fork() -> None:
    """The parent's connections belong to the parent's event loop."""
    global _lock
    _lock = threading.Lock()
    _named.clear()


os.register_at_fork(after_in_child=_after_fork)
