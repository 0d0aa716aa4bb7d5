"""Testing agents without servers, keys or a network."""

from onceward.testing.scripted import Call, ScriptedModel

__all__ = ["Call", "ScriptedModel"]
