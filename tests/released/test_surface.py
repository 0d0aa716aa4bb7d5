from tests.released.surface import promised, surface


def test_everything_that_was_promised_is_still_there():
    """A parameter may become optional."""
    offered = {form for line in surface() for form in (line, line.replace("?)", ")"))}
    assert sorted(promised() - offered) == []


def test_nothing_becomes_public_by_accident():
    """To promise more, run `python -m tests.released.surface`."""
    assert sorted(set(surface()) - promised()) == []
