"""Testing agents without servers, keys or a network."""

from onceward.testing.crashes import crash_test
from onceward.testing.harness import Harness
from onceward.testing.replays import replay_test
from onceward.testing.report import CrashReport, Finding
from onceward.testing.scripted import Call, ScriptedModel

__all__ = [
    "Call",
    "CrashReport",
    "Finding",
    "Harness",
    "ScriptedModel",
    "crash_test",
    "replay_test",
]
