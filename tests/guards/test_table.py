"""The table fits the source, and the runner counts only a real failure."""

import ast
from dataclasses import replace

import pytest

from tests.guards.entries import ROOT, load
from tests.guards.runner import check


def test_each_guard_is_in_the_source_once_and_has_its_test():
    guards = load()
    assert len({guard.name for guard in guards}) == len(guards) > 0
    for guard in guards:
        without = guard.removed_from(ROOT)
        if guard.file.endswith(".py"):
            ast.parse(without, guard.name)
        path, name = guard.test.partition("[")[0].split("::")
        assert f"def {name}(" in (ROOT / path).read_text(), f"{guard.name} has lost its test"


@pytest.mark.long
def test_only_the_expected_failure_of_a_test_that_otherwise_passes_counts():
    (guard,) = (it for it in load() if it.name == "sqlite-syncs-fully")
    source = (ROOT / guard.file).read_text()
    cases = [
        ("noticed", guard),
        ("UNNOTICED", replace(guard, replacement=guard.source)),
        ("UNCLEAR", replace(guard, replacement="(")),
        ("UNCLEAR", replace(guard, symptom="KeyError")),
        ("UNCLEAR", replace(guard, source="no such text")),
        ("UNCLEAR", replace(guard, test="tests/guards/failing.py::test_that_always_fails")),
    ]
    assert [it.word for it in check([it for _, it in cases])] == [word for word, _ in cases]
    assert (ROOT / guard.file).read_text() == source
