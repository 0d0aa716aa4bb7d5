"""For the test of the runner. The suite does not collect this file."""


def test_that_always_fails():
    raise AssertionError("with or without a guard")
